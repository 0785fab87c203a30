import { lerp, seededRandom, vec3, type Vec3 } from '@kinroom/core';
import { MUGS } from '@kinroom/core/lobby-plan';
import { pause } from '../../terminal.ts';
import type { Bot } from '../bot.ts';
import { Conversation, type Visitor } from './conversation.ts';
import { fetchMug, isAtHome, returnMug, type Mug } from './mugs.ts';
import { LOBBY_OBSTACLES, spotsFor, type Spot } from './spots.ts';

const TICK_SECONDS = 0.25;
/** How long a bot stays in one spot. A lone one has nobody to talk to, and moves on sooner. */
const STAY_SECONDS = { standing: [12, 35], seated: [20, 50], alone: [2, 6] } as const;
const CHANCES = { seat: 0.45, mug: 0.3 };
const MOST_MUGS = 2;

/** The lobby's bots: they go from group to group, sit, chat, and now and then carry a mug. */
export class Party {
  private readonly bots: Bot[] = [];
  private readonly spots: Spot[];
  private readonly conversations = new Map<string, Conversation>();
  private readonly borrowed = new Set<Mug>();
  private readonly random: () => number;
  private readonly ending = new AbortController();
  private visitors: Visitor[] = [];

  constructor(size: number) {
    this.spots = spotsFor(size);
    this.random = seededRandom(size);
    for (const { group } of this.spots) this.conversations.set(group, new Conversation(this.random));
  }

  /** The first bot watches the room for all of them, so the others need decode no poses. */
  add(bot: Bot): void {
    if (this.bots.push(bot) === 1) void this.converse();
    bot.obstacles = LOBBY_OBSTACLES;
    bot.steering.people = () => this.positionsOfAllBut(bot);
    void this.mingle(bot);
  }

  async end(): Promise<void> {
    this.ending.abort();
    await Promise.all(this.bots.map((bot) => bot.leave()));
  }

  private readonly wait = (seconds: number): Promise<void> => pause(1000 * seconds, this.ending.signal);

  private isHere(bot: Bot): boolean {
    return !this.ending.signal.aborted && bot.connection !== 'disconnected';
  }

  private positionsOfAllBut(bot: Bot): Vec3[] {
    const others = this.bots.filter((other) => other !== bot && this.isHere(other));
    return [
      ...others.map(({ steering }) => steering.body.walker.position),
      ...this.visitors.map(({ eyes }) => eyes),
    ];
  }

  private async converse(): Promise<void> {
    while (!this.ending.signal.aborted) {
      const ids = new Set(this.bots.map(({ id }) => id));
      const [watcher] = this.bots;
      this.visitors = watcher.members.flatMap(({ id, speaking }) => {
        const eyes = !ids.has(id) && this.isHere(watcher) && watcher.steering.eyesOf(id);
        return eyes ? [{ eyes, isSpeaking: speaking }] : [];
      });
      for (const conversation of this.conversations.values())
        conversation.advance(TICK_SECONDS, this.visitors);
      await this.wait(TICK_SECONDS);
    }
  }

  private async mingle(bot: Bot): Promise<void> {
    let mug: Mug | undefined;
    for (let round = 0; this.isHere(bot); round++) {
      try {
        await this.visitSpot(bot, round === 0);
        if (mug) {
          await returnMug(bot, mug, this.wait);
          if (bot.objects.get(mug.id)?.isMine) continue;
          this.borrowed.delete(mug);
          mug = undefined;
        } else if ((mug = this.borrowMug(bot))) await fetchMug(bot, mug, this.wait);
      } catch {
        // Someone got to the seat or the mug first, or the connection has dropped.
        await this.wait(1);
      }
    }
    if (mug) this.borrowed.delete(mug);
  }

  private borrowMug(bot: Bot): Mug | undefined {
    if (this.borrowed.size >= MOST_MUGS || this.random() > CHANCES.mug) return undefined;
    const mug = this.pick(MUGS.filter((one) => !this.borrowed.has(one) && isAtHome(bot, one)));
    if (mug) this.borrowed.add(mug);
    return mug;
  }

  private async visitSpot(bot: Bot, isFirst: boolean): Promise<void> {
    const spot = this.chooseSpot(bot, isFirst);
    if (!spot) return this.wait(1);
    const { position, heading, seat, group } = spot;
    const conversation = this.conversations.get(group)!;
    spot.isTaken = true;
    try {
      if (isFirst && !seat) bot.moveTo(position, { heading });
      else if (!(await (seat ? bot.sit(seat) : bot.walkTo(position, { heading })))) return;
      conversation.add(bot);
      const [least, most] = STAY_SECONDS[this.bots.length === 1 ? 'alone' : seat ? 'seated' : 'standing'];
      await this.wait(lerp(isFirst ? least / 4 : least, most, this.random()));
    } finally {
      conversation.remove(bot);
      spot.isTaken = false;
    }
  }

  /** A spot with company if there is one, and not right beside someone unless the room is full. */
  private chooseSpot(bot: Bot, isFirst: boolean): Spot | undefined {
    const people = this.positionsOfAllBut(bot);
    const taken = this.spots.filter(({ isTaken }) => isTaken);
    const free = this.spots.filter(
      ({ isTaken, seat, position }) =>
        !isTaken &&
        (seat
          ? !bot.steering.isTaken(seat.id)
          : people.every((other) => vec3.flatDistance(other, position) > 0.5)),
    );
    const seats = free.filter(({ seat }) => seat && seat.id !== bot.seat?.id);
    const standing = free.filter(({ seat }) => !seat);
    if (standing.length === 0 || (!isFirst && this.random() < CHANCES.seat))
      return this.pick(seats) ?? this.pick(standing);
    const roomy = standing.filter(({ position }) =>
      taken.every((other) => vec3.flatDistance(other.position, position) > 1),
    );
    const sociable = roomy.filter(({ group }) => taken.some((other) => other.group === group));
    return this.pick(sociable) ?? this.pick(roomy) ?? this.pick(standing);
  }

  private pick<T>(choices: readonly T[]): T | undefined {
    return choices[Math.floor(this.random() * choices.length)];
  }
}
