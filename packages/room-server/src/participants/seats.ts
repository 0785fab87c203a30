import type { Client } from '@colyseus/core';
import { Refused, TokenBucket, checkedSeat, isObject, type Seat, type SeatNotice } from '@kinroom/core';
import type { Participant } from './participant.ts';
import type { Topic, Topics } from './topics.ts';

/** Says whether a member may take a seat. Return false to refuse, or text to refuse with that reason. */
export type SeatRule = (client: Client, seat: Seat) => boolean | string;

/** Is told that a member has sat down, or with no seat, that they have stood up or left. */
export type SeatListener = (client: Client, seat: Seat | undefined) => void;

/** Seats this close are one seat, whatever their ids. In metres. */
const SAME_PLACE = 0.03;
const SIT_BURST = 10;
const SITS_A_SECOND = 2;

function isSameSeat(a: Seat, b: Seat): boolean {
  const gap = Math.hypot(...a.position.map((metres, axis) => metres - b.position[axis]));
  return a.id === b.id || (a.platform === b.platform && gap < SAME_PLACE);
}

/** Who sits where. A member who is away keeps their seat for as long as they keep their place. */
export class Seats implements Topic {
  rule: SeatRule | undefined;
  readonly listeners = new Set<SeatListener>();
  private readonly topics: Topics;
  private readonly taken = new Map<Participant, { seat: Seat; locked: boolean }>();
  /** Those who were unseated while away, and would otherwise ask for their seat again. */
  private readonly unseated = new WeakSet<Participant>();
  private readonly rates = new WeakMap<Participant, TokenBucket>();

  constructor(topics: Topics) {
    this.topics = topics;
  }

  seatOf(participant: Participant): Seat | undefined {
    return this.taken.get(participant)?.seat;
  }

  /** False if they cannot sit, or someone else has the seat. */
  seat(participant: Participant, seat: Seat, locked: boolean): boolean {
    if (this.obstacle(participant, seat)) return false;
    this.taken.set(participant, { seat, locked });
    this.announce(participant);
    return true;
  }

  /** False if they were not seated. */
  unseat(participant: Participant): boolean {
    if (!this.taken.delete(participant)) return false;
    if (participant.isDropped) this.unseated.add(participant);
    this.announce(participant);
    return true;
  }

  snapshot(participant: Participant): SeatNotice[] | undefined {
    const sitters = new Set(this.taken.keys());
    if (this.unseated.delete(participant)) sitters.add(participant);
    if (sitters.size === 0) return undefined;
    return Array.from(sitters, (sitter) => this.noticeOf(sitter, sitter === participant));
  }

  handle(participant: Participant, request: unknown): void {
    if (!isObject(request)) throw new Refused('that is no request to sit or stand');
    if (this.taken.get(participant)?.locked) throw new Refused('the room has locked the seat');
    if (request.stand === true) return void this.unseat(participant);

    if (!this.rates.has(participant)) this.rates.set(participant, new TokenBucket(SIT_BURST, SITS_A_SECOND));
    if (!this.rates.get(participant)!.take(performance.now()))
      throw new Refused(`a member may sit down at most ${SITS_A_SECOND} times a second`);
    let seat: Seat;
    try {
      seat = checkedSeat(request.sit);
    } catch (error) {
      throw new Refused((error as Error).message);
    }
    const verdict =
      this.obstacle(participant, seat) ?? (this.rule ? this.rule(participant.client, seat) : true);
    if (verdict !== true)
      throw new Refused(typeof verdict === 'string' ? verdict : 'the room does not allow that seat');
    this.seat(participant, seat, false);
  }

  remove(participant: Participant): void {
    this.unseat(participant);
  }

  private obstacle(participant: Participant, seat: Seat): string | undefined {
    if (!participant.member || !participant.port.sender || !participant.followsTopics)
      return 'only a member with a body can sit';
    for (const [sitter, taken] of this.taken)
      if (sitter !== participant && isSameSeat(taken.seat, seat))
        return `the seat ${JSON.stringify(seat.id)} is taken`;
    return undefined;
  }

  private noticeOf(sitter: Participant, isOwn: boolean): SeatNotice {
    const { seat = null, locked = false } = this.taken.get(sitter) ?? {};
    return { member: sitter.id, seat, ...(isOwn && { locked }) };
  }

  private announce(sitter: Participant): void {
    this.topics.broadcast('seats', this.noticeOf(sitter, false), (other) => other !== sitter);
    this.topics.notify(sitter, 'seats', this.noticeOf(sitter, true));
    for (const listener of this.listeners)
      this.topics.guard('seats', () => listener(sitter.client, this.seatOf(sitter)));
  }
}
