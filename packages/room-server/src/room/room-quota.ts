import type { AuthContext } from '@colyseus/core';
import type { Admission } from '../access/admission.ts';
import type { AvatarRoom } from './avatar-room.ts';
import { NETWORK_OPTION, openingNetworks } from '../colyseus/matchmaking.ts';
import { refusal } from '../colyseus/refusals.ts';
import type { Limits } from '../config/limits.ts';
import { processLoad } from './process-load.ts';

/** A process with fewer clients is busy with something that refusing rooms would not relieve. */
const LEAST_BUSY_CLIENTS = 50;
/** A process that was too busy takes rooms again below this share of the limit. */
const BUSY_HYSTERESIS = 0.9;
/** Load that is shed for less time than this may be a burst. */
const LASTING_MS = 10_000;
/** For this long after a start, the rooms that open are mostly those whose members are coming back. */
const STARTING_MS = 60_000;
/** The join option that tells a new room that a moderator asked for it. A client cannot set it. */
const MODERATOR_OPTION = 'kinroom:moderator';

interface QuotaOptions {
  [NETWORK_OPTION]?: string;
  [MODERATOR_OPTION]?: boolean;
}

/**
 * The limits on rooms in a process. A room counts from the start of its creation, so that simultaneous requests
 * cannot pass a limit together.
 */
export class RoomQuota {
  isClosed = false;
  /** Each with the network that opened it, unless that is exempt. */
  private readonly rooms = new Map<AvatarRoom, string | undefined>();
  private readonly countsByNetwork = new Map<string, number>();
  private readonly limit: number;
  private readonly networkLimit: number;
  private readonly busyLimit: number;
  private wasBusy = false;

  constructor({ rooms, addressRooms, busyPercent }: Pick<Limits, 'rooms' | 'addressRooms' | 'busyPercent'>) {
    this.limit = rooms;
    this.busyLimit = busyPercent / 100;
    this.networkLimit = addressRooms === 0 ? Infinity : Math.min(addressRooms, Math.ceil(rooms / 2));
  }

  get isFull(): boolean {
    return this.rooms.size >= this.limit || this.isBusy;
  }

  /** Whether another room would be at the cost of those that are open. Shedding load makes a process look less busy. */
  get isBusy(): boolean {
    const { clients, meanBusy, sheddingMs, startedAt } = processLoad.update();
    const applies =
      this.busyLimit < 1 && clients >= LEAST_BUSY_CLIENTS && performance.now() - startedAt > STARTING_MS;
    const isOver =
      meanBusy > this.busyLimit * (this.wasBusy ? BUSY_HYSTERESIS : 1) || sheddingMs >= LASTING_MS;
    return (this.wasBusy = applies && isOver);
  }

  get mostByOneNetwork(): number {
    return [...this.countsByNetwork.values()].reduce((most, count) => Math.max(most, count), 0);
  }

  get size(): number {
    return this.rooms.size;
  }

  applyTo(Base: typeof AvatarRoom): typeof AvatarRoom {
    const watch = (room: AvatarRoom): void => this.watch(room);
    return class CountedRoom extends Base {
      constructor() {
        super();
        watch(this);
      }

      // Colyseus gives these same options to `onCreate`, which is told nothing else of who asked.
      static override async onAuth(token: string, options: unknown, context: AuthContext): Promise<unknown> {
        const auth = await Base.onAuth(token, options, context);
        (options as QuotaOptions)[MODERATOR_OPTION] = (auth as Admission | undefined)?.role === 'moderator';
        return auth;
      }
    };
  }

  /**
   * Wraps the hooks on the instance, since a subclass's hooks may be fields. The room reports a refusal to the
   * monitor.
   */
  private watch(room: AvatarRoom): void {
    const onCreate = room.onCreate.bind(room);
    const onJoin = room.onJoin.bind(room);
    const onDispose = room.onDispose.bind(room);
    room.onCreate = (given) => {
      const {
        [NETWORK_OPTION]: network,
        [MODERATOR_OPTION]: isModerator,
        ...options
      } = given as QuotaOptions;
      if (this.isClosed) throw refusal('unavailable', 'the server is shutting down');
      if (!isModerator && this.isBusy)
        throw refusal('unavailable', 'the server is too busy to open another room', 'busyPercent');
      if (this.rooms.size >= this.limit)
        throw refusal(
          'unavailable',
          `the server has no space for another room; its limit is ${this.limit}`,
          'rooms',
        );
      if (network !== undefined && (this.countsByNetwork.get(network) ?? 0) >= this.networkLimit) {
        const cause = `too many rooms have been opened from this address; its limit is ${this.networkLimit} at once`;
        throw refusal('rate', cause, 'addressRooms');
      }
      this.rooms.set(room, network);
      if (network !== undefined) openingNetworks.set(room, network);
      this.count(network, 1);
      return onCreate(options);
    };
    room.onJoin = (client, given, auth) => {
      const {
        [NETWORK_OPTION]: _network,
        [MODERATOR_OPTION]: _isModerator,
        ...options
      } = given as QuotaOptions;
      return onJoin(client, options, auth);
    };
    // Colyseus also disposes of a room whose onCreate threw.
    room.onDispose = () => {
      this.count(this.rooms.get(room), -1);
      return this.rooms.delete(room) ? onDispose() : undefined;
    };
  }

  private count(network: string | undefined, change: number): void {
    if (network === undefined) return;
    const count = (this.countsByNetwork.get(network) ?? 0) + change;
    if (count > 0) this.countsByNetwork.set(network, count);
    else this.countsByNetwork.delete(network);
  }
}
