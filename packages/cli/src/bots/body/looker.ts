import { DEGREE, clamp, easeAmount, setGaze, vec3, wrapAngle, type Pose, type Vec3 } from '@kinroom/core';
import { headingTo, type Walker } from './walker.ts';

const HEAD = { yaw: 70 * DEGREE, walkingYaw: 50 * DEGREE, pitch: 40 * DEGREE, seconds: 0.11 };
const EYES = { yaw: 30 * DEGREE, pitch: 22 * DEGREE, seconds: 0.03 };
/** The head's share of a look. The eyes do the rest. */
const HEAD_SHARE = 0.85;
/** The body turns once what it looks at has been this far aside for this long. */
const BODY = { yaw: 35 * DEGREE, seconds: 0.35 };
/** A smaller move of what is looked at is not followed, so that a bot can rest while it watches someone. */
const NOTICED = 1.5 * DEGREE;

/** Follows a point with the eyes, then the head, then the body. Angles are from the body's heading; pitch is up. */
export class Looker {
  /** Gives the point, or nothing while it is not known. With none, the bot looks where it is going. */
  target: (() => Vec3 | undefined) | undefined;
  yaw = 0;
  pitch = 0;
  isMoving = false;
  /** The head's angles are eased twice, so that it starts as gently as it stops. */
  private leadYaw = 0;
  private leadPitch = 0;
  /** In the world. */
  private sightYaw = 0;
  private sightPitch = 0;
  private eyeYaw = 0;
  private eyePitch = 0;
  private hasPoint = false;
  private asideFor = 0;

  /** `eyes` is in the world. */
  advance(seconds: number, eyes: Vec3, walker: Walker, mayTurn: boolean): void {
    const point = this.target?.();
    const { heading } = walker;
    const yaw = point ? headingTo(eyes, point) : (walker.course ?? walker.turnTo ?? heading);
    const pitch = point ? Math.atan2(point[1] - eyes[1], vec3.flatDistance(point, eyes)) : 0;
    if (!point || Math.hypot(wrapAngle(yaw - this.sightYaw), pitch - this.sightPitch) > NOTICED) {
      this.sightYaw = yaw;
      this.sightPitch = pitch;
    }
    const aside = wrapAngle(this.sightYaw - heading);
    const wouldTurn = point && mayTurn && !walker.isWalking && Math.abs(aside) > BODY.yaw;
    this.asideFor = wouldTurn ? this.asideFor + seconds : 0;
    if (this.asideFor > BODY.seconds) walker.turnTo = this.sightYaw;

    const most = walker.course === undefined ? HEAD.yaw : HEAD.walkingYaw;
    const headYaw = clamp(HEAD_SHARE * aside, -most, most);
    const headPitch = clamp(HEAD_SHARE * this.sightPitch, -HEAD.pitch, HEAD.pitch);
    const amount = easeAmount(seconds, HEAD.seconds);
    this.yaw += ((this.leadYaw += (headYaw - this.leadYaw) * amount) - this.yaw) * amount;
    this.pitch += ((this.leadPitch += (headPitch - this.leadPitch) * amount) - this.pitch) * amount;
    const glance = easeAmount(seconds, EYES.seconds);
    this.eyeYaw += (clamp(aside - this.yaw, -EYES.yaw, EYES.yaw) - this.eyeYaw) * glance;
    this.eyePitch += (clamp(this.sightPitch - this.pitch, -EYES.pitch, EYES.pitch) - this.eyePitch) * glance;
    this.isMoving =
      this.hasPoint !== !!point || Math.hypot(headYaw - this.yaw, headPitch - this.pitch) > 0.2 * DEGREE;
    this.hasPoint = !!point;
  }

  /** With nothing to look at, the gaze is left for those who watch to make up. */
  aimEyes(pose: Pose): void {
    const weight = Number((pose.tracksGaze = this.hasPoint));
    for (let side = 0; side < 2; side++) setGaze(pose, side, weight * this.eyeYaw, -weight * this.eyePitch);
  }
}
