// The one buffer that goes to the worker each frame and comes back. It is transferred, never copied.
import { JOINT_COUNT, POSE_SIZE, Shape, type Pose } from '@kinroom/core';
import { TrackingSample } from '../sample.ts';
import { PALETTE_SIZE } from './palette.ts';

/** The page writes the sample and when the answer will be shown. The worker writes the rest. */
export const DISPLAY_TIME_AT = TrackingSample.SIZE;
export const EMOTE_WEIGHT_AT = DISPLAY_TIME_AT + 1;
export const COUNT_AT = EMOTE_WEIGHT_AT + 1;

/** Within one member's slot. The wearer's pose is in the player rig's space, and has no palette. */
export const ID_AT = 0;
export const POSE_TIME_AT = 1;
export const TIER_AT = 2;
const POSE_AT = 3;
const SHAPE_AT = POSE_AT + POSE_SIZE;
export const PALETTE_AT = SHAPE_AT + JOINT_COUNT * 3;
const SLOT_SIZE = PALETTE_AT + PALETTE_SIZE;

/** Where a slot starts, which is also the length that holds that many. */
export function slotStart(slot: number): number {
  return COUNT_AT + 1 + slot * SLOT_SIZE;
}

/** Unlike `set` of a `subarray`, this makes no view. */
export function copyOut(
  out: Float32Array | Float64Array,
  buffer: Float64Array,
  from: number,
  count: number,
): void {
  for (let i = 0; i < count; i++) out[i] = buffer[from + i];
}

export function writeSlot(
  buffer: Float64Array,
  start: number,
  id: number,
  poseTime: number,
  pose: Pose,
): void {
  buffer[start + ID_AT] = id;
  buffer[start + POSE_TIME_AT] = poseTime;
  buffer.set(pose.data, start + POSE_AT);
  buffer.set(pose.shape.data, start + SHAPE_AT);
}

export function readSlotPose(buffer: Float64Array, start: number, out: Pose): void {
  copyOut(out.data, buffer, start + POSE_AT, POSE_SIZE);
  const known = out.shape.data;
  let same = 0;
  while (same < known.length && known[same] === buffer[start + SHAPE_AT + same]) same++;
  if (same < known.length) out.shape = new Shape(buffer.subarray(start + SHAPE_AT, start + PALETTE_AT));
}
