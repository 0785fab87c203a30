import { setImmediate as nextTurn } from 'node:timers/promises';
import { ErrorCode, matchMaker, type IRoomCache } from '@colyseus/core';
import { CLOSE_CODE_BASE, REFUSAL_CODES, ROOM_TYPE } from '@kinroom/core';
import type { Monitor } from '../config/monitor.ts';
import type { SavedStates } from '../config/saved-state.ts';
import { createLocalRoom, localProcess, type Reservation } from '../colyseus/matchmaking.ts';
import { ignore } from '../colyseus/redis-presence.ts';
import type { Directory } from './directory.ts';

const NAMES_A_SCRIPT = 500;

export interface ReservationRequest {
  options: { room: string };
  auth: unknown;
}

/** What one process answers another. A refusal is a value, because Colyseus drops an error's code between processes. */
export type ReservationAnswer =
  /** `seat` is Colyseus's word, and processes of earlier releases read it. */
  | { seat: Reservation }
  | { refusal: { code: number; message: string } }
  /** The name is not, or no longer, this process's. */
  | { askAgain: true };

interface Hosted {
  since: number;
  opening: Promise<IRoomCache | undefined>;
  listing?: IRoomCache;
}

/** This process's rooms by name. */
export class HostedRooms {
  /** Where clients reach this process. */
  address = '';
  isDraining = false;
  isBusy = (): boolean => false;
  private readonly rooms = new Map<string, Hosted>();
  private readonly names = new Map<string, string>();
  private readonly directory: Directory;
  private readonly maxRooms: number;
  private readonly monitor: Monitor;
  private readonly saved: SavedStates | undefined;

  constructor(directory: Directory, maxRooms: number, monitor: Monitor, saved?: SavedStates) {
    this.saved = saved;
    this.directory = directory;
    this.maxRooms = maxRooms;
    this.monitor = monitor;
  }

  get count(): number {
    return this.rooms.size;
  }

  get hasSpace(): boolean {
    return this.isOpen && this.rooms.size < this.maxRooms && !this.isBusy();
  }

  private get isOpen(): boolean {
    return !this.isDraining && localProcess.isAccepting;
  }

  async reserve(request: ReservationRequest): Promise<ReservationAnswer> {
    const name = request.options.room;
    if (!this.rooms.has(name)) {
      if (this.hasSpace) this.rooms.set(name, this.beginOpening(request));
      else await this.releaseOnceSaved(name);
    }
    try {
      const listing = await this.rooms.get(name)?.opening;
      if (!listing || !this.isOpen || !this.names.has(listing.roomId)) return { askAgain: true };
      return await this.reserveIn(listing, request);
    } catch (error) {
      const { code = ErrorCode.MATCHMAKE_UNHANDLED, message } = error as Error & { code?: number };
      return { refusal: { code, message } };
    }
  }

  /** Call when a room begins to close. */
  forget({ roomId }: IRoomCache): void {
    const name = this.names.get(roomId);
    if (name === undefined) return;
    this.names.delete(roomId);
    this.rooms.delete(name);
    void this.releaseOnceSaved(name);
  }

  /**
   * Renews the rooms' names. A room whose name an older room holds elsewhere is closed, so that its members go
   * there.
   */
  async holdNames(): Promise<void> {
    const running = [...this.rooms].filter(([, { listing }]) => listing);
    for (let start = 0; start < running.length; start += NAMES_A_SCRIPT) {
      const batch = new Map(
        running.slice(start, start + NAMES_A_SCRIPT).filter(([name, room]) => this.rooms.get(name) === room),
      );
      for (const name of await this.directory.hold(Array.from(batch, ([name, { since }]) => [name, since]))) {
        this.monitor.log('warn', 'closing a room that also runs on another process', { room: name });
        const room = matchMaker.getLocalRoomById(batch.get(name)!.listing!.roomId);
        room?.disconnect(CLOSE_CODE_BASE + REFUSAL_CODES.unavailable).catch(ignore);
      }
    }
  }

  private beginOpening({ options }: ReservationRequest): Hosted {
    const name = options.room;
    const since = Date.now();
    const open = async (): Promise<IRoomCache | undefined> => {
      try {
        // Another process may have taken the name while the request was on its way.
        if (!(await this.directory.claim(name, since).catch(() => false))) return undefined;
        const listing = await createLocalRoom(ROOM_TYPE, options);
        listing.publicAddress = this.address;
        this.names.set(listing.roomId, name);
        return (hosted.listing = listing);
      } finally {
        if (!hosted.listing) this.releaseName(name);
      }
    };
    const hosted: Hosted = { since, opening: open() };
    return hosted;
  }

  private async reserveIn(
    listing: IRoomCache,
    { options, auth }: ReservationRequest,
  ): Promise<ReservationAnswer> {
    const reservation = listing.locked
      ? undefined
      : await matchMaker.reserveSeatFor(listing, options, auth).catch(ignore);
    if (reservation) return { seat: reservation };
    this.monitor.refused('full');
    return { refusal: { code: REFUSAL_CODES.full, message: 'the room is full' } };
  }

  /** Any sooner, another process could load the room's state before this one has saved it. */
  private async releaseOnceSaved(name: string): Promise<void> {
    if (this.saved) {
      // A room starts to close just after it is unlisted.
      await nextTurn();
      await this.saved.untilClosed(name);
    }
    if (!this.rooms.has(name)) this.directory.release(name).catch(ignore);
  }

  private releaseName(name: string): void {
    this.rooms.delete(name);
    this.directory.release(name).catch(ignore);
  }
}
