// What goes to the worker each frame and comes back. The buffers are transferred, so crossing copies nothing.
import { JOINT_COUNT, POSE_SIZE, Shape, type Pose } from '@kinroom/core';
import { TrackingSample } from '../solve/sample.ts';

export interface Exchange {
  /** A header, then a slot for each member whose pose is new. */
  poses: Float64Array<ArrayBuffer>;
  /** A row of bone matrices for each member. The page sizes it, and the worker fills it. */
  palette: Float32Array<ArrayBuffer>;
}

/** The page writes the sample, when the answer will be shown and how many bones may swing. The worker writes the rest. */
export const DISPLAY_TIME_AT = TrackingSample.SIZE;
export const SPRING_BONES_AT = DISPLAY_TIME_AT + 1;
/** Also the page's: 1 if it has put the data of the pose to send at the start of the first slot. */
export const IS_EDITED_AT = SPRING_BONES_AT + 1;
export const EMOTE_WEIGHT_AT = IS_EDITED_AT + 1;
export const WORKER_MS_AT = EMOTE_WEIGHT_AT + 1;
export const BYTES_UP_AT = WORKER_MS_AT + 1;
export const BYTES_DOWN_AT = BYTES_UP_AT + 1;
export const ROUND_TRIP_AT = BYTES_DOWN_AT + 1;
/** -1 while the WebSocket carries poses. */
export const LOSS_AT = ROUND_TRIP_AT + 1;
export const COUNT_AT = LOSS_AT + 1;

/** Within one member's slot. The wearer's pose is in the player rig's space. */
export const ID_AT = 0;
/** In place of the wearer's id, which a fresh join changes. */
export const WEARER_ID = -1;
export const POSE_TIME_AT = 1;
export const TIER_AT = 2;
/** Equal numbers stand for one shape, so that the page need not compare them. */
const SHAPE_NUMBER_AT = 3;
const POSE_AT = 4;
const SHAPE_AT = POSE_AT + POSE_SIZE;
const SLOT_SIZE = SHAPE_AT + JOINT_COUNT * 3;

const shapeNumbers = new WeakMap<Shape, number>();
let shapeCount = 0;

export function createExchange(): Exchange {
  return { poses: new Float64Array(slotStart(1)), palette: new Float32Array(0) };
}

/** Where a slot starts, which is also the length that holds that many. */
export function slotStart(slot: number): number {
  return COUNT_AT + 1 + slot * SLOT_SIZE;
}

/** Unlike `set` of a `subarray`, this makes no view. */
export function copyOut(out: Float64Array, buffer: Float64Array, from: number, count: number): void {
  for (let i = 0; i < count; i++) out[i] = buffer[from + i];
}

export function writeSlot(
  buffer: Float64Array,
  start: number,
  id: number,
  poseTime: number,
  pose: Pose,
): void {
  if (!shapeNumbers.has(pose.shape)) shapeNumbers.set(pose.shape, ++shapeCount);
  buffer[start + ID_AT] = id;
  buffer[start + POSE_TIME_AT] = poseTime;
  buffer[start + SHAPE_NUMBER_AT] = shapeNumbers.get(pose.shape)!;
  buffer.set(pose.data, start + POSE_AT);
  buffer.set(pose.shape.data, start + SHAPE_AT);
}

/** One member's pose, as the page last read it from a slot. */
export class SlotReader {
  private readonly pose: Pose;
  private shapeNumber = 0;

  constructor(pose: Pose) {
    this.pose = pose;
  }

  read(buffer: Float64Array, start: number): void {
    copyOut(this.pose.data, buffer, start + POSE_AT, POSE_SIZE);
    if (this.shapeNumber === buffer[start + SHAPE_NUMBER_AT]) return;
    this.shapeNumber = buffer[start + SHAPE_NUMBER_AT];
    this.pose.shape = new Shape(buffer.subarray(start + SHAPE_AT, start + SLOT_SIZE));
  }
}
