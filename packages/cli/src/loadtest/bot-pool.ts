import { Tier, withTimeout } from '@kinroom/core';
import { type Connection } from '@kinroom/solver-worker';
import { pause } from '../terminal.ts';
import { LightClient } from './light-client.ts';
import type { Destination } from './matchmaking.ts';
import type { BotMotion } from './bot-motion.ts';
import { Probe } from './probe.ts';
import { Replayers } from './replayers.ts';

const JOINS_AT_ONCE = 24;
/** Joining ends after this long and this much more for each bot, however slow the server is. */
const JOINING_MS = 20_000;
const JOINING_MS_EACH = 30;
/** A busy Node server accepts one connection for each turn of its loop, so bots first join, and then start to move. */
const LONGEST_HELD_MS = 5000;
const HELD_MS_EACH = 15;
const DISPLAY_MS = 1000 / 72;

/** All the bots of a load test. */
export class BotPool {
  readonly probes: Probe[];
  readonly replayers: Replayers;
  /** The cause of each failed join. */
  readonly failures: string[] = [];
  /** From the first join until the last bot moves. */
  joinSeconds = 0;
  private readonly destination: Destination;
  private readonly display: NodeJS.Timeout;

  private constructor(destination: Destination, first: Probe) {
    this.destination = destination;
    this.probes = [first];
    this.replayers = new Replayers(() => this.reference);
    this.display = setInterval(() => this.probes.forEach((probe) => probe.update()), DISPLAY_MS);
  }

  /** Joins the first bot, a probe, and rejects if that fails. */
  static async open(destination: Destination, motion: BotMotion): Promise<BotPool> {
    return new BotPool(destination, await Probe.join(destination, 'Bot 1', motion));
  }

  /** The probe connection whose clock, tables and pace all bots use; a live one if there is any. */
  get reference(): Connection {
    return (this.probes.find(({ lost }) => !lost) ?? this.probes[0]).session.connection;
  }

  get members(): readonly { lost: string | undefined }[] {
    return [...this.probes, ...this.replayers.bots.map(({ client }) => client)];
  }

  /** Joins a bot for each motion, `probes` of them probes from all over the floor. */
  async fill(motions: readonly BotMotion[], probes: number, stop: AbortSignal): Promise<void> {
    const start = performance.now();
    const deadline = start + JOINING_MS + JOINING_MS_EACH * motions.length;
    const probed = new Set(
      Array.from({ length: probes }, (_, i) => Math.floor(((i + 0.5) * motions.length) / probes)),
    );
    for (const { loop } of motions) loop.stream(this.reference.books[Tier.near], 1);
    const waiting = motions.entries();
    const joinSome = async (): Promise<void> => {
      for (const [index, motion] of waiting) {
        if (stop.aborted) return;
        const name = `Bot ${index + 2}`;
        try {
          if (performance.now() > deadline) throw new Error('joining took too long');
          if (probed.has(index)) this.probes.push(await Probe.join(this.destination, name, motion));
          else this.replayers.add(await LightClient.join(this.destination, { name }, stop), motion);
        } catch (error) {
          if (!stop.aborted) this.failures.push((error as Error).message);
        }
      }
    };
    const { replayers } = this;
    const joining = Promise.all(Array.from({ length: JOINS_AT_ONCE }, joinSome));
    await withTimeout(joining, Math.max(LONGEST_HELD_MS, HELD_MS_EACH * motions.length), '').catch(() => {});
    replayers.isHeld = false;
    await joining;
    while (replayers.moving < replayers.bots.length && !stop.aborted) await pause(DISPLAY_MS, stop);
    this.joinSeconds = (performance.now() - start) / 1000;
  }

  async leave(): Promise<void> {
    clearInterval(this.display);
    this.replayers.stop();
    await Promise.all([
      ...this.probes.map(({ session }) => session.close()),
      ...this.replayers.bots.map(({ client }) => client.leave()),
    ]);
  }
}
