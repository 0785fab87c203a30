export { RoomError, type RoomErrorReason } from '@kinroom/solver-worker';
export type { Tracked } from './bots/acts.ts';
export type { BotMember, JointPositions } from './bots/bot-member.ts';
export { Bot, type BotEvents, type BotOptions, type PerformOptions } from './bots/bot.ts';
export { readMotion } from './motion-files.ts';
