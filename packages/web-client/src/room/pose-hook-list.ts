import {
  BODY_BONE_COUNT,
  Joints,
  LIMBS,
  MAX_STRETCH,
  Pose,
  allFinite,
  clamp,
  quat,
  vec3,
  type HandName,
} from '@kinroom/core';
import { HAND_FROM_XR, Placement, placeHand, poleOf } from '@kinroom/solver-worker';
import type { Object3D, Vector3Like } from 'three';
import type { RoomSpace } from '../input/room-space.ts';

/** Changes the pose that a `PoseHook` has been given. */
export interface PoseIk {
  /**
   * Bends an arm so that its wrist is at a point in the room's space, as far as it reaches. An `Object3D` also turns the
   * hand: its -Z is toward the fingers, and its -Y out of the palm.
   */
  placeHand(hand: HandName, target: Vector3Like | Object3D): void;
}

/**
 * Changes a pose in place, once a frame. The pose is in the room's space. Its `shape`, `scale`, `cuts` and `platform` cannot be changed.
 * @example
 * ```ts
 * import { Object3D } from 'three';
 *
 * const rim = new Object3D(); // a child of the steering wheel
 * const stop = room.beforeDraw(member, (_pose, ik) => ik.placeHand('leftHand', rim));
 * button.onclick = stop;
 * ```
 */
export type PoseHook = (pose: Pose, ik: PoseIk) => void;

const joints = new Joints();
const wrist = new Placement();
const pole = vec3.create();

/** Throws unless the pose can be drawn and sent, and brings what is only out of range into it. */
function mend(pose: Pose): void {
  const { rotations, stretch, face } = pose;
  if (!allFinite(pose.data)) throw new RangeError('it left a number in the pose that is not finite');
  if (!pose.faceSet) throw new RangeError('it gave the pose an unknown faceSet');
  for (let bone = 0; bone < rotations.length; bone++) {
    const square = quat.dot(rotations[bone], rotations[bone]);
    if (!(square > 1e-12 && square < Infinity))
      throw new RangeError('it left a quaternion that is no rotation');
    quat.normalize(rotations[bone], rotations[bone]);
  }
  for (let side = 0; side < stretch.length; side++) stretch[side] = clamp(stretch[side], 1, MAX_STRETCH);
  for (let channel = 0; channel < face.length; channel++) face[channel] = clamp(face[channel], 0, 1);
}

/** The app's hooks for one pose. What a hook has done is undone if it throws, or leaves a bad pose. */
export class HookList {
  private readonly name: string;
  private readonly space: RoomSpace;
  private readonly report: (error: Error) => void;
  /** Replaced at each change, so that a hook may add and remove others. */
  private entries: readonly { hook: PoseHook; hasFailed: boolean }[] = [];
  /** Hooks work on this copy, so that one that keeps it can harm nothing later. */
  private readonly draft = new Pose();
  private readonly ik: PoseIk = { placeHand: (hand, target) => this.placeHand(hand, target) };

  constructor(name: string, space: RoomSpace, report: (error: Error) => void) {
    this.name = name;
    this.space = space;
    this.report = report;
  }

  get isEmpty(): boolean {
    return this.entries.length === 0;
  }

  add(hook: PoseHook): () => void {
    const entry = { hook, hasFailed: false };
    this.entries = [...this.entries, entry];
    return () => void (this.entries = this.entries.filter((other) => other !== entry));
  }

  run(pose: Pose): void {
    const { entries, draft } = this;
    for (let i = 0; i < entries.length; i++) {
      const entry = entries[i];
      try {
        entry.hook.call(undefined, draft.copy(pose), this.ik);
        draft.shape = pose.shape;
        draft.scale = pose.scale;
        draft.cuts = pose.cuts;
        draft.platform = pose.platform;
        mend(draft);
        pose.copy(draft);
      } catch (cause) {
        if (entry.hasFailed) continue;
        entry.hasFailed = true;
        const message = cause instanceof Error ? cause.message : String(cause);
        this.report(new Error(`a ${this.name} hook failed: ${message}`, { cause }));
      }
    }
  }

  private placeHand(hand: HandName, target: Vector3Like | Object3D): void {
    const { draft } = this;
    const side = hand === 'leftHand' ? 0 : hand === 'rightHand' ? 1 : -1;
    if (side < 0) throw new RangeError(`the hand must be leftHand or rightHand, not ${JSON.stringify(hand)}`);
    // The solver's IK is for a body of its own size.
    const { scale } = draft;
    draft.scale = 1;
    joints.update(draft, 0, BODY_BONE_COUNT);
    if ('isObject3D' in target)
      quat.multiply(wrist.rotation, this.space.place(wrist, target).rotation, HAND_FROM_XR[side]);
    else {
      vec3.set(wrist.position, target.x, target.y, target.z);
      quat.copy(wrist.rotation, joints.rotations[LIMBS[side].end]);
    }
    vec3.lerp(wrist.position, draft.hips, wrist.position, 1 / scale);
    placeHand(draft, joints, side, wrist, poleOf(pole, joints, LIMBS[side]));
    draft.scale = scale;
  }
}
