import {
  ARMS,
  BONE_COUNT,
  DEFAULT_SHAPE,
  Pose,
  lowerArms,
  quat,
  vec3,
  type Quat,
  type Vec3,
} from '@kinroom/core';
import type { Transform } from './vmc-packet.ts';
import { restRotations, sentParent, shapeOf } from './vmc-rest.ts';

/** A new shape costs everyone a keyframe, so it follows only a change of this many metres, and not often. */
const SHAPE_STEP = 0.01;
const SHAPE_INTERVAL_MS = 1000;
/** Metres. A shape with a longer offset is no person's. */
const LONGEST_OFFSET = 5;

const AT_EASE = lowerArms(new Pose());

/** One VMC sender's bones, as a pose. */
export class VmcBody {
  readonly bones: (Transform | undefined)[] = [];
  root: Transform = { position: vec3.ZERO, rotation: quat.IDENTITY };
  private rests: Quat[] = [];
  private shape = DEFAULT_SHAPE;
  /** The offsets that `rests` and `shape` were made from. */
  private fitted: (Vec3 | undefined)[] = [];
  private fittedAt = -Infinity;

  /** Whether the bones have lengths. SlimeVR's have none until it is given a model, and its hips are then misplaced. */
  get hasLengths(): boolean {
    return this.shape !== DEFAULT_SHAPE;
  }

  write(pose: Pose, now: number): void {
    const { bones, root } = this;
    this.refit(now);
    pose.shape = this.shape;
    for (let bone = 0; bone < BONE_COUNT; bone++) {
      const rotation = quat.copy(pose.rotations[bone], quat.IDENTITY);
      const sent = bones[bone];
      if (!sent) continue;
      quat.multiply(rotation, this.rests[sentParent(bones, bone)] ?? quat.IDENTITY, sent.rotation);
      quat.divide(rotation, rotation, this.rests[bone]);
    }
    for (const { upper, lower } of ARMS) {
      if (bones[upper]) continue;
      for (const bone of [upper, lower]) quat.copy(pose.rotations[bone], AT_EASE.rotations[bone]);
    }
    const hips = bones[0]?.position;
    vec3.copy(pose.hips, hips && vec3.length(hips) > 0 ? hips : this.shape.offsets[0]);
    pose.transform(root.position, root.rotation);
  }

  private refit(now: number): void {
    const { bones, fitted } = this;
    const hasNewBone = bones.some((_, bone) => !fitted[bone]);
    const hasMoved = (sent: Transform | undefined, bone: number): boolean =>
      bone > 0 && vec3.distance(sent!.position, fitted[bone]!) > SHAPE_STEP;
    if (!hasNewBone && (now - this.fittedAt < SHAPE_INTERVAL_MS || !bones.some(hasMoved))) return;
    this.fitted = bones.map((sent) => sent?.position);
    this.fittedAt = now;
    this.rests = restRotations(bones);
    const shape = shapeOf(bones, this.rests);
    this.shape = shape.lengths.every((length) => length < LONGEST_OFFSET) ? shape : DEFAULT_SHAPE;
  }
}
