import { BONE_COUNT } from '../humanoid/bones.ts';
import { FACE_SETS, MAX_FACE_CHANNELS } from '../humanoid/face.ts';
import { MAX_STRETCH, type Pose } from '../humanoid/pose.ts';
import { DEFAULT_SHAPE, type Shape } from '../humanoid/shape.ts';
import { clamp } from '../math/scalar.ts';
import {
  CHANNEL_COUNT,
  FACE_AT,
  GROUP_STARTS,
  ROTATIONS_AT,
  STRETCH_AT,
  groupEnd,
  rotationFromChannels,
} from './channels.ts';
import type { Codebook } from './codebook.ts';
import { sizeClass } from './integers.ts';
import type { Tails } from './range-coder.ts';

/** The activity of a channel whose residuals stay at one step. */
export const ACTIVITY_UNIT = 256;
const MAX_COUNTED_RESIDUAL = 255;
export const MAX_ACTIVITY = MAX_COUNTED_RESIDUAL * ACTIVITY_UNIT;

/** A larger change is a jump, and says nothing of the next frame. */
export const MAX_CHANGE = 1023;

/** All that a stream's next frame depends on. It is integers, so that encoder and decoders agree bit for bit. */
export class StreamState {
  readonly book: Codebook;
  readonly numbers = new Int32Array(4 * CHANNEL_COUNT);
  readonly values = this.numbers.subarray(0, CHANNEL_COUNT);
  readonly changes = this.numbers.subarray(CHANNEL_COUNT, 2 * CHANNEL_COUNT);
  readonly earlierChanges = this.numbers.subarray(2 * CHANNEL_COUNT, 3 * CHANNEL_COUNT);
  /** A running mean of each channel's residual, which picks its table. */
  readonly activity = this.numbers.subarray(3 * CHANNEL_COUNT);
  shape: Shape = DEFAULT_SHAPE;
  faceSet = 0;
  /** A bit for each group that moved in the last frame. */
  moving = 0;
  /** Teleports so far, modulo 256. */
  cuts = 0;
  platform = 0;

  constructor(book: Codebook) {
    this.book = book;
  }

  copy(other: StreamState): void {
    this.numbers.set(other.numbers);
    this.shape = other.shape;
    this.faceSet = other.faceSet;
    this.moving = other.moving;
    this.cuts = other.cuts;
    this.platform = other.platform;
  }

  predict(channel: number): number {
    const { momentum, earlierMomentum } = this.book;
    const push =
      momentum[channel] * this.changes[channel] + earlierMomentum[channel] * this.earlierChanges[channel];
    return this.values[channel] + (push < 0 ? -((31 - push) >> 6) : (31 + push) >> 6);
  }

  table(channel: number): Tails {
    return this.book.contexts[sizeClass(this.activity[channel])];
  }

  advance(channel: number, value: number, residual: number): void {
    const change = value - this.values[channel];
    this.values[channel] = value;
    if (Math.abs(change) > MAX_CHANGE) return;
    this.earlierChanges[channel] = this.changes[channel];
    this.changes[channel] = change;
    const size = Math.min(Math.abs(residual), MAX_COUNTED_RESIDUAL) * ACTIVITY_UNIT;
    this.activity[channel] += (size - this.activity[channel]) >> 2;
  }

  /** Starts a frame in which these groups move. The others come to rest. */
  setMoving(moving: number): void {
    for (let group = 0, stopped = this.moving & ~moving; stopped !== 0; group++, stopped >>= 1) {
      if (stopped & 1) this.halt(GROUP_STARTS[group], groupEnd(group, this.faceSet));
    }
    this.moving = moving;
  }

  /** Ends a frame that was a teleport. */
  cut(cuts: number): void {
    this.cuts = cuts;
    this.halt(0, ROTATIONS_AT + 3);
  }

  toPose(out: Pose): Pose {
    const { values } = this;
    const { steps } = this.book;
    for (let axis = 0; axis < 3; axis++) out.hips[axis] = values[axis] * steps[axis];
    for (let arm = 0; arm < 2; arm++) {
      out.stretch[arm] = clamp(1 + values[STRETCH_AT + arm] * steps[STRETCH_AT + arm], 1, MAX_STRETCH);
    }
    for (let bone = 0; bone < BONE_COUNT; bone++) {
      rotationFromChannels(out.rotations[bone], values, steps, ROTATIONS_AT + 3 * bone);
    }
    for (let i = 0; i < MAX_FACE_CHANNELS; i++)
      out.face[i] = clamp(values[FACE_AT + i] * steps[FACE_AT + i], 0, 1);
    out.faceSet = FACE_SETS[this.faceSet];
    out.cuts = this.cuts;
    out.platform = this.platform;
    out.shape = this.shape;
    return out;
  }

  private halt(from: number, to: number): void {
    this.changes.fill(0, from, to);
    this.earlierChanges.fill(0, from, to);
  }
}
