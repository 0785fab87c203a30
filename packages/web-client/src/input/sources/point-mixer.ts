import {
  ARMS,
  FINGER_BONES_PER_HAND,
  clamp,
  easeAmount,
  quat,
  vec3,
  type Quat,
  type Vec3,
} from '@kinroom/core';
import { HAND_FROM_XR, TrackerKind, type TrackingSample } from '@kinroom/solver-worker';
import type { LiveSource } from './source.ts';
import type { Sources } from './sources.ts';

const HANDS = ['leftHand', 'rightHand'] as const;
/** The gap between the two keeps a doubtful hand from coming and going. */
const TAKE_CONFIDENCE = 0.6;
const KEEP_CONFIDENCE = 0.4;
const LEAN_SECONDS = 0.08;

const facing = quat.create();
const point = vec3.create();

/** Puts the sources' single points into a sample. */
export class PointMixer {
  private readonly lean = vec3.create();
  private readonly hasHand = [false, false];

  /** Forgets the head's point at once. */
  drop(): void {
    this.lean.fill(0);
  }

  /** Call while the sample's head is still the camera's or the headset's own. */
  update(sources: Sources, face: LiveSource | undefined, sample: TrackingSample, seconds: number): void {
    const { lean, hasHand } = this;
    const { head } = sample;
    quat.fromAxisAngle(facing, vec3.Y, quat.heading(head.rotation) + Math.PI);
    for (let side = 0; side < 2; side++) {
      const { wrist, fingers } = sample.hands[side];
      const isFree = wrist.kind === TrackerKind.lost && sample.body[ARMS[side].end].kind === TrackerKind.lost;
      const source = isFree
        ? sources.findHand(HANDS[side], hasHand[side] ? KEEP_CONFIDENCE : TAKE_CONFIDENCE)
        : undefined;
      hasHand[side] = !!source;
      if (!source) continue;
      const { position, rotation = quat.IDENTITY } = source.points![HANDS[side]]!;
      vec3.transform(wrist.position, head.position, facing, position as Vec3);
      quat.divide(
        wrist.rotation,
        quat.multiply(wrist.rotation, facing, rotation as Quat),
        HAND_FROM_XR[side],
      );
      wrist.kind = TrackerKind.poseSource;
      for (let bone = 0; bone < FINGER_BONES_PER_HAND; bone++)
        quat.copy(fingers[bone], source.pose.rotations[ARMS[side].firstFinger + bone]);
    }

    const given = face?.points?.head;
    vec3.scale(point, (given?.position as Vec3) ?? vec3.ZERO, clamp(given?.confidence ?? 0, 0, 1));
    vec3.lerp(lean, lean, point, easeAmount(seconds, LEAN_SECONDS));
    const share = head.kind === TrackerKind.camera ? 1 - sample.sourceWeight : 0;
    vec3.scale(sample.lean, vec3.rotate(point, facing, lean), share);
    vec3.add(head.position, head.position, sample.lean);
  }
}
