// A plain server passes on no app's messages, so a line travels as a key of its sender's data. Any client can write
// anything there, so it is each reader that applies the limits.
import type { Member, Room } from '@kinroom/web-client';

export const MAX_CHARACTERS = 140;
export const PHRASES = [
  'Hello!',
  'Yes',
  'No',
  'Thank you',
  'Come over here',
  'Catch!',
  'Cheers!',
  'Be right back',
  'Goodbye!',
];

/** The room sends no key with this prefix across a block. */
const KEY = 'chat:line';
const KEPT_LINES = 100;
/** The least time between one person's lines. Readers allow half, since the network can bunch them. */
const GAP_MS = 1000;
/** A line stays in the data this long, so that those who join later cannot read it. */
const POSTED_MS = 3000;

export interface ChatLine {
  member: Member;
  name: string;
  identity: string;
  text: string;
  /** On the clock of `performance.now()`. */
  time: number;
}

/** One line of text, without control characters, direction overrides or piles of accents. */
export function cleanText(text: string): string {
  const plain = text
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069\s]+/gu, ' ')
    .replace(/(\p{M}{4})\p{M}+/gu, '$1')
    .trim();
  return Array.from(plain).slice(0, MAX_CHARACTERS).join('');
}

/** The text of one stay in a room. */
export class Chat {
  private readonly room: Room;
  private readonly onLine: () => void;
  private readonly heard: ChatLine[] = [];
  private readonly lastFrom = new WeakMap<Member, number>();
  private sentAt = -Infinity;
  private unposting: ReturnType<typeof setTimeout> | undefined;

  constructor(room: Room, onLine: () => void) {
    this.room = room;
    this.onLine = onLine;
    room.on('data', ({ member, key, value }) => {
      if (member && member !== room.me && key === KEY) this.receive(member, value);
    });
  }

  /** Oldest first. A block takes away what that person said before it, too. */
  get lines(): ChatLine[] {
    return this.heard.filter(({ identity }) => !this.room.blocks.includes(identity));
  }

  /** Rejects with the cause if it may not be sent. */
  async send(typed: string): Promise<void> {
    const { room } = this;
    const text = cleanText(typed);
    if (!text) return;
    if (room.isSpectator) throw new Error('a spectator cannot send text');
    if (room.me.muted) throw new Error('a moderator has muted you');
    if (Array.from(typed.trim()).length > MAX_CHARACTERS)
      throw new Error(`a line has at most ${MAX_CHARACTERS} characters`);
    if (performance.now() - this.sentAt < GAP_MS) throw new Error('wait a second between lines');
    this.sentAt = performance.now();
    clearTimeout(this.unposting);
    // The time makes a repeated line a change.
    await room.data.set(KEY, { text, at: Date.now() });
    this.unposting = setTimeout(() => void room.data.delete(KEY).catch(() => {}), POSTED_MS);
    this.add(room.me, text);
  }

  private receive(member: Member, value: unknown): void {
    const typed = (value as { text?: unknown } | null | undefined)?.text;
    // A block in either direction leaves them without a pose.
    if (typeof typed !== 'string' || member.muted || member.blocked || !member.hasPose) return;
    const text = cleanText(typed);
    if (!text || performance.now() - (this.lastFrom.get(member) ?? -Infinity) < GAP_MS / 2) return;
    this.lastFrom.set(member, performance.now());
    this.add(member, text);
  }

  private add(member: Member, text: string): void {
    const { name, identity } = member;
    if (this.heard.push({ member, name, identity, text, time: performance.now() }) > KEPT_LINES)
      this.heard.shift();
    this.onLine();
  }
}
