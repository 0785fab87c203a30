import type { Seat } from '@kinroom/core';
import { SeatsModel } from '@kinroom/solver-worker';
import type { MemberState } from '../../avatar/member.ts';
import { seatsScriptUrl } from '../../worker/seats-script-url.ts';
import type { Feature, FeatureContext } from '../feature.ts';
import { OwnSeat } from './own-seat.ts';

/** How long the worker keeps a seat that someone has left, since their poses on it are still to be shown. */
const LINGER_MS = 3000;

/** The page's side of the `seats` topic. */
class Seats implements Feature {
  private readonly context: FeatureContext;
  private readonly model: SeatsModel;
  private readonly own: OwnSeat;
  private readonly workerIsReady: Promise<void>;
  private readonly timers = new Map<number, ReturnType<typeof setTimeout>>();
  private isReady = false;

  constructor(context: FeatureContext) {
    const { topics, worker, roster, on, emit } = context;
    this.context = context;
    this.model = new SeatsModel(topics, (id, seat) => {
      if (id !== 'own') return this.show(roster.remote.get(id), seat);
      this.own.change(seat);
      this.show(roster.local, seat);
    });
    this.own = new OwnSeat(context, this.model);
    this.workerIsReady = worker.ask(() => worker.api.loadSeats(seatsScriptUrl));
    this.workerIsReady.then(
      () => (this.isReady = true),
      (error: Error) => emit('error', new Error(`seats cannot be shown: ${error.message}`)),
    );
    // The room tells of a seat at once, and of a member at its next tick.
    on('join', (member) => this.show(member as MemberState, this.model.others.get(member.id)));
    // The room has unseated whoever it moves.
    on('move', () => this.own.putBack());
    on('connection', (state) => {
      if (state === 'disconnected') this.model.isLocked = false;
    });
    topics.follow('seats', this.model);
  }

  async sit(...chair: Parameters<OwnSeat['describe']>): Promise<void> {
    const seat = this.own.describe(...chair);
    await Promise.all([this.model.sit(seat), this.workerIsReady]);
  }

  stand(): Promise<void> {
    return this.model.stand();
  }

  /** Ends a rise from a seat at once, for a move by the server. */
  putBack(): void {
    this.own.putBack();
  }

  prepare(xrFrame: XRFrame | undefined): void {
    if (this.isReady) this.own.prepare(xrFrame !== undefined);
  }

  dispose(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.own.putBack();
  }

  private show(member: MemberState | undefined, seat: Seat | undefined): void {
    if (!member || member.seat === seat) return;
    const { roster, worker, emit } = this.context;
    member.seat = seat;
    if (member !== roster.local) {
      const { id } = member;
      const tell = (): void => {
        this.timers.delete(id);
        this.workerIsReady.then(
          () => worker.tell(() => worker.api.setSeat(id, seat)),
          () => {},
        );
      };
      clearTimeout(this.timers.get(id));
      if (seat) tell();
      else this.timers.set(id, setTimeout(tell, LINGER_MS));
    }
    emit('seat', member);
  }
}

export const start = (context: FeatureContext): Seats => new Seats(context);
