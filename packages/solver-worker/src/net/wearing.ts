import type {
  Appearance,
  AppearanceWish,
  RoomWardrobe,
  RosterEntry,
  WearReply,
  Welcome,
} from '@kinroom/core';

/** The server hangs up on a message of over 4,096 bytes. */
const MAX_WISH_BYTES = 4000;

/** A member as the room's state holds them. */
export interface ListedMember {
  id: number;
  name: string;
  appearance: string;
}

const entries = new WeakMap<ListedMember, { text: string; entry: RosterEntry }>();

/** The same object until the member's appearance changes, so that a large roster is not parsed at every join. */
export function rosterEntryOf(member: ListedMember): RosterEntry {
  const { id, name, appearance: text } = member;
  const known = entries.get(member);
  if (known?.text === text) return known.entry;
  const entry = { id, name, appearance: JSON.parse(text) as Appearance };
  entries.set(member, { text, entry });
  return entry;
}

/** The client's own appearance, and the swaps that await the room's answer. */
export class Wearing {
  wardrobe: RoomWardrobe = { origins: [] };
  appearance: Appearance = { parts: {}, tints: {} };
  private readonly swaps: { resolve(appearance: Appearance): void; reject(error: Error): void }[] = [];

  begin({ wardrobe = this.wardrobe, appearance = this.appearance }: Welcome, serverUrl: string): void {
    const base = new URL(serverUrl.replace(/^ws/i, 'http'));
    base.pathname = base.pathname.replace(/\/?$/, '/');
    this.wardrobe = { ...wardrobe, ...(wardrobe.url && { url: new URL(wardrobe.url, base).href }) };
    this.appearance = appearance;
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
