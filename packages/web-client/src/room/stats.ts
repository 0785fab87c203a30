import { BYTES_DOWN_AT, BYTES_UP_AT, LOSS_AT, ROUND_TRIP_AT, WORKER_MS_AT } from '@kinroom/solver-worker';
import type { BaseMember } from '../avatar/base-member.ts';

/** What a room costs. The object is reused, and changes once a second while `room.update` is being called. */
export interface RoomStats {
  /** The worker's mean time to solve, send and pose one frame. */
  readonly workerMs: number;
  /** The mean time in `room.update`. Drawing is not in it. */
  readonly mainMs: number;
  /** What is sent of poses, voice and the app's `sendBytes`, without the socket's framing. */
  readonly bytesUpPerSecond: number;
  /** What is received, counted in the same way. */
  readonly bytesDownPerSecond: number;
  /** The time to the server and back: the quickest of the last dozen. */
  readonly roundTripMs: number;
  /** What carries poses and voice now. */
  readonly transport: 'datagrams' | 'websocket';
  /** The share of recent datagrams that were lost, in the worse direction. Undefined on the WebSocket. */
  readonly loss: number | undefined;
  /** The mean age of near members' poses in the frame that shows them. Undefined with nobody near. */
  readonly poseAgeMs: number | undefined;
  /** The GPU memory that uploaded avatars take, in bytes. */
  readonly gpuBytes: number;
}

const PERIOD_MS = 1000;

/** A running mean. `take` returns it and starts anew. */
class Mean {
  private sum = 0;
  private count = 0;

  add(value: number): void {
    this.sum += value;
    this.count++;
  }

  take(): number | undefined {
    const mean = this.count === 0 ? undefined : this.sum / this.count;
    this.sum = this.count = 0;
    return mean;
  }
}

/** How much a socket's byte counter has grown. The counter starts from 0 again with each new socket. */
class CounterDelta {
  private total = 0;
  private grown = 0;

  follow(total: number): void {
    this.grown += total < this.total ? total : total - this.total;
    this.total = total;
  }

  take(): number {
    const { grown } = this;
    this.grown = 0;
    return grown;
  }
}

/** Adds up a room's costs frame by frame. */
export class StatsMeter {
  readonly stats: { -readonly [Key in keyof RoomStats]: RoomStats[Key] } = {
    workerMs: 0,
    mainMs: 0,
    bytesUpPerSecond: 0,
    bytesDownPerSecond: 0,
    roundTripMs: 0,
    transport: 'websocket',
    loss: undefined,
    poseAgeMs: undefined,
    gpuBytes: 0,
  };
  private readonly poseAge = new Mean();
  private readonly worker = new Mean();
  private readonly main = new Mean();
  private readonly up = new CounterDelta();
  private readonly down = new CounterDelta();
  private roundTrip = 0;
  private loss = -1;
  private since = NaN;
  private readonly gpuBytes: () => number;

  constructor(gpuBytes = () => 0) {
    this.gpuBytes = gpuBytes;
  }

  /** Counts the figures in the header of an exchange that the worker has answered. */
  addWorkerFrame(header: Float64Array): void {
    this.worker.add(header[WORKER_MS_AT]);
    this.up.follow(header[BYTES_UP_AT]);
    this.down.follow(header[BYTES_DOWN_AT]);
    this.roundTrip = header[ROUND_TRIP_AT];
    this.loss = header[LOSS_AT];
  }

  /** Counts the age of each near member's pose at `frameTime`. */
  addPoseAges(remotes: ReadonlyMap<number, BaseMember>, frameTime: number): void {
    for (const { hasPose, away, tier, poseTime } of remotes.values())
      if (hasPose && !away && tier === 'near') this.poseAge.add(frameTime - poseTime);
  }

  /** Counts the page's time in one frame, and publishes `stats` once a second. */
  endFrame(started: number, ended: number): void {
    this.main.add(ended - started);
    if (Number.isNaN(this.since)) this.since = started;
    if (ended - this.since < PERIOD_MS) return;
    const { stats } = this;
    const seconds = (ended - this.since) / 1000;
    this.since = ended;
    stats.workerMs = this.worker.take() ?? stats.workerMs;
    stats.mainMs = this.main.take()!;
    stats.bytesUpPerSecond = this.up.take() / seconds;
    stats.bytesDownPerSecond = this.down.take() / seconds;
    stats.roundTripMs = this.roundTrip;
    stats.transport = this.loss < 0 ? 'websocket' : 'datagrams';
    stats.loss = this.loss < 0 ? undefined : this.loss;
    stats.poseAgeMs = this.poseAge.take();
    stats.gpuBytes = this.gpuBytes();
  }
}
