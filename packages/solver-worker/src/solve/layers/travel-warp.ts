import {
  DEGREE,
  Joint,
  Joints,
  clamp,
  easeAmount,
  quat,
  vec3,
  wrapAngle,
  type Pose,
  type Vec3,
} from '@kinroom/core';
import { isTeleport } from '../teleport.ts';
import type { TrackingSample } from '../sample.ts';

/** Anything slower is standing, and has no way of travel. */
const TRAVEL_METRES_A_SECOND = 0.2;
const EASE_SECONDS = 0.12;
const MOST_WARP = 100 * DEGREE;
/** A loop runs backward once the travel is `MOST_WARP` from its own way, and until it is within this. */
const FORWARD_AGAIN = 92 * DEGREE;
const SLOWEST = 0.4;
const FASTEST = 2.5;
/** From the spine to the head: how much of the legs' turn is undone by there. */
const UNDONE = [0.22, 0.48, 0.72, 0.87, 1];

const joints = new Joints();
const step = vec3.create();
const turn = quat.create();

/** Orientation warping: turns a clip's hips and legs to the way of travel, while its head goes on facing ahead. */
export class TravelWarp {
  /** The clip's seconds in one second, which keeps its feet from sliding. Below 0 it runs backward. */
  rate = 1;
  private readonly clipVelocity: Vec3;
  private readonly loops: boolean;
  /** On the ground, in the person's own metres. */
  private readonly velocity = vec3.create();
  private readonly lastPlace = vec3.create(NaN, NaN, NaN);
  private isBackward = false;
  private angle = 0;

  /** `clipVelocity` is that of the clip's hips as it faces +Z. Only a loop changes its rate. */
  constructor(clipVelocity: Vec3, loops: boolean) {
    this.clipVelocity = clipVelocity;
    this.loops = loops;
  }

  /** `facing` is the person's heading in the player rig's space, and `size` theirs against the clip's. */
  update(sample: TrackingSample, facing: number, size: number, seconds: number): void {
    const { clipVelocity } = this;
    const amount = easeAmount(seconds, EASE_SECONDS);
    const travel = this.measure(sample, seconds, amount);
    const speed = Math.hypot(travel[0], travel[2]);
    const clipSpeed = vec3.length(clipVelocity);
    const clipTravels = clipSpeed > TRAVEL_METRES_A_SECOND;
    let angle = 0;
    let rate = 1;
    if (speed > TRAVEL_METRES_A_SECOND) {
      const clipWay = clipTravels ? Math.atan2(clipVelocity[0], clipVelocity[2]) : 0;
      angle = wrapAngle(Math.atan2(travel[0], travel[2]) - facing - clipWay);
      this.isBackward = this.loops && Math.abs(angle) > (this.isBackward ? FORWARD_AGAIN : MOST_WARP);
      if (this.loops && clipTravels) rate = clamp(speed / (clipSpeed * size), SLOWEST, FASTEST);
      if (this.isBackward) rate = -rate;
      if (Math.abs(angle) > MOST_WARP || this.isBackward) angle = wrapAngle(angle + Math.PI);
    } else this.isBackward = false;
    this.angle += (angle - this.angle) * amount;
    this.rate += (rate - this.rate) * amount;
  }

  /** `frame` stands at the origin. */
  apply(frame: Pose): void {
    frame.transform(vec3.ZERO, quat.fromAxisAngle(turn, vec3.Y, this.angle));
    const { rotations } = joints.update(frame, 0, Joint.head + 1);
    for (let i = 0; i < UNDONE.length; i++) {
      quat.fromAxisAngle(turn, vec3.Y, -this.angle * UNDONE[i]);
      joints.orient(frame, Joint.spine + i, quat.multiply(turn, turn, rotations[Joint.spine + i]));
    }
  }

  /** The head's velocity over the ground, in the player rig's space. */
  private measure(sample: TrackingSample, seconds: number, amount: number): Vec3 {
    const { velocity, lastPlace } = this;
    const { head, scaleOnGround, riding } = sample;
    const { position, rotation } = sample.rigOnGround;
    vec3.transform(step, position, rotation, vec3.scale(step, head.position, scaleOnGround));
    vec3.subtract(lastPlace, step, lastPlace);
    const metres = vec3.length(lastPlace) / scaleOnGround;
    if (seconds > 0 && Number.isFinite(metres) && !isTeleport(metres, seconds)) {
      vec3.scale(lastPlace, lastPlace, riding ? 0 : 1 / (scaleOnGround * seconds));
      vec3.lerp(velocity, velocity, lastPlace, amount);
    }
    vec3.copy(lastPlace, step);
    return vec3.unrotate(step, rotation, velocity);
  }
}
