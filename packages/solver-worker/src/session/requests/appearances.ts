import {
  Message,
  readAppearance,
  type Appearance,
  type AppearanceWish,
  type Choices,
  type RoomWardrobe,
  type RosterEntry,
  type WearReply,
} from '@kinroom/core';
import type { Link } from '../link.ts';

/** What a message may need besides the wish. */
const SPARE_BYTES = 96;

/** Appearances: the client's own, and the roster's. */
export class Appearances {
  /** Its `url` is absolute. */
  wardrobe: RoomWardrobe = { origins: [] };
  /** The client's own, as the room last confirmed it. */
  local: Appearance = { parts: {}, tints: {} };
  private choices: Choices = [];
  private readonly cache = new WeakMap<RosterEntry, { text: string; appearance: Appearance }>();

  /** Returns whether the wardrobe is another. A resumed link is to the same room, whichever process it asked. */
  begin({ welcome, url }: Link, isResumed: boolean): boolean {
    const before = JSON.stringify(this.wardrobe);
    const { wardrobe = this.wardrobe, appearance = this.local, choices = [] } = welcome;
    const base = new URL(url.replace(/^ws/i, 'http'));
    base.pathname = base.pathname.replace(/\/?$/, '/');
    if (!isResumed)
      this.wardrobe = { ...wardrobe, ...(wardrobe.url && { url: new URL(wardrobe.url, base).href }) };
    this.local = appearance;
    this.choices = choices;
    return JSON.stringify(this.wardrobe) !== before;
  }

  /** What to ask for in a fresh join, where a colour that only the server may give would be refused. */
  get wish(): AppearanceWish {
    const tints = Object.entries(this.local.tints).filter(([tint, colour]) =>
      this.choices.some(([, name, values]) => name === tint && values.includes(colour)),
    );
    return { ...this.local, tints: Object.fromEntries(tints) };
  }

  /** The same object until the member's appearance changes. */
  read(entry: RosterEntry): Appearance {
    const { appearance = '', tints = '' } = entry;
    const text = appearance + tints;
    if (this.cache.get(entry)?.text !== text)
      this.cache.set(entry, { text, appearance: readAppearance(appearance, this.choices, tints) });
    return this.cache.get(entry)!.appearance;
  }

  async wear(link: Link, wish: AppearanceWish): Promise<Appearance> {
    const json = JSON.stringify(wish ?? {});
    const most = link.welcome.limits.messageBytes - SPARE_BYTES;
    if (new TextEncoder().encode(json).length > most)
      throw new Error(`an appearance must be at most ${most} bytes as JSON`);
    const reply = await link.ask<WearReply>(Message.wear, JSON.parse(json));
    if (!reply) throw new Error('the connection to the room has ended');
    if ('refusal' in reply) throw new Error(reply.refusal);
    return (this.local = reply.appearance);
  }
}
