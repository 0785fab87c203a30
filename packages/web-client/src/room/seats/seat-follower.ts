import type { Seat } from '@kinroom/core';
import { SeatsModel } from '@kinroom/solver-worker';
import type { BaseMemberState } from '../../avatar/base-member.ts';
import { seatsScriptUrl } from '../../worker/seats-script-url.ts';
import type { BaseContext, Feature } from '../feature.ts';

/** How long the worker keeps a seat that someone has left, since their poses on it are still to be shown. */
const LINGER_MS = 3000;

/** Keeps each member's `seat`, on the page and in the worker. Give its `model` to `topics.follow`. */
export class SeatFollower implements Feature {
  readonly model: SeatsModel;
  readonly workerIsReady: Promise<void>;
  isReady = false;
  private readonly context: BaseContext;
  private readonly timers = new Map<number, ReturnType<typeof setTimeout>>();

  constructor(context: BaseContext, onOwnSeat?: (seat: Seat | undefined) => void) {
    const { topics, worker, roster, on, emit } = context;
    this.context = context;
    this.model = new SeatsModel(topics, (id, seat) => {
      if (id !== 'own') return this.show(roster.remote.get(id), seat);
      onOwnSeat?.(seat);
      this.show(roster.local, seat);
    });
    this.workerIsReady = worker.ask(() => worker.api.loadSeats(seatsScriptUrl()));
    this.workerIsReady.then(
      () => (this.isReady = true),
      (error: Error) => emit('error', new Error(`seats cannot be shown: ${error.message}`)),
    );
    // The room tells of a seat at once, and of a member at its next tick.
    on('join', (member) => this.show(member as BaseMemberState, this.model.others.get(member.id)));
    on('connection', (state) => {
      if (state === 'disconnected') this.model.isLocked = false;
    });
  }

  dispose(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private show(member: BaseMemberState | undefined, seat: Seat | undefined): void {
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
