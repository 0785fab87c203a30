import type { Bot } from '@kinroom/cli';
import type { SoakContext } from '../scripted-member.ts';
import type { BotPlan, SoakBot } from './soak-bot.ts';

export interface BotContext extends SoakContext {
  /** Rejects with `fault` unless it comes true in time, at once for every bot that is in the room. */
  agree: (fault: string, isTrue: (bot: Bot) => boolean, extraMs?: number) => Promise<void>;
}

/** One part of the product, used over and over by a few bots. A round rejects with the first fault that it finds. */
export interface BotScript {
  bots: BotPlan[];
  /** Between rounds, as a multiple of the plan's rest. */
  rests: number;
  round(context: BotContext, bots: SoakBot[], turn: number): Promise<void>;
  /** Removes whatever the last round left. */
  finish?(context: BotContext, bots: SoakBot[]): Promise<void>;
}
