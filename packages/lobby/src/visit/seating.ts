import { SEATS } from '@kinroom/core/lobby-plan';
import { Vector3 } from 'three';
import type { LobbySeat } from '../world/seat-marks.ts';
import type { Visitor } from './visitor.ts';

const point = new Vector3();

/** Sitting down and standing up. None of it rejects. */
export class Seating {
  private readonly visitor: Visitor;

  constructor(visitor: Visitor) {
    this.visitor = visitor;
  }

  get isSitting(): boolean {
    return this.visitor.room?.me.seat !== undefined;
  }

  isFree({ id }: LobbySeat): boolean {
    const { room } = this.visitor;
    if (!room || room.isSpectator) return false;
    return ![room.me, ...room.members.values()].some(({ seat }) => seat?.id === id);
  }

  /** The nearest free seat within so many metres. */
  nearest(metres = Infinity): LobbySeat | undefined {
    const me = this.visitor.room?.me;
    if (!me?.hasPose) return undefined;
    const distance = ({ position }: LobbySeat): number =>
      point.fromArray(position).distanceTo(me.object.position);
    return SEATS.filter((seat) => distance(seat) < metres && this.isFree(seat))
      .sort((a, b) => distance(a) - distance(b))
      .at(0);
  }

  sit(seat = this.nearest()): Promise<void> {
    const { visitor } = this;
    return visitor.attempt(() => (seat ? visitor.room?.body.sit(seat) : visitor.say('No seat is free.')));
  }

  stand(): Promise<void> {
    return this.visitor.attempt(() => this.visitor.room?.body.stand());
  }
}
