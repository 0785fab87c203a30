import type { Seat, SeatNotice, SeatRequest } from '@kinroom/core';
import type { TopicClient, TopicFollower } from '../session/topic-client.ts';

/** Who sits where, as the room tells a page or a bot. */
export class SeatsModel implements TopicFollower {
  /** By member's id. */
  readonly others = new Map<number, Seat>();
  own: Seat | undefined;
  /** Whether the room keeps this client on its seat. */
  isLocked = false;
  private readonly topics: TopicClient;
  private readonly onChange: (member: number | 'own', seat: Seat | undefined) => void;
  /** Set from standing up until the room has heard of it. */
  private owesStand = false;

  /** Give it to `topics.follow('seats', model)`. */
  constructor(topics: TopicClient, onChange: SeatsModel['onChange']) {
    this.topics = topics;
    this.onChange = onChange;
  }

  /** Resolves once the room has given the seat, and `own` is set. */
  sit(seat: Seat): Promise<void> {
    return this.request({ sit: seat });
  }

  /** Takes effect at once, even with no connection. Rejects if the seat is locked. */
  async stand(): Promise<void> {
    if (this.isLocked) throw new Error('the room has locked the seat');
    this.owesStand = true;
    this.setOwn(undefined);
    try {
      await this.request({ stand: true });
      this.owesStand = false;
    } catch (error) {
      if (this.isLocked) throw error;
    }
  }

  reset(snapshot: unknown): void {
    const notices = (snapshot ?? []) as SeatNotice[];
    for (const id of this.others.keys())
      if (!notices.some(({ member }) => member === id)) this.handle({ member: id, seat: null });
    const own = notices.find(({ locked }) => locked !== undefined);
    const standsUp = this.owesStand && own?.locked === false;
    this.owesStand = false;
    for (const notice of notices) if (notice !== own || !standsUp) this.handle(notice);
    if (standsUp) this.stand().catch(() => {});
    else if (!own && this.own) this.sitAgain(this.own);
  }

  handle(notice: unknown): void {
    const { member, seat, locked } = notice as SeatNotice;
    if (locked !== undefined) {
      this.isLocked = locked;
      return this.setOwn(seat ?? undefined);
    }
    if (isSame(this.others.get(member), seat ?? undefined)) return;
    if (seat) this.others.set(member, seat);
    else this.others.delete(member);
    this.onChange(member, seat ?? undefined);
  }

  /** After a fresh join the room knows nothing of the seat, and someone else may have taken it. */
  private sitAgain(seat: Seat): void {
    this.isLocked = false;
    this.sit(seat).catch(() => {
      if (this.own === seat) this.setOwn(undefined);
    });
  }

  private setOwn(seat: Seat | undefined): void {
    if (isSame(this.own, seat)) return;
    this.own = seat;
    this.onChange('own', seat);
  }

  private request(request: SeatRequest): Promise<void> {
    return this.topics.request('seats', request);
  }
}

const isSame = (a: Seat | undefined, b: Seat | undefined): boolean => JSON.stringify(a) === JSON.stringify(b);
