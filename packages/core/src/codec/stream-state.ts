import { BODY_BONE_COUNT, BONE_COUNT } from '../humanoid/bones.ts';
import { FACE_SETS, MAX_FACE_CHANNELS } from '../humanoid/face.ts';
import { MAX_STRETCH, PoseAt, type Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import { clamp } from '../math/scalar.ts';
import {
  FACE_AT,
  GROUP_STARTS,
  ROTATIONS_AT,
  STRETCH_AT,
  groupEnd,
  rotationFromChannels,
} from './channels.ts';
import { NO_CHANNEL, type Codebook } from './codebook.ts';
import { NO_SHAPE, type CodedShape } from './coded-shape.ts';
import { sizeClass } from './integers.ts';
import { LEVEL_COUNT, NEXT_LEVELS } from './levels.ts';
import { applyScaling, createScaling, type Scaling } from './scaling.ts';

/** In steps. A larger change is a discontinuity, and is not used to predict the next frame. */
export const MAX_CHANGE = 1023;

/** By channel, in 32nds of a step: its surprise, the change in this frame that momentum did not predict. */
const surprises = new Int32Array(NO_CHANNEL + 1);

/** All that a stream's next frame depends on. It is integers, so that encoder and decoders agree bit for bit. */
export class StreamState {
  readonly book: Codebook;
  /** The four rows below. */
  readonly numbers: Int32Array;
  readonly values: Int32Array;
  readonly changes: Int32Array;
  readonly earlierChanges: Int32Array;
  readonly levels: Int32Array;
  codedShape: CodedShape = NO_SHAPE;
  faceSet = 0;
  /** A bit for each group that the last frame with any bytes carried. */
  moving = 0;
  /** The sender's count of teleports (`Pose.cuts`), modulo 256. */
  teleports = 0;
  platform = 0;
  /** The bits of `PoseFlag`. */
  flags = 0;
  /** The last frame's. No later frame depends on it. */
  scaling: Scaling | undefined;
  /** Within a group: how the last few channels' levels have moved. A jolt in one channel predicts a jolt in others. */
  private trend = 0;

  constructor(book: Codebook) {
    const count = book.channelCount;
    this.book = book;
    this.numbers = new Int32Array(4 * count);
    this.values = this.numbers.subarray(0, count);
    this.changes = this.numbers.subarray(count, 2 * count);
    this.earlierChanges = this.numbers.subarray(2 * count, 3 * count);
    this.levels = this.numbers.subarray(3 * count);
  }

  copy(other: StreamState): void {
    this.numbers.set(other.numbers);
    this.codedShape = other.codedShape;
    this.faceSet = other.faceSet;
    this.moving = other.moving;
    this.teleports = other.teleports;
    this.platform = other.platform;
    this.flags = other.flags;
    this.setScaling(other.scaling);
  }

  /** Keeps a copy. */
  setScaling(scaling: Scaling | undefined): void {
    if (scaling) (this.scaling ??= createScaling()).set(scaling);
    else this.scaling = undefined;
  }

  /**
   * For encoding; the decoder has the same steps in one loop. Call before a group's first channel. Its channels then
   * follow in order, with no other stream's between.
   */
  startGroup(): void {
    this.trend = 0;
  }

  predict(channel: number): number {
    const partners = this.book.partners[this.faceSet];
    const weights = this.book.partnerWeights;
    const push =
      16 * this.carried(channel) +
      weights[2 * channel] * surprises[partners[2 * channel]] +
      weights[2 * channel + 1] * surprises[partners[2 * channel + 1]];
    // Halves round toward zero, so that motion dies away.
    return this.values[channel] + ((push + 255 + (push >>> 31)) >> 9);
  }

  context(channel: number): number {
    const level = this.levels[channel];
    return level === 0 ? 0 : Math.max(1, Math.min(LEVEL_COUNT - 1, level + ((this.trend + 32) >> 6)));
  }

  advance(channel: number, value: number, residual: number): void {
    const change = value - this.values[channel];
    this.values[channel] = value;
    if (Math.abs(change) > MAX_CHANGE) {
      surprises[channel] = 0;
      return;
    }
    surprises[channel] = 32 * change - this.carried(channel);
    if (this.book.earlierMomentum[channel] !== 0) this.earlierChanges[channel] = this.changes[channel];
    this.changes[channel] = change;
    const level = this.levels[channel];
    const next = NEXT_LEVELS[(level << 6) + sizeClass(Math.abs(residual))];
    this.levels[channel] = next;
    if (level > 0) this.trend += 16 * (next - level) - (this.trend >> 3);
  }

  /** Brings the groups with these bits to rest. */
  halt(groups: number): void {
    const { changes, earlierChanges } = this;
    for (let group = 0; groups >> group !== 0; group++) {
      if (((groups >> group) & 1) === 0) continue;
      const end = groupEnd(group, this.faceSet);
      for (let at = GROUP_STARTS[group]; at < end; at++) changes[at] = earlierChanges[at] = 0;
    }
  }

  /** Starts a frame in which these groups move. The others come to rest. */
  setMoving(moving: number): void {
    this.halt(this.moving & ~moving);
    this.moving = moving;
  }

  /** Ends a frame that was a teleport. The body's changes are cleared, since they are not motion. */
  teleport(teleports: number): void {
    this.teleports = teleports;
    this.halt(1);
  }

  toPose(out: Pose): Pose {
    const { values } = this;
    const { steps } = this.book;
    const { detailed } = this.book.tables;
    for (let axis = 0; axis < 3; axis++) out.hips[axis] = values[axis] * steps[axis];
    for (let arm = 0; arm < 2; arm++) {
      out.stretch[arm] = clamp(1 + values[STRETCH_AT + arm] * steps[STRETCH_AT + arm], 1, MAX_STRETCH);
    }
    const bones = detailed ? BONE_COUNT : BODY_BONE_COUNT;
    for (let bone = 0; bone < bones; bone++) {
      rotationFromChannels(out.rotations[bone], values, steps, ROTATIONS_AT + 3 * bone);
    }
    for (let bone = bones; bone < BONE_COUNT; bone++) quat.set(out.rotations[bone], 0, 0, 0, 1);
    if (this.faceSet === 0) out.face.fill(0);
    else {
      for (let i = 0; i < MAX_FACE_CHANNELS; i++) {
        out.face[i] = clamp(values[FACE_AT + i] * steps[FACE_AT + i], 0, 1);
      }
    }
    out.faceSet = FACE_SETS[this.faceSet];
    out.cuts = this.teleports;
    out.platform = this.platform;
    out.data[PoseAt.flags] = this.flags;
    out.blink[0] = out.blink[1] = 0;
    out.shape = this.codedShape.shape;
    out.scale = 1;
    return applyScaling(out, this.scaling);
  }

  /** In 32nds of a step: the change that momentum predicts. */
  private carried(channel: number): number {
    const { momentum, earlierMomentum } = this.book;
    return (
      momentum[channel] * this.changes[channel] + earlierMomentum[channel] * this.earlierChanges[channel]
    );
  }
}
