import { performance } from 'node:perf_hooks';

const SAMPLE_MS = 1000;
/** The time over which `meanBusy` is averaged. */
const MEAN_MS = 5000;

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
  /** It leaves out the time spent waiting for a core that other processes have. */
  meanBusy = 0;
  /** In all rooms. */
  clients = 0;
  sheddingRooms = 0;
  /** How long there has always been a room that sheds load. */
  sheddingMs = 0;
  /** When a server last started to take rooms. */
  startedAt = 0;
  /** How many connections have been accepted in all. */
  accepted = 0;
  private tickMs = 0;
  private sampledAt = performance.now();
  private last = performance.eventLoopUtilization();
  private cpuMs = cpuMsSoFar();

  noteTick(milliseconds: number): void {
    this.tickMs += milliseconds;
  }

  update(): this {
    const now = performance.now();
    const elapsed = now - this.sampledAt;
    if (elapsed < SAMPLE_MS) return this;
    const current = performance.eventLoopUtilization();
    this.busy = performance.eventLoopUtilization(current, this.last).utilization || 0;
    const cpuMs = cpuMsSoFar();
    const worked = Math.min(this.busy, (cpuMs - this.cpuMs) / elapsed);
    this.meanBusy += (worked - this.meanBusy) * (1 - Math.exp(-elapsed / MEAN_MS));
    this.ticking = this.tickMs / elapsed;
    this.last = current;
    this.cpuMs = cpuMs;
    this.sampledAt = now;
    this.tickMs = this.clients = this.sheddingRooms = 0;
    for (const { clients, isShedding } of this.rooms) {
      this.clients += clients;
      this.sheddingRooms += Number(isShedding);
    }
    this.sheddingMs = this.sheddingRooms > 0 ? this.sheddingMs + elapsed : 0;
    return this;
  }
}

function cpuMsSoFar(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** All rooms share one event loop, whichever server they belong to. */
export const processLoad = new ProcessLoad();
