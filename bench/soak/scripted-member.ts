import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Protocol, getMessageBytes } from '@colyseus/core';
import { Message } from '@kinroom/core';
import { LightClient } from '../../packages/cli/src/loadtest/light-client.ts';
import type { Destination } from '../../packages/cli/src/loadtest/matchmaking.ts';
import type { BotMotion } from '../../packages/cli/src/loadtest/bot-motion.ts';
import type { Replayers } from '../../packages/cli/src/loadtest/replayers.ts';
import { pause } from '../../packages/cli/src/terminal.ts';
import type { ExpectedRoster } from './expected-roster.ts';
import type { Plan } from './plan.ts';

const REPLIES: Record<number, string> = { [Message.wear]: 'swaps', [Message.block]: 'blocks and unblocks' };

export class Counts {
  readonly byName: Record<string, number> = {};

  add(name: string, count = 1): void {
    this.byName[name] = (this.byName[name] ?? 0) + count;
  }
}

/** What the scripted members share. */
export interface SoakContext {
  plan: Plan;
  destination: Destination;
  /** The server's. */
  dataDir: string;
  replayers: Replayers;
  expected: ExpectedRoster;
  done: Counts;
  /** What the server did that it should not have. */
  faults: Counts;
  /** Aborts when the scripts are to stop. */
  stop: AbortSignal;
}

/** A client that follows a script. Each `arrive` gives it a new identity. */
export class ScriptedMember {
  readonly context: SoakContext;
  readonly random: () => number;
  /** Also their identity. */
  name = '';
  client!: LightClient;
  /** Identities. */
  blocks: string[] = [];
  private readonly title: string;
  private readonly motion: BotMotion;
  private people = 0;
  private seatKey = '';

  constructor(context: SoakContext, title: string, motion: BotMotion, random: () => number) {
    this.context = context;
    this.title = title;
    this.motion = motion;
    this.random = random;
  }

  between(least: number, most: number): number {
    return least + (most - least) * this.random();
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random() * choices.length)];
  }

  /** Ends early when the scripts stop. */
  wait(ms: number): Promise<void> {
    return pause(ms, this.context.stop);
  }

  send(type: number | string, payload?: unknown): void {
    this.client.socket.send(getMessageBytes.raw(Protocol.ROOM_DATA, type, payload));
  }

  /** Joins as someone new. */
  async arrive(): Promise<void> {
    this.name = `${this.title}.${++this.people}`;
    this.seatKey = randomUUID();
    this.blocks = [];
    await this.join();
  }

  /** The same person joins afresh. */
  async join(): Promise<void> {
    const { name, seatKey, blocks, context } = this;
    context.expected.unsure(name);
    this.begin(await LightClient.join(context.destination, { name, seatKey, blocks }));
    context.done.add('joins');
  }

  /** The same person reconnects to their reservation. */
  async resume(): Promise<void> {
    this.context.expected.unsure(this.name);
    this.begin(await this.client.resume(this.context.destination));
  }

  async leave(): Promise<void> {
    this.context.expected.unsure(this.name);
    await this.client.leave();
    this.context.expected.gone(this.name, 0);
  }

  /** Resets the connection, with no word of leaving. */
  drop(): void {
    const { tcp } = this.client.socket;
    if (!tcp.destroyed) tcp.resetAndDestroy();
    this.context.expected.gone(this.name, 1000 * this.context.plan.graceSeconds);
  }

  /** Nothing passes either way, and the server is not told. Returns what lets through all that has piled up. */
  freeze(): () => void {
    const { tcp } = this.client.socket;
    tcp.pause().cork();
    return () => tcp.resume().uncork();
  }

  /** Resolves to whether the connection ended within `ms`. */
  async isLostWithin(ms: number): Promise<boolean> {
    const until = performance.now() + ms;
    while (!this.client.lost && performance.now() < until) await sleep(20);
    return this.client.lost !== undefined;
  }

  private begin(client: LightClient): void {
    const { replayers, expected, done } = this.context;
    replayers.remove(this.client);
    this.client = client;
    client.onMessage = (type, reply) => {
      if (REPLIES[type]) done.add(`${REPLIES[type]} ${reply.includes('refusal') ? 'refused' : 'granted'}`);
    };
    this.motion.restart();
    replayers.add(client, this.motion);
    expected.present(this.name);
  }
}
