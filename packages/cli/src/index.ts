export {
  RoomError,
  type ConnectionState,
  type MessageType,
  type Moderator,
  type RoomErrorReason,
} from '@kinroom/solver-worker';
export type { Tracked } from './bots/pose-scripts.ts';
export type { BotMember, JointPositions } from './bots/bot-member.ts';
export type {
  BotEvents,
  BotOptions,
  BotStats,
  HeardPacket,
  LocalBotOptions,
  PerformOptions,
  WalkOptions,
} from './bots/bot-options.ts';
export type { BotPoint, Obstacle } from './bots/body/floor-map.ts';
export type { Seat, SeatOptions } from '@kinroom/core';
export type { FingerPose, HandName, HandPose, HandTarget } from '@kinroom/solver-worker';
export type { BotSound, SoundSamples } from './bots/voice/sound.ts';
export type { MicrophoneStatus, VoiceReach } from '@kinroom/core';
export { Bot } from './bots/bot.ts';
export { readMotion, type ReadOptions } from './motion-files.ts';
export type { BotAvatar } from './bots/bot-avatar.ts';
export { deleteAvatar, readAvatarLicence, uploadAvatar } from './uploader.ts';
export type {
  AvatarFile,
  UploadAccess,
  UploadOptions,
  UploadedAvatar,
  WearOptions,
} from '@kinroom/solver-worker';
export type { AvatarLicence, UploadCost, UploadProgress, UploadReport } from '@kinroom/core';
export type {
  GrabOptions,
  MoveOptions,
  ReleaseOptions,
  SharedObject,
  SharedObjectEvents,
  SharedObjects,
} from '@kinroom/solver-worker/objects';
export type { ObjectSettings, PlaceOptions, RotationLike, SpawnOptions, VectorLike } from '@kinroom/core';
export type { Data, DataEvent, HandTouch } from '@kinroom/solver-worker';
export type { Move } from '@kinroom/core';
export {
  readDismissal,
  type Dismissal,
  type BanOptions,
  type Invitation,
  type ListedPerson,
  type ModerationEntry,
  type ModerationLists,
  type MuteOptions,
} from '@kinroom/core';
