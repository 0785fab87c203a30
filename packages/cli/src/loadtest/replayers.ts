import { Tier, clamp } from '@kinroom/core';
import type { Connection } from '@kinroom/solver-worker';
import type { LightClient } from './light-client.ts';
import type { BotMotion } from './bot-motion.ts';

/** As a real sender: frames aim to arrive this long before the server's tick, and move their phase gently. */
const TICK_MARGIN_MS = 3;
const MAX_PHASE_STEP_MS = 0.4;
const MAX_CAUGHT_UP_FRAMES = 9;
const STARTS_A_TICK = 20;

/** Whether the frame of this number waits for the next, which will still be in time for the room's tick. */
export function canWait(frame: number, tickFrames: number, pace: number): boolean {
  return (tickFrames - (frame % tickFrames)) % tickFrames >= pace;
}

/** The bots that replay encoded loops. All send on one timer, by the clock, tables and pace that a probe was given. */
export class Replayers {
  readonly bots: { client: LightClient; motion: BotMotion }[] = [];
  /** Pose messages that the room refused. */
  restarts = 0;
  /** While it is true, no more bots start to move. */
  isHeld = true;
  /** How many have started, in the order that they joined. */
  moving = 0;
  private readonly reference: () => Connection;
  private timer: NodeJS.Timeout | undefined;
  private tick: number;
  /** Milliseconds: how long before the server's tick sending starts. */
  private lead = TICK_MARGIN_MS;

  constructor(reference: () => Connection) {
    const { clock, books } = reference();
    this.reference = reference;
    this.tick = Math.ceil(clock.now() / books[Tier.near].frameMs);
    this.send();
  }

  add(client: LightClient, motion: BotMotion): void {
    client.onRestart = () => {
      this.restarts++;
      motion.restart();
    };
    this.bots.push({ client, motion });
  }

  remove(client: LightClient): void {
    const index = this.bots.findIndex((bot) => bot.client === client);
    if (index >= 0) this.bots.splice(index, 1);
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private send(): void {
    const { roomClock: clock, books, pace, batchInterval } = this.reference().link;
    const book = books[Tier.near];
    const tickFrames = Math.max(1, Math.round(batchInterval / book.frameMs));
    const start = clock.now();
    const due = Math.floor((start + this.lead + 1) / book.frameMs);
    const first = Math.max(this.tick, due - MAX_CAUGHT_UP_FRAMES);
    if (!this.isHeld)
      this.moving = Math.min(this.bots.length, this.moving + STARTS_A_TICK * (due + 1 - first));
    for (const { client, motion } of this.bots.slice(0, this.moving)) {
      for (let tick = first; tick <= due && !client.lost && !client.isStalled; tick++) {
        const frame = motion.frameAt(tick, book, pace);
        if (frame) client.sendFrame(frame, tick * book.frameMs - this.lead, canWait(tick, tickFrames, pace));
      }
    }
    if (first <= due) {
      const wanted =
        Math.min(clock.now() - start, (tickFrames * book.frameMs) / 2) + clock.roundTrip / 2 + TICK_MARGIN_MS;
      // The lead rises quickly and falls slowly: being early costs a little, and being late a whole tick.
      this.lead += clamp(wanted - this.lead, -MAX_PHASE_STEP_MS / 8, MAX_PHASE_STEP_MS);
      this.tick = due + 1;
    }
    this.timer = setTimeout(
      () => this.send(),
      Math.max(0, this.tick * book.frameMs - this.lead - clock.now()),
    );
  }
}
