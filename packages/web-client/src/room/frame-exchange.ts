import type { Pose } from '@kinroom/core';
import {
  COUNT_AT,
  DISPLAY_TIME_AT,
  IS_EDITED_AT,
  SPRING_BONES_AT,
  createExchange,
  slotStart,
  type Exchange,
  type TrackingSample,
} from '@kinroom/solver-worker';
import { transfer } from 'comlink';
import type { StatsMeter } from './stats.ts';
import type { WorkerClient } from '../worker/worker-client.ts';

/** What takes the palette. */
export interface PaletteOwner {
  readonly palette: Float32Array;
  readonly skeletonVersion: number;
  readonly budget: { springBones: number };
  framesSent: number;
  framesReceived: number;
}

/**
 * The pair of buffers that goes to the worker with a tracking sample, and comes back with poses and the palette.
 * There is only one pair, so frames cannot queue up behind a slow worker.
 */
export class FrameExchange {
  private readonly worker: WorkerClient;
  private readonly crowd: PaletteOwner;
  private readonly meter: StatsMeter;
  private readonly report: (error: Error) => void;
  /** Undefined while the worker has them. */
  private buffers: Exchange | undefined = createExchange();
  /** The crowd's `skeletonVersion` when the buffers were last sent. */
  private skeletonVersion = 0;

  constructor(worker: WorkerClient, crowd: PaletteOwner, meter: StatsMeter, report: (error: Error) => void) {
    this.worker = worker;
    this.crowd = crowd;
    this.meter = meter;
    this.report = report;
  }

  /** If the worker has answered with any pose: copies its palette to the crowd, and returns the poses until `send`. */
  receive(): Float64Array | undefined {
    const { buffers, crowd } = this;
    if (!buffers || !(buffers.poses[COUNT_AT] > 0)) return undefined;
    // Rows that were written for an earlier skeleton have another length.
    if (this.skeletonVersion === crowd.skeletonVersion) crowd.palette.set(buffers.palette);
    crowd.framesReceived = crowd.framesSent;
    return buffers.poses;
  }

  /**
   * Asks for the poses at `displayTime`, in ms on the shared clock. Does nothing until the worker has answered.
   * It sends the room `edited`, if that is given, in place of its own solve.
   */
  send(sample: TrackingSample, displayTime: number, edited?: Pose): void {
    const { buffers, crowd } = this;
    if (!buffers) return;
    const { length } = crowd.palette;
    if (buffers.palette.length !== length) buffers.palette = new Float32Array(length);
    const { poses, palette } = buffers;
    poses.set(sample.data);
    poses[DISPLAY_TIME_AT] = displayTime;
    poses[SPRING_BONES_AT] = crowd.budget.springBones;
    poses[IS_EDITED_AT] = edited ? 1 : 0;
    if (edited) poses.set(edited.data, slotStart(0));
    crowd.framesSent++;
    this.buffers = undefined;
    this.skeletonVersion = crowd.skeletonVersion;
    this.worker.api
      .frame(transfer(buffers, [poses.buffer, palette.buffer]))
      .then(this.handleAnswer, this.handleFailure);
  }

  /** Drops an answer that has not been received yet. */
  discard(): void {
    if (this.buffers) this.buffers.poses[COUNT_AT] = 0;
  }

  private readonly handleAnswer = (buffers: Exchange): void => {
    this.buffers = buffers;
    this.meter.addWorkerFrame(buffers.poses);
  };

  private readonly handleFailure = (error: Error): void => {
    this.buffers = createExchange();
    this.report(error);
  };
}
