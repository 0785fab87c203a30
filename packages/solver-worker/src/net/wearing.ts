import {
  readAppearance,
  type Appearance,
  type AppearanceWish,
  type Choices,
  type RoomWardrobe,
  type RosterEntry,
  type WearReply,
  type Welcome,
} from '@kinroom/core';

/** The server hangs up on a message of over 4,096 bytes. */
const MAX_WISH_BYTES = 4000;

/** A member as the room's state holds them. */
export interface ListedMember {
  id: number;
  name: string;
  appearance?: string;
}

/** Appearances: the client's own, the roster's, and the swaps that await the room's answer. */
export class Wearing {
  wardrobe: RoomWardrobe = { origins: [] };
  appearance: Appearance = { parts: {}, tints: {} };
  private choices: Choices | undefined;
  private readonly entries = new WeakMap<ListedMember, { text: string; entry: RosterEntry }>();
  private readonly swaps: { resolve(appearance: Appearance): void; reject(error: Error): void }[] = [];

  begin(
    { wardrobe = this.wardrobe, appearance = this.appearance, choices = [] }: Welcome,
    serverUrl: string,
  ): void {
    const base = new URL(serverUrl.replace(/^ws/i, 'http'));
    base.pathname = base.pathname.replace(/\/?$/, '/');
    this.wardrobe = { ...wardrobe, ...(wardrobe.url && { url: new URL(wardrobe.url, base).href }) };
    this.appearance = appearance;
    this.choices = choices;
  }

  /** Whether the welcome has come, without which the roster cannot be read. */
  get hasBegun(): boolean {
    return this.choices !== undefined;
  }

  /** The same object until the member's appearance changes. */
  entryOf(member: ListedMember): RosterEntry {
    const { id, name, appearance: text = '' } = member;
    const known = this.entries.get(member);
    if (known?.text === text) return known.entry;
    const entry = { id, name, appearance: readAppearance(text, this.choices!) };
    this.entries.set(member, { text, entry });
    return entry;
  }

  async ask(wish: AppearanceWish, send: (wish: AppearanceWish) => void): Promise<Appearance> {
    const json = JSON.stringify(wish ?? {});
    if (new TextEncoder().encode(json).length > MAX_WISH_BYTES)
      throw new Error(`an appearance must be at most ${MAX_WISH_BYTES} bytes as JSON`);
    send(JSON.parse(json) as AppearanceWish);
    return new Promise((resolve, reject) => this.swaps.push({ resolve, reject }));
  }

  hear(reply: WearReply): void {
    const swap = this.swaps.shift();
    if ('refusal' in reply) return swap?.reject(new Error(reply.refusal));
    this.appearance = reply.appearance;
    swap?.resolve(reply.appearance);
  }

  end(): void {
    for (const swap of this.swaps.splice(0)) swap.reject(new Error('the connection to the room has ended'));
  }
}
