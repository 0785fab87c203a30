import type { Feature, FeatureContext } from '../feature.ts';
import { OwnSeat } from './own-seat.ts';
import { SeatFollower } from './seat-follower.ts';

/** Shows who sits, and seats the wearer. */
class Seats implements Feature {
  private readonly seats: SeatFollower;
  private readonly own: OwnSeat;

  constructor(context: FeatureContext) {
    this.seats = new SeatFollower(context, (seat) => this.own.change(seat));
    this.own = new OwnSeat(context, this.seats.model);
    // The room has unseated whoever it moves.
    context.on('move', () => this.own.putBack());
    context.topics.follow('seats', this.seats.model);
  }

  async sit(...chair: Parameters<OwnSeat['describe']>): Promise<void> {
    const seat = this.own.describe(...chair);
    await Promise.all([this.seats.model.sit(seat), this.seats.workerIsReady]);
  }

  stand(): Promise<void> {
    return this.seats.model.stand();
  }

  /** Ends a rise from a seat at once, for a move by the server. */
  putBack(): void {
    this.own.putBack();
  }

  prepare(xrFrame: XRFrame | undefined): void {
    if (this.seats.isReady) this.own.prepare(xrFrame !== undefined);
  }

  dispose(): void {
    this.seats.dispose();
    this.own.putBack();
  }
}

export const start = (context: FeatureContext): Seats => new Seats(context);
