import { BODY_BONE_COUNT, PARENTS } from '../humanoid/bones.ts';
import { FACE_SETS } from '../humanoid/face.ts';
import { Joints } from '../humanoid/kinematics.ts';
import { MAX_PLATFORM, MAX_STRETCH, type Pose } from '../humanoid/pose.ts';
import type { Shape } from '../humanoid/shape.ts';
import * as quat from '../math/quat.ts';
import { allFinite, clamp } from '../math/scalar.ts';
import {
  CHANNEL_COUNT,
  FACE_AT,
  GROUP_BONES,
  GROUP_COUNT,
  GROUP_STARTS,
  Group,
  MAX_DISTANCE,
  ROTATIONS_AT,
  STRETCH_AT,
  groupEnd,
  rotationFromChannels,
  rotationToChannels,
} from './channels.ts';
import { StreamError, type Codebook } from './codebook.ts';
import { UNUSUAL, type Frame } from './frame.ts';
import { writeInteger } from './integers.ts';
import { RangeWriter } from './range-coder.ts';
import { MAX_FRAME_BYTES, MAX_OFFSET, roundedShape, writeSnapshot } from './snapshot.ts';
import { StreamState } from './stream-state.ts';

/** In steps. A group whose channels are all this near holds still, so tracker noise costs nothing. */
const HOLD_WITHIN = 0.6;

const NOTHING = new Uint8Array(0);
const writer = new RangeWriter(MAX_FRAME_BYTES);
const truth = new Joints();
const decoded = new Joints();
const local = quat.create();
/** By channel: the pose in steps, unrounded. */
const targets = new Float64Array(CHANNEL_COUNT);

/** Turns a person's poses, one for each tick of the codebook's rate, into frames. */
export class StreamEncoder {
  readonly state: StreamState;
  private readonly frame: Frame = { isKey: false, bytes: NOTHING };
  private shape: Shape | undefined;

  constructor(book: Codebook) {
    this.state = new StreamState(book);
  }

  /** Makes the next frame a snapshot. */
  restart(): void {
    this.shape = undefined;
  }

  /** The frame is valid until any encoder's next call. Throws `StreamError` for a pose that cannot travel. */
  encode(pose: Pose): Frame {
    const { state, frame } = this;
    checkPose(pose, pose.shape !== this.shape);
    const faceSet = state.book.tables.detailed ? FACE_SETS.indexOf(pose.faceSet) : 0;
    const cut = (pose.cuts & 255) !== state.cuts;
    frame.isKey = pose.shape !== this.shape || faceSet !== state.faceSet || pose.platform !== state.platform;
    if (frame.isKey) {
      state.shape = roundedShape(pose.shape);
      state.faceSet = faceSet;
      state.platform = pose.platform;
      state.numbers.fill(0);
    }
    this.shape = pose.shape;
    truth.update(pose, 0, BODY_BONE_COUNT);

    let moving = 0;
    for (let group = 0; group < (state.book.tables.detailed ? GROUP_COUNT : 1); group++)
      if (!this.holds(pose, group)) moving |= 1 << group;
    const unusual = cut || moving !== state.moving;
    state.setMoving(moving);
    writer.start();
    writer.symbol(UNUSUAL, Number(unusual));
    if (unusual) {
      writer.bits(moving, GROUP_COUNT);
      writer.bits(Number(cut), 1);
      if (cut) writer.bits(pose.cuts & 255, 8);
    }
    for (let group = 0; group < GROUP_COUNT; group++) if ((moving >> group) & 1) this.write(group);
    if (cut) state.cut(pose.cuts & 255);

    if (frame.isKey) {
      // The step from zero was no motion.
      state.numbers.fill(0, CHANNEL_COUNT);
      frame.bytes = writeSnapshot(state);
    } else frame.bytes = moving === 0 && !cut ? NOTHING : writer.finish();
    return frame;
  }

  /** Sets the group's targets, and tells whether the decoded pose is already that near to them. */
  private holds(pose: Pose, group: number): boolean {
    const { values, book, faceSet } = this.state;
    const end = groupEnd(group, faceSet);
    if (group === Group.face) {
      for (let at = FACE_AT; at < end; at++)
        targets[at] = clamp(pose.face[at - FACE_AT], 0, 1) / book.steps[at];
    } else if (group === Group.body) {
      for (let at = 0; at < STRETCH_AT; at++) targets[at] = pose.hips[at] / book.steps[at];
      for (let at = STRETCH_AT; at < ROTATIONS_AT; at++) {
        targets[at] = (clamp(pose.stretch[at - STRETCH_AT], 1, MAX_STRETCH) - 1) / book.steps[at];
      }
      if (!this.isNear(0, ROTATIONS_AT)) return false;
      for (let bone = 0; bone < BODY_BONE_COUNT; bone++) {
        this.aim(bone);
        this.follow(bone);
      }
    } else {
      for (let bone = GROUP_BONES[group]; bone < GROUP_BONES[group + 1]; bone++) {
        quat.normalize(local, pose.rotations[bone]);
        rotationToChannels(targets, local, values, book.steps, ROTATIONS_AT + 3 * bone);
      }
    }
    return this.isNear(GROUP_STARTS[group], end);
  }

  private isNear(from: number, to: number): boolean {
    for (let at = from; at < to; at++)
      if (Math.abs(targets[at] - this.state.values[at]) > HOLD_WITHIN) return false;
    return true;
  }

  private write(group: number): void {
    if (group !== Group.body)
      return this.writeChannels(GROUP_STARTS[group], groupEnd(group, this.state.faceSet));
    this.writeChannels(0, ROTATIONS_AT);
    for (let bone = 0; bone < BODY_BONE_COUNT; bone++) {
      this.aim(bone);
      this.writeChannels(ROTATIONS_AT + 3 * bone, ROTATIONS_AT + 3 * bone + 3);
      this.follow(bone);
    }
  }

  /** Targets a bone's true rotation as seen from its decoded parent, so that error does not add up along a chain. */
  private aim(bone: number): void {
    quat.relative(
      local,
      bone === 0 ? quat.IDENTITY : decoded.rotations[PARENTS[bone]],
      truth.rotations[bone],
    );
    quat.normalize(local, local);
    rotationToChannels(targets, local, this.state.values, this.state.book.steps, ROTATIONS_AT + 3 * bone);
  }

  private follow(bone: number): void {
    rotationFromChannels(local, this.state.values, this.state.book.steps, ROTATIONS_AT + 3 * bone);
    quat.multiply(
      decoded.rotations[bone],
      bone === 0 ? quat.IDENTITY : decoded.rotations[PARENTS[bone]],
      local,
    );
  }

  private writeChannels(from: number, to: number): void {
    const { state } = this;
    for (let channel = from; channel < to; channel++) {
      const value = Math.round(targets[channel]) | 0;
      const residual = value - state.predict(channel);
      writeInteger(writer, state.table(channel), residual);
      state.advance(channel, value, residual);
    }
  }
}

function checkPose(pose: Pose, shapeIsNew: boolean): void {
  if (!allFinite(pose.data)) throw new StreamError('the pose holds a number that is not finite');
  if (Math.max(Math.abs(pose.hips[0]), Math.abs(pose.hips[1]), Math.abs(pose.hips[2])) > MAX_DISTANCE) {
    throw new StreamError(`the pose is more than ${MAX_DISTANCE / 1000} km from the origin`);
  }
  if (!Number.isInteger(pose.platform) || pose.platform < 0 || pose.platform > MAX_PLATFORM) {
    throw new StreamError(`the platform must be a whole number from 0 to ${MAX_PLATFORM}`);
  }
  if (shapeIsNew && !pose.shape.data.every((metres) => Math.abs(metres) <= MAX_OFFSET)) {
    throw new StreamError(`the body has a bone longer than ${MAX_OFFSET} m`);
  }
}
