import {
  ARMS,
  DEGREE,
  Joint,
  clamp,
  easeAmount,
  quat,
  smoothstep,
  vec3,
  wrapAngle,
  Joints,
  Pose,
} from '@kinroom/core';
import { TrackerKind } from '../sample.ts';
import type { BodyInput } from '../body-input.ts';
import { BodyEstimate } from './body-estimate.ts';
import { elbowPole } from '../ik/elbow.ts';
import { hangingWrist } from '../ik/arm-range.ts';
import { placeHead } from '../ik/reach.ts';

/** Radians that the head can turn before the body must follow. */
const FREE_LOOK = 55 * DEGREE;

/** From the hips to the neck: each bone's share of the trunk's lean, and of the head's turn from the body. */
const LEAN_SHARES = [0.55, 0.8, 0.95, 1, 0.6];
const LOOK_SHARES = [0, 0.03, 0.07, 0.12, 0.55];

const body = quat.create();
const look = quat.create();
const rotation = quat.create();
const target = vec3.create();
const direction = vec3.create();

/** A trunk and elbows from rules alone. It leaves the legs to the stepper. */
export class AnalyticPrior {
  readonly estimate = new BodyEstimate();
  private readonly pose = new Pose();
  private readonly joints = new Joints();
  private heading: number | undefined;
  private readonly lastHead = vec3.create();
  private readonly velocity = vec3.create();

  reset(): void {
    this.heading = undefined;
  }

  update(input: BodyInput, seconds: number, seated: boolean): BodyEstimate {
    const { pose, joints, estimate } = this;
    const heading = this.turnBody(input, seconds);
    const { head, shape } = input;
    const standing = shape.rest[Joint.head][1];
    const crouch = seated ? 0 : clamp(1 - head.position[1] / standing, 0, 1);
    const lean = 42 * DEGREE * smoothstep(0.02, 0.45, crouch) + 38 * DEGREE * smoothstep(0.45, 0.75, crouch);

    pose.shape = shape;
    quat.divide(look, head.rotation, quat.fromYawPitchRoll(body, heading, 0, 0));
    for (let bone = 0; bone < Joint.head; bone++) {
      quat.fromYawPitchRoll(body, heading, lean * LEAN_SHARES[bone], 0);
      quat.slerp(rotation, quat.IDENTITY, look, LOOK_SHARES[bone]);
      joints.orient(pose, bone, quat.multiply(estimate.rotations[bone], rotation, body));
    }
    placeHead(pose, joints, head);
    for (let side = 0; side < 2; side++) this.poseArm(input, side);
    return estimate;
  }

  /**
   * The body's heading in radians. It turns toward the hands and, when walking, toward the gaze, but not for a
   * glance.
   */
  private turnBody({ head, wrists }: BodyInput, seconds: number): number {
    const gaze = quat.heading(head.rotation);
    if (this.heading === undefined) {
      this.heading = gaze;
      vec3.copy(this.lastHead, head.position);
      this.velocity.fill(0);
    }
    if (seconds > 0) {
      vec3.scale(direction, vec3.subtract(direction, head.position, this.lastHead), 1 / seconds);
      vec3.lerp(this.velocity, this.velocity, direction, easeAmount(seconds, 0.3));
      vec3.copy(this.lastHead, head.position);
    }
    const walking = smoothstep(0.25, 0.8, vec3.flatDistance(this.velocity, vec3.ZERO));
    let { heading } = this;
    heading += wrapAngle(gaze - heading) * easeAmount(seconds * (0.03 + walking), 0.25);

    if (wrists[0].kind !== TrackerKind.lost && wrists[1].kind !== TrackerKind.lost) {
      // The line from the right hand to the left runs across the body, unless the hands cross or meet.
      vec3.subtract(direction, wrists[0].position, wrists[1].position);
      const byHands = Math.atan2(-direction[2], direction[0]);
      const apart = smoothstep(0.15, 0.4, vec3.flatDistance(direction, vec3.ZERO));
      const trust = apart * smoothstep(100 * DEGREE, 60 * DEGREE, Math.abs(wrapAngle(byHands - gaze)));
      heading += wrapAngle(byHands - heading) * easeAmount(seconds * trust, 0.5);
    }
    this.heading = gaze + clamp(wrapAngle(heading - gaze), -FREE_LOOK, FREE_LOOK);
    return this.heading;
  }

  private poseArm(input: BodyInput, side: number): void {
    const { pose, joints, estimate } = this;
    const pole = estimate.poles[side];
    const { sign, shoulder, upper } = ARMS[side];
    const wrist = input.wrists[side];
    const chest = joints.rotations[Joint.upperChest];
    hangingWrist(target, pose, joints, side);
    vec3.subtract(estimate.wrists[side], target, input.head.position);
    if (wrist.kind !== TrackerKind.lost) vec3.copy(target, wrist.position);

    // Work as if on the left, in the chest's axes.
    vec3.normalize(direction, vec3.untransform(direction, joints.positions[upper], chest, target));
    direction[0] *= sign;
    const raised = smoothstep(-0.1, 0.9, direction[1]) * 22 * DEGREE;
    const across = smoothstep(0.2, -0.8, direction[0]) * 15 * DEGREE;
    quat.multiply(
      estimate.rotations[shoulder],
      chest,
      quat.fromYawPitchRoll(rotation, -sign * across, 0, sign * raised),
    );

    elbowPole(pole, side, joints, target, wrist.kind === TrackerKind.lost ? undefined : wrist.rotation);
  }
}
