import { setTimeout as sleep } from 'node:timers/promises';
import { Bot, type BotOptions, type BotPoint } from '@kinroom/cli';
import type { SoakContext } from '../scripted-member.ts';
import { openLink, type CuttableLink } from './cuttable-link.ts';

/** For anything that should happen at once, on a busy machine. */
const PATIENCE_MS = 10_000;
const POLL_MS = 20;

/** Rejects with `fault` unless it comes true in time. */
export async function until(fault: string, isTrue: () => boolean, extraMs = 0): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS + extraMs;
  while (!isTrue()) {
    if (performance.now() > deadline) throw new Error(fault);
    await sleep(POLL_MS);
  }
}

export interface BotPlan extends Pick<BotOptions, 'voice' | 'skipsPoses'> {
  title: string;
  at: BotPoint;
}

/** A whole client on datagrams, behind a link that can be cut. Each `arrive` gives it a new identity. */
export class SoakBot {
  /** Also its identity. */
  name = '';
  bot!: Bot;
  /** False while it is joining, cut off or gone. */
  isIn = false;
  readonly plan: BotPlan;
  private readonly context: SoakContext;
  private link: CuttableLink | undefined;
  private people = 0;

  constructor(context: SoakContext, plan: BotPlan) {
    this.context = context;
    this.plan = plan;
  }

  async access(): Promise<{ url: string; room: string; token: string }> {
    const { destination } = this.context;
    return { url: destination.url, room: destination.room, token: await destination.tokenFor!(this.name) };
  }

  /** Leaves, if it is in, and joins as someone new. */
  async arrive(): Promise<void> {
    const { expected, destination, faults } = this.context;
    const { title, at, ...options } = this.plan;
    await this.leave();
    const name = (this.name = `${title}.${++this.people}`);
    expected.unsure(name);
    const { url } = (this.link = await openLink(destination.url));
    this.bot = await Bot.join({ ...options, ...(await this.access()), url, name });
    this.bot.on('lost', ({ message }) => faults.add(`dropped a bot: ${message}`));
    this.bot.moveTo(at);
    await this.settle();
  }

  async leave(): Promise<void> {
    const { link, name, context } = this;
    if (!link) return;
    const keptMs = this.bot?.connection === 'connected' ? 0 : 1000 * context.plan.graceSeconds;
    this.isIn = false;
    this.link = undefined;
    context.expected.unsure(name);
    await this.bot?.leave();
    link.close();
    context.expected.gone(name, keptMs);
  }

  /**
   * By turns, drops and comes back, leaves, or drops for good, and then someone new takes its part. `meanwhile` runs
   * while it is out. Resolves to whether it is the same person.
   */
  async goOut(turn: number, meanwhile?: () => Promise<unknown>): Promise<boolean> {
    const { context } = this;
    const way = ['drops, and back', 'leaves', 'drops, for good'][turn % 3];
    context.done.add(`bots' ${way}`);
    this.isIn = false;
    context.expected.unsure(this.name);
    if (way !== 'leaves') {
      this.link!.cut();
      await until('a bot did not notice a drop', () => this.bot.connection !== 'connected');
    }
    const comesBack = way === 'drops, and back';
    if (!comesBack) await this.leave();
    await meanwhile?.();
    if (comesBack) {
      this.link!.restore();
      await until('a bot did not come back', () => this.bot.connection === 'connected');
    }
    await (comesBack ? this.settle() : this.arrive());
    return comesBack;
  }

  private async settle(): Promise<void> {
    this.isIn = true;
    this.context.expected.present(this.name);
    await until('a bot got no datagram path', () => this.bot.stats.transport === 'datagrams');
    this.context.done.add('datagram paths opened');
  }
}
