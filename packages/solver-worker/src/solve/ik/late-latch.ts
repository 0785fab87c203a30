import {
  ARMS,
  BODY_BONE_COUNT,
  FINGER_BONES_PER_HAND,
  Joint,
  Joints,
  LIMBS,
  Pose,
  allFinite,
  clamp,
  quat,
  vec3,
} from '@kinroom/core';
import { Placement, TrackerKind, type TrackingSample } from '../sample.ts';
import { BodyInput } from '../body-input.ts';
import { isTeleport } from '../teleport.ts';
import { bendLimb, poleOf } from './limb-ik.ts';
import { placeHand, placeHead } from './reach.ts';

/** Metres. */
const DEEPEST_DIP = 0.12;

const moved = vec3.create();
const turn = quat.create();

/**
 * Brings a pose that was solved from an earlier sample up to this frame's, so that one's own head, arms and
 * fingers never lag. It adds what each tracker has moved since, which keeps any easing that is under way.
 */
export class LateLatch {
  readonly pose = new Pose();
  private readonly joints = new Joints();
  private readonly earlier = new BodyInput();
  private readonly now = new BodyInput();
  /** For each limb: its end and its pole. */
  private readonly ends = LIMBS.map(() => new Placement());
  private readonly poles = LIMBS.map(() => vec3.create());

  apply(solved: Pose, solvedFrom: TrackingSample, sample: TrackingSample): Pose {
    const { pose, joints, earlier, now, ends, poles } = this;
    joints.update(pose.copy(solved), 0, BODY_BONE_COUNT);
    earlier.read(solvedFrom);
    now.read(sample);
    now.fit(pose.shape);
    if (now.eyes.kind === TrackerKind.lost) return pose;

    if (now.eyes.kind === TrackerKind.camera) {
      // A walking body dips under its camera. In a headset the wearer's own body stays with their view.
      earlier.fit(pose.shape);
      now.head.position[1] -= clamp(
        earlier.head.position[1] - joints.positions[Joint.head][1],
        0,
        DEEPEST_DIP,
      );
    }
    // The hips would follow the head off the seat.
    if (pose.seated > 0) vec3.copy(now.head.position, joints.positions[Joint.head]);
    vec3.subtract(moved, now.head.position, joints.positions[Joint.head]);
    const feetFollow = isTeleport(vec3.length(moved), 0);
    for (let index = 0; index < LIMBS.length; index++) {
      const end = ends[index];
      vec3.copy(end.position, joints.positions[LIMBS[index].end]);
      quat.copy(end.rotation, joints.rotations[LIMBS[index].end]);
      poleOf(poles[index], joints, LIMBS[index]);
      const isArm = index < ARMS.length;
      const caughtUp = isArm && this.catchUpHand(index, solvedFrom, sample);
      if (isArm ? !caughtUp : feetFollow) vec3.add(end.position, end.position, moved);
    }

    placeHead(pose, joints, now.head);
    for (let side = 0; side < 2; side++) {
      placeHand(pose, joints, side, ends[side], poles[side]);
      bendLimb(pose, joints, LIMBS[2 + side], ends[2 + side].position, poles[2 + side]);
      joints.orient(pose, LIMBS[2 + side].end, ends[2 + side].rotation);
    }
    return pose;
  }

  /**
   * Moves a hand by what its tracker has moved since the solve. False if it is lost or has changed kind; the next
   * solve eases that.
   */
  private catchUpHand(side: number, solvedFrom: TrackingSample, sample: TrackingSample): boolean {
    const earlier = this.earlier.wrists[side];
    const now = this.now.wrists[side];
    if (now.kind === TrackerKind.lost || now.kind !== earlier.kind) return false;
    const { position, rotation } = this.ends[side];
    vec3.subtract(position, vec3.add(position, position, now.position), earlier.position);
    quat.multiply(rotation, quat.divide(turn, now.rotation, earlier.rotation), rotation);
    for (let i = 0; i < FINGER_BONES_PER_HAND && now.hasFingers; i++) {
      const finger = this.pose.rotations[ARMS[side].firstFinger + i];
      quat.divide(turn, sample.hands[side].fingers[i], solvedFrom.hands[side].fingers[i]);
      if (allFinite(turn)) quat.normalize(finger, quat.multiply(finger, turn, finger));
    }
    return true;
  }
}
