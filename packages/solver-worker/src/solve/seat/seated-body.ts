import {
  ARMS,
  BODY_BONE_COUNT,
  Joint,
  Joints,
  LIMBS,
  Pose,
  allFinite,
  clamp,
  quat,
  smoothstep,
  vec3,
} from '@kinroom/core';
import { poleOf } from '../ik/limb-ik.ts';
import { keepInReach } from '../ik/arm-range.ts';
import { placeHand } from '../ik/reach.ts';
import { Placement, TrackerKind, type TrackingSample } from '../sample.ts';
import { handOnThigh, seatLegs, seatTrunk, seatedFoot } from './posture.ts';
import { FARTHEST_STEP, SIT_SECONDS, STAND_SECONDS, SeatSample } from './seat-sample.ts';
import { Transition } from './transition.ts';

/** A lost hand comes to rest on the thigh in this long, and a found one leaves it in the second. */
const REST_SECONDS = 1;
const LIFT_SECONDS = 0.25;
/** A seat that goes from the sample before this share of standing up has been left by a teleport. */
const NEARLY_UP = 0.6;

const ORIGIN = new Placement();
const inverse = new Placement();
const head = new Placement();
const wrist = new Placement();
const rest = new Placement();
const pole = vec3.create();
const restPole = vec3.create();
const shift = vec3.create();
const turn = quat.create();

function intoSpace(pose: Pose, space: Placement): Pose {
  inverse.relative(space, ORIGIN);
  return pose.transform(inverse.position, inverse.rotation);
}

/**
 * The last step of a solve: puts the body on the seat that the sample gives. It keeps the head and hands, and replaces
 * trunk and legs. The steps before it go on solving the person as they really stand or sit, so calibration is unharmed.
 */
export class SeatedBody {
  private readonly views = new WeakMap<TrackingSample, SeatSample>();
  private readonly transition = new Transition();
  private readonly given = new Joints();
  private readonly joints = new Joints();
  /** The last result: in the seat's space while there is a seat, and else in the player rig's. */
  private readonly last = new Pose();
  private hasLast = false;
  /** The seat in the player rig's space, as it last was. */
  private readonly placement = new Placement();
  /** By side, from 0 to 1. */
  private readonly resting = new Float64Array(2);
  private sitting = 0;
  private progress = 1;
  private seatedAtStart = 0;
  /** The player rig's jumps to and from a seat are no teleports of the body, so the count of those is kept here. */
  private cuts = 0;
  private givenCuts = 0;

  /** Call before the solve. The rig's way to and from a seat is no walk, and its floor is not the ground. */
  prepare(sample: TrackingSample): void {
    const { placement, sitting } = this.seatOf(sample);
    sample.seatSurface.set(sitting > 0 ? placement.data : null);
    if (sitting === 0) return;
    sample.riding = true;
    sample.groundHeights.fill(NaN);
  }

  /** `pose` and `floor` are in the player rig's space. `animated` is the share of an emote or clip in the pose. */
  apply(pose: Pose, sample: TrackingSample, seconds: number, floor = 0, animated = 0): void {
    const { placement, last } = this;
    const seat = this.seatOf(sample);
    const sitting = allFinite(sample.seat) ? seat.sitting : 0;
    const wasActive = this.isActive;
    if (!this.hasLast) {
      last.copy(pose);
      if (sitting > 0) intoSpace(last, seat.placement).transform(seat.before.position, seat.before.rotation);
      this.cuts = this.givenCuts = pose.cuts;
    }
    if (sitting > 0 && sitting !== this.sitting) this.startSitting(pose, sample, seat, floor);
    else if (sitting < 0 && this.sitting > 0) this.start(last, last.seated);
    else if (sitting === 0 && (this.sitting > 0 || (this.sitting < 0 && this.progress < NEARLY_UP)))
      this.cut();
    this.sitting = sitting;
    if (sitting !== 0) placement.copy(seat.placement);
    this.progress = Math.min(1, this.progress + seconds / (sitting > 0 ? SIT_SECONDS : STAND_SECONDS));

    if (!wasActive && !this.isActive) this.cuts += pose.cuts - this.givenCuts;
    this.givenCuts = pose.cuts;
    const { isActive } = this;
    if (isActive) {
      intoSpace(pose, placement);
      if (sitting > 0) this.sit(pose, sample, seat, seconds, Math.max(animated, sample.sourceWeight));
      else this.rise(pose, seat, floor);
    }
    pose.cuts = this.cuts;
    last.copy(pose);
    this.hasLast = true;
    if (isActive) pose.transform(placement.position, placement.rotation);
    if (isActive && !this.isActive) last.copy(pose);
  }

  private get isActive(): boolean {
    return this.sitting > 0 || this.progress < 1;
  }

  private seatOf(sample: TrackingSample): SeatSample {
    if (!this.views.has(sample)) this.views.set(sample, new SeatSample(sample));
    return this.views.get(sample)!;
  }

  private start(from: Pose, seated: number): void {
    this.transition.start(from);
    this.seatedAtStart = seated;
    this.progress = 0;
  }

  /** Ends the seat at once, as a teleport. */
  private cut(): void {
    this.progress = 1;
    this.cuts++;
  }

  private startSitting(pose: Pose, sample: TrackingSample, seat: SeatSample, floor: number): void {
    const { last, placement } = this;
    if (this.isActive) last.transform(placement.position, placement.rotation);
    intoSpace(last, seat.before);
    const gap = vec3.set(
      shift,
      last.hips[0],
      last.hips[1] + seat.height - pose.shape.rest[0][1],
      last.hips[2],
    );
    if (vec3.length(gap) > FARTHEST_STEP * pose.shape.eyeHeight) {
      // From afar, they appear standing in front of the seat.
      last.copy(pose).hips[0] = last.hips[2] = 0;
      vec3.set(shift, 0, -seat.height - floor, seatedFoot(rest, pose.shape, 0, seat).position[2]);
      last.transform(shift, quat.fromAxisAngle(turn, vec3.Y, -quat.heading(pose.rotations[Joint.hips])));
      this.cuts++;
    }
    if (!this.isActive)
      for (let side = 0; side < 2; side++) this.resting[side] = Number(!sample.hands[side].wrist.isUsable);
    this.start(last, last.seated);
  }

  private sit(pose: Pose, sample: TrackingSample, seat: SeatSample, seconds: number, animated: number): void {
    const { given, joints, progress, resting } = this;
    given.update(pose, 0, BODY_BONE_COUNT);
    vec3.copy(head.position, given.positions[Joint.head]);
    quat.copy(head.rotation, given.rotations[Joint.head]);
    seatTrunk(pose, joints, head, seat.back);
    seatLegs(pose, joints, seat);
    for (let side = 0; side < 2; side++) {
      const change = sample.hands[side].wrist.isUsable ? -seconds / LIFT_SECONDS : seconds / REST_SECONDS;
      resting[side] = clamp(resting[side] + change, 0, 1);
      const stretches = sample.hands[side].wrist.kind !== TrackerKind.target;
      this.placeArm(pose, side, smoothstep(0, 1, resting[side]) * (1 - animated), animated, stretches);
    }
    pose.seated = this.seatedAtStart + (1 - this.seatedAtStart) * smoothstep(0, 1, progress);
    if (progress < 1) this.transition.apply(pose, progress, true, -seat.height);
  }

  private placeArm(pose: Pose, side: number, resting: number, animated: number, stretches: boolean): void {
    const { given, joints } = this;
    const { end } = ARMS[side];
    // A tracked hand stays where it is. An animated one goes with the chest, which may be far from where it was.
    quat.divide(turn, joints.rotations[Joint.upperChest], given.rotations[Joint.upperChest]);
    vec3.subtract(shift, given.positions[end], given.positions[Joint.upperChest]);
    vec3.transform(shift, joints.positions[Joint.upperChest], turn, shift);
    vec3.lerp(wrist.position, given.positions[end], shift, animated);
    quat.multiply(wrist.rotation, turn, given.rotations[end]);
    quat.slerp(wrist.rotation, given.rotations[end], wrist.rotation, animated);
    vec3.rotate(pole, turn, poleOf(pole, given, LIMBS[side]));
    if (resting > 0) {
      handOnThigh(rest, restPole, pose, joints, side);
      wrist.blend(wrist, rest, resting);
      vec3.normalize(pole, vec3.lerp(pole, pole, restPole, resting));
    }
    keepInReach(wrist.position, pose, joints, side, stretches);
    placeHand(pose, joints, side, wrist, pole);
  }

  private rise(pose: Pose, seat: SeatSample, floor: number): void {
    const { progress, placement } = this;
    if (vec3.flatDistance(pose.hips, vec3.ZERO) > 1.5 * FARTHEST_STEP * pose.shape.eyeHeight) {
      return this.cut();
    }
    // Outside a headset the rig is still on its way up, and the standing body with it.
    pose.hips[1] += (placement.position[1] - seat.height - floor) * smoothstep(1, 0.9, progress);
    pose.seated = this.seatedAtStart * smoothstep(1, 0, progress);
    this.transition.apply(pose, progress, false, -seat.height);
  }
}
