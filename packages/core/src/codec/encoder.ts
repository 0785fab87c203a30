import { BODY_BONE_COUNT } from '../humanoid/bones.ts';
import { FACE_SETS } from '../humanoid/face.ts';
import { MAX_PLATFORM, Pose, PoseAt } from '../humanoid/pose.ts';
import type { Shape } from '../humanoid/shape.ts';
import * as quat from '../math/quat.ts';
import { allFinite, clamp } from '../math/scalar.ts';
import * as body from './body-error.ts';
import {
  BODY_CHANNEL_COUNT,
  CHANNEL_COUNT,
  FACE_AT,
  GROUP_BONES,
  GROUP_STARTS,
  Group,
  MAX_DISTANCE,
  ROTATIONS_AT,
  groupEnd,
  isStretch,
  rotationToChannels,
} from './channels.ts';
import { PRICED_RESIDUALS, StreamError, type Codebook } from './codebook.ts';
import { MAX_OFFSET, codeShape, isCodedAs } from './coded-shape.ts';
import { FLAG_BITS, MAX_FRAME_BYTES, UNUSUAL, type Frame } from './frame.ts';
import { writeInteger } from './integers.ts';
import { RangeWriter } from './range-coder.ts';
import { FRESH_LEVEL, writeKeyframe } from './keyframe.ts';
import { createScaling, removeScaling } from './scaling.ts';
import { StreamState } from './stream-state.ts';

/** The body holds still while every joint's error has a lower price than this, so tracker noise costs nothing. */
const HOLD_BELOW = 9;

/** In steps: how far a channel outside the body may be from the truth, to save bits. */
const ROTATION_SLACK = 0.7;
const WEIGHT_SLACK = 0.55;
/** A wider slack for holding still. The hysteresis keeps noise from moving a channel that has just been written. */
const ROTATION_HOLD = 0.9;
const WEIGHT_HOLD = 0.62;

/** A level at which no residual is much cheaper than the next, so that a first pose is rounded to the nearest. */
const BUSY_LEVEL = 28;

const NOTHING = new Uint8Array(0);
const writer = new RangeWriter(MAX_FRAME_BYTES);
const local = quat.create();
const ordinary = new Pose();
const scaling = createScaling();
/** By channel: the value to come near, in steps. */
const aims = new Float64Array(CHANNEL_COUNT);

/** Encodes a person's poses, one for each tick of the codebook's rate, as frames. */
export class StreamEncoder {
  readonly state: StreamState;
  private readonly frame: Frame = { isKeyframe: false, bytes: NOTHING };
  private started = false;
  private shape: Shape | undefined;
  /** The highest price of a joint's error at which the body's present values were chosen. */
  private settledPrice = 0;

  constructor(book: Codebook, state = new StreamState(book)) {
    this.state = state;
  }

  /** Makes the next frame a keyframe. */
  restart(): void {
    this.started = false;
  }

  /**
   * Encodes the next frame, which is valid until any encoder's next call. Throws `StreamError` for a pose out of
   * range.
   */
  encode(given: Pose): Frame {
    const { state, frame } = this;
    const { groupCount } = state.book;
    checkPose(given, given.shape !== this.shape);
    const pose = given.scale === 1 ? given : ordinary.copy(given);
    state.setScaling(given.scale === 1 ? undefined : removeScaling(scaling, pose));
    frame.scaling = state.scaling;
    frame.isKeyframe = this.startOverIfNeeded(pose);
    const teleports = pose.cuts & 255;
    const hasTeleported = teleports !== state.teleports;
    const flags = pose.data[PoseAt.flags] & ((1 << FLAG_BITS) - 1);
    const hasNews = hasTeleported || flags !== state.flags;
    state.flags = flags;

    body.setPose(pose, state);
    let moving = frame.isKeyframe || hasTeleported || !this.bodyHolds() ? 1 : 0;
    for (let group = 1; group < groupCount; group++) if (!this.holds(pose, group)) moving |= 1 << group;
    if (moving === 0 && !hasNews) {
      state.halt(state.moving);
      frame.bytes = NOTHING;
      return frame;
    }

    const unusual = hasNews || moving !== state.moving;
    state.setMoving(moving);
    writer.start();
    writer.symbol(UNUSUAL, Number(unusual));
    if (unusual) {
      writer.bits(moving, groupCount);
      writer.bits(Number(hasNews), 1);
    }
    if (hasNews) {
      writer.bits(Number(hasTeleported), 1);
      if (hasTeleported) writer.bits(teleports, 8);
      writer.bits(flags, FLAG_BITS);
    }
    if (moving & 1) this.writeBody();
    for (let group = 1; group < groupCount; group++) if ((moving >> group) & 1) this.writeGroup(group);
    if (hasTeleported) state.teleport(teleports);

    if (frame.isKeyframe) {
      // A keyframe's change from zero is not motion, so it must not be predicted from.
      state.numbers.fill(0, state.book.channelCount);
      state.levels.fill(FRESH_LEVEL, 0, BODY_CHANNEL_COUNT);
    }
    frame.bytes = frame.isKeyframe ? writeKeyframe(state) : writer.finish();
    return frame;
  }

  /** Clears the state if the pose changes what only a keyframe carries. */
  private startOverIfNeeded(pose: Pose): boolean {
    const { state } = this;
    const { tables } = state.book;
    const faceSet = tables.detailed ? Math.max(0, FACE_SETS.indexOf(pose.faceSet)) : 0;
    if (pose.shape !== this.shape) {
      const coded = codeShape(pose.shape, tables);
      this.shape = pose.shape;
      if (!isCodedAs(state.codedShape, coded.bytes)) {
        state.codedShape = coded;
        this.started = false;
      }
    }
    if (this.started && faceSet === state.faceSet && pose.platform === state.platform) return false;
    this.started = true;
    state.faceSet = faceSet;
    state.platform = pose.platform;
    state.numbers.fill(0);
    state.levels.fill(BUSY_LEVEL);
    return true;
  }

  private bodyHolds(): boolean {
    for (let bone = 0; bone < BODY_BONE_COUNT; bone++) {
      body.enter(bone, this.state);
      const price = body.leave(bone, this.state);
      if (price >= HOLD_BELOW && price > this.settledPrice) return false;
    }
    return true;
  }

  private writeBody(): void {
    const { state } = this;
    body.plan(state);
    state.startGroup();
    this.settledPrice = 0;
    for (let bone = 0, channel = 0; bone < BODY_BONE_COUNT; bone++) {
      body.enter(bone, state);
      for (; channel < ROTATIONS_AT + 3 * bone + 3; channel++) {
        body.aim(aims, channel);
        body.settle(channel, this.writeChannel(channel));
      }
      this.settledPrice = Math.max(this.settledPrice, body.leave(bone, state));
    }
  }

  /** Sets the aims of a group other than the body, and tells whether the decoded pose is already near them. */
  private holds(pose: Pose, group: number): boolean {
    const { values, book, faceSet } = this.state;
    const start = GROUP_STARTS[group];
    const end = groupEnd(group, faceSet);
    if (group === Group.face) {
      for (let at = start; at < end; at++) aims[at] = clamp(pose.face[at - FACE_AT], 0, 1) / book.steps[at];
    } else {
      for (let bone = GROUP_BONES[group]; bone < GROUP_BONES[group + 1]; bone++) {
        quat.normalize(local, pose.rotations[bone]);
        rotationToChannels(aims, local, values, book.steps, ROTATIONS_AT + 3 * bone);
      }
    }
    const slack = group === Group.face ? WEIGHT_HOLD : ROTATION_HOLD;
    for (let at = start; at < end; at++) if (Math.abs(aims[at] - values[at]) > slack) return false;
    return true;
  }

  private writeGroup(group: number): void {
    const end = groupEnd(group, this.state.faceSet);
    this.state.startGroup();
    for (let at = GROUP_STARTS[group]; at < end; at++) this.writeChannel(at);
  }

  /** Writes the residual nearest to the channel's aim, or a smaller one if the bits saved are worth the error. */
  private writeChannel(channel: number): number {
    const { state } = this;
    const { book } = state;
    const context = state.context(channel);
    const predicted = state.predict(channel);
    const reach = book.limits[channel] - 1;
    const wanted = clamp(aims[channel], -reach, reach) - predicted;
    const distance = Math.abs(wanted);
    let size = (distance + 0.5) | 0;
    if (size > 0 && size < PRICED_RESIDUALS) {
      const shortfall = distance - size + 1;
      const at = context * PRICED_RESIDUALS + size;
      const saving = book.bits[at] - book.bits[at - 1];
      const isWeight = channel >= FACE_AT || isStretch(channel);
      const isWorthIt =
        isWeight || channel >= BODY_CHANNEL_COUNT
          ? saving > 0 && shortfall < (isWeight ? WEIGHT_SLACK : ROTATION_SLACK)
          : saving > body.stiffness[channel] * (2 * shortfall - 1);
      if (isWorthIt) size--;
    }
    const residual = wanted < 0 ? 0 - size : size;
    const value = predicted + residual;
    writeInteger(writer, book.contexts[context], residual);
    state.advance(channel, value, residual);
    return value;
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
