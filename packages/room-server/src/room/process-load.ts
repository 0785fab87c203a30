import { performance } from 'node:perf_hooks';

const SAMPLE_MS = 1000;
/** The time over which `meanBusy` is averaged. */
const MEAN_MS = 3000;

/** What a room adds to its process's load. */
export interface RoomLoad {
  readonly clients: number;
  readonly isShedding: boolean;
}

/** How busy the event loop is. It is measured when asked, at most once a second. */
export class ProcessLoad {
  readonly rooms = new Set<RoomLoad>();
  /** The share of the last second in which the event loop worked, and the share in which rooms ticked. */
  busy = 0;
  ticking = 0;
  meanBusy = 0;
  /** In all rooms. */
  clients = 0;
  sheddingRooms = 0;
  /** How many connections have been accepted in all. */
  accepted = 0;
  private tickMs = 0;
  private sampledAt = performance.now();
  private last = performance.eventLoopUtilization();

  noteTick(milliseconds: number): void {
    this.tickMs += milliseconds;
  }

  update(): this {
    const now = performance.now();
    const elapsed = now - this.sampledAt;
    if (elapsed < SAMPLE_MS) return this;
    const current = performance.eventLoopUtilization();
    this.busy = performance.eventLoopUtilization(current, this.last).utilization || 0;
    this.meanBusy += (this.busy - this.meanBusy) * (1 - Math.exp(-elapsed / MEAN_MS));
    this.ticking = this.tickMs / elapsed;
    this.last = current;
    this.sampledAt = now;
    this.tickMs = this.clients = this.sheddingRooms = 0;
    for (const { clients, isShedding } of this.rooms) {
      this.clients += clients;
      this.sheddingRooms += Number(isShedding);
    }
    return this;
  }
}

/** All rooms share one event loop, whichever server they belong to. */
export const processLoad = new ProcessLoad();
