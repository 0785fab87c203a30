import { EventEmitter } from 'node:events';
import { Pose, Tier, type Motion } from '@kinroom/core';
import { Session } from '@kinroom/solver-worker';
import { readMotion } from '../motion-files.ts';
import { pause } from '../terminal.ts';
import { LINGER_MS, motionAct, perform, scriptedAct, wanderingAct, type Act, type Tracked } from './acts.ts';
import { memberFor, type BotMember } from './bot-member.ts';
import { Floor } from './floor.ts';
import { Wanderer } from './wanderer.ts';

export interface BotOptions {
  /** Like `http://127.0.0.1:2567`. */
  url: string;
  room: string;
  name?: string;
  token?: string;
  /** Hears the room without appearing in it, and cannot perform. */
  observer?: boolean;
}

export interface PerformOptions {
  /** Ends the performance after this long. */
  seconds?: number;
  /** Metres to move the whole performance by. */
  at?: readonly [x: number, y: number, z: number];
}

export interface BotEvents {
  join: [member: BotMember];
  leave: [member: BotMember];
  /** The connection ended by itself. */
  lost: [cause: Error];
}

/** The people that a wandering bot's floor has room for: 8 by 8 metres. */
const FLOOR_SIZE = 16;
const floors = new Map<string, Floor>();

function floorFor({ url, room }: BotOptions): Floor {
  const key = JSON.stringify([url, room]);
  if ((floors.get(key)?.people.length ?? FLOOR_SIZE) === FLOOR_SIZE) floors.set(key, new Floor(FLOOR_SIZE));
  return floors.get(key)!;
}

/**
 * A member run by a script. It does one performance at a time: each resolves when it ends, is replaced or is
 * stopped, and rejects if the connection is lost.
 */
export class Bot extends EventEmitter<BotEvents> {
  private readonly options: BotOptions;
  private readonly others = new Map<number, BotMember>();
  private readonly loss = new AbortController();
  private session!: Session;
  private current = new AbortController();
  private wanderer: Wanderer | undefined;
  private cuts = 0;
  private sentAt = -Infinity;
  private hasLeft = false;

  private constructor(options: BotOptions) {
    super();
    this.options = options;
  }

  /** Rejects, with the cause, within ten seconds. */
  static async join(options: BotOptions): Promise<Bot> {
    const bot = new Bot(options);
    const { others } = bot;
    bot.session = await Session.open(options, {
      join(peer) {
        const member = memberFor(peer, () => bot.session.connection.clock);
        others.set(peer.id, member);
        bot.emit('join', member);
      },
      leave({ id }) {
        const member = others.get(id)!;
        others.delete(id);
        bot.emit('leave', member);
      },
      lost(cause) {
        bot.loss.abort(new Error(cause));
        bot.emit('lost', bot.loss.signal.reason as Error);
      },
    });
    return bot;
  }

  get id(): number {
    return this.session.connection.id;
  }

  /** Everyone else. */
  get members(): BotMember[] {
    return [...this.others.values()];
  }

  /** Gets these members in full however far they are, in place of any pinned before. */
  pin(members: readonly { id: number }[]): void {
    this.session.connection.pin(members.map(({ id }) => id));
  }

  /** Performs a motion, or the motion file at a path, in real time. */
  play(motion: Motion | string, options: PerformOptions & { loop?: boolean } = {}): Promise<void> {
    const { rate } = this.session.connection.books[Tier.near].tables;
    return this.run(
      async () =>
        motionAct(typeof motion === 'string' ? await readMotion(motion) : motion, rate, options.loop),
      options,
    );
  }

  /** Walks about, looks round and gestures. A script's bots in one room gather, and keep out of each other's way. */
  wander(options: PerformOptions = {}): Promise<void> {
    return this.run(() => {
      this.wanderer ??= new Wanderer(this.id, floorFor(this.options));
      return wanderingAct(this.wanderer);
    }, options);
  }

  /** Asks `script` for each frame: a whole pose, a head and wrists to solve the body from, or nothing to end. */
  perform(
    script: (seconds: number) => Pose | Tracked | undefined,
    options: PerformOptions = {},
  ): Promise<void> {
    return this.run(() => scriptedAct(script), options);
  }

  /** Ends the performance. The bot stays in its last pose. */
  stop(): void {
    this.current.abort();
  }

  /** Leaves once the others have had time to see the last pose. */
  async leave(): Promise<void> {
    this.stop();
    this.hasLeft = true;
    await pause(this.sentAt + LINGER_MS - performance.now(), this.loss.signal);
    await this.session.close();
  }

  private async run(
    prepare: () => Act | Promise<Act>,
    { seconds = Infinity, at }: PerformOptions,
  ): Promise<void> {
    if (this.options.observer) throw new Error('an observer cannot perform');
    if (this.hasLeft) throw new Error('the bot has left the room');
    this.stop();
    this.current = new AbortController();
    const stop = AbortSignal.any([this.current.signal, this.loss.signal]);
    const act = await prepare();
    const placed = new Pose();
    // A new performance starts where it says, with no slide from the last.
    const firstCuts = this.cuts + 1;
    const place: Act = (time) => {
      const pose = time < seconds ? act(time) : undefined;
      if (!pose) return undefined;
      this.cuts = placed.copy(pose).cuts += firstCuts;
      at?.forEach((metres, axis) => (placed.hips[axis] += metres));
      this.sentAt = performance.now();
      return placed;
    };
    await perform(this.session, place, stop);
    this.loss.signal.throwIfAborted();
  }
}
