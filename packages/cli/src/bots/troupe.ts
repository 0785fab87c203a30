import { Pose, type Motion } from '@kinroom/core';
import type { ConnectOptions } from '@kinroom/solver-worker';
import { Performer } from './performer.ts';
import { Wanderer } from './wanderer.ts';

/** Gives the pose so many seconds after the last. */
export interface Act {
  advance(seconds: number): Pose;
}

/** Plays a motion over and over, with a cut at each return to its start. */
export function looped(motion: Motion): Act {
  const pose = new Pose();
  let clock = 0;
  return {
    advance(seconds) {
      clock += seconds;
      const length = motion.seconds || Infinity;
      motion.sample(clock % length, pose).cuts += Math.floor(clock / length) << 8;
      return pose;
    },
  };
}

/** Bots that all send on one timer. */
export class Troupe {
  readonly performers: Performer[] = [];
  private readonly acts: Act[] = [];
  private timer: NodeJS.Timeout | undefined;
  private lastTick = 0;

  async add(options: ConnectOptions, act: Act): Promise<void> {
    const performer = await Performer.join(options);
    this.performers.push(performer);
    this.acts.push(act);
    if (this.timer) return;
    this.lastTick = performance.now();
    this.timer = setInterval(() => this.tick(), performer.connection.books[0].frameMs);
  }

  async leave(): Promise<void> {
    clearInterval(this.timer);
    await Promise.all(this.performers.map(({ connection }) => connection.close()));
  }

  private tick(): void {
    const now = performance.now();
    const seconds = Math.min((now - this.lastTick) / 1000, 0.2);
    this.lastTick = now;
    this.performers.forEach(({ sender, connection, lost }, index) => {
      if (!lost.aborted) sender.push(this.acts[index].advance(seconds), connection.clock.now());
    });
  }
}

/** Company for a lone visitor. */
export async function hostBots(url: string, room: string, count: number): Promise<Troupe> {
  const troupe = new Troupe();
  for (let bot = 1; bot <= count; bot++)
    await troupe.add({ url, room, name: `Bot ${bot}` }, new Wanderer(bot, 2.2));
  return troupe;
}
