import {
  ARMS,
  BODY_BONE_COUNT,
  FINGER_BONES_PER_HAND,
  Joint,
  Joints,
  LEGS,
  LIMBS,
  Motion,
  Pose,
  Shape,
  clamp,
  lerp,
  quat,
  smoothstep,
  swingLimb,
  vec3,
} from '@kinroom/core';
import { FootGround } from '../foot-ground.ts';
import { Placement, TrackerKind, type TrackingSample } from '../sample.ts';
import { EMOTE_RATE, type PackedEmote } from './packed-emote.ts';
import { legHeight } from './blend-bodies.ts';
import { copyFace } from './source-face.ts';
import { TravelWarp } from './travel-warp.ts';

const FADE_SECONDS = 0.25;

const joints = new Joints();
const feet = [new Placement(), new Placement()];
const floorSpace = new Placement();
const place = vec3.create();
const turn = quat.create();

const faded = (fade: number, isOn: boolean, seconds: number): number =>
  clamp(fade + (isOn ? seconds : -seconds) / FADE_SECONDS, 0, 1);

/** Plays a motion on a person's own body, from where they stand and the way they face, fading in and out. */
export class EmoteLayer {
  /** The emote's share in the last pose, from 0 to 1. */
  weight = 0;
  /** It starts at the origin, facing +Z. */
  private readonly motion = new Motion();
  private readonly loop: boolean;
  private readonly upperBody: boolean;
  private readonly warp: TravelWarp | undefined;
  private readonly ground = new FootGround();
  private readonly frame = new Pose();
  /** The mean velocity of the motion's hips, if it is played on the spot. */
  private readonly drift = vec3.create();
  /** By side, from 0 to 1: how far the arm, and the fingers, are left to a hand pose. */
  private readonly posedArms = new Float64Array(2);
  private readonly posedFingers = new Float64Array(2);
  private facing: number;
  private elapsed = 0;
  private fade = 0;
  private stopping = false;

  constructor({ frames, shape, loop = false, upperBody = false, followTravel }: PackedEmote, from: Pose) {
    const { frame, motion } = this;
    this.loop = loop;
    this.upperBody = upperBody;
    this.facing = quat.heading(from.rotations[Joint.hips]);
    frame.shape = new Shape(shape);
    frame.data.set(frames[0]);
    quat.fromAxisAngle(turn, vec3.Y, -quat.heading(frame.rotations[Joint.hips]));
    vec3.rotate(place, turn, vec3.set(place, -frame.hips[0], 0, -frame.hips[2]));
    frames.forEach((data, tick) => {
      frame.data.set(data);
      motion.push(tick / EMOTE_RATE, frame.transform(place, turn));
    });
    if (!followTravel || upperBody) return;
    vec3.scale(this.drift, frame.hips, 1 / (motion.seconds || 1))[1] = 0;
    this.warp = new TravelWarp(this.drift, loop);
  }

  get isOver(): boolean {
    return this.stopping && this.fade === 0;
  }

  stop(): void {
    this.stopping = true;
  }

  /** Blends the emote over `pose`, which was solved from `sample`. `floor` is the floor's height in the pose's space. */
  apply(pose: Pose, sample: TrackingSample, seconds: number, floor: number): void {
    const { motion, frame, warp } = this;
    const size = legHeight(pose.shape) / (legHeight(frame.shape) || 1);
    // What the person has at the start is theirs at once.
    const sinceLast = this.fade === 0 ? 1 : seconds;
    if (warp) this.facing = quat.heading(joints.update(pose, 0, Joint.neck).rotations[Joint.upperChest]);
    warp?.update(sample, this.facing, size, seconds);
    this.elapsed += seconds * (warp?.rate ?? 1);
    if (this.loop) this.elapsed -= Math.floor(this.elapsed / motion.seconds) * motion.seconds || 0;
    else if (this.elapsed > Math.max(motion.seconds, FADE_SECONDS)) this.stop();
    this.fade = faded(this.fade, !this.stopping, seconds);
    this.weight = smoothstep(0, 1, this.fade);

    const { shape } = motion.sample(this.elapsed, frame);
    frame.shape = pose.shape;
    if (this.upperBody) this.keepLowerBody(pose);
    else {
      vec3.addScaled(frame.hips, frame.hips, this.drift, -Math.min(this.elapsed, motion.seconds));
      vec3.scale(frame.hips, frame.hips, size);
      warp?.apply(frame);
      vec3.set(place, pose.hips[0], 0, pose.hips[2]);
      frame.transform(place, quat.fromAxisAngle(turn, vec3.Y, this.facing));
      this.standOnGround(sample, floor, sinceLast);
    }
    for (let side = 0; side < 2; side++) this.keepPosedHand(pose, sample, side, sinceLast);
    frame.cuts = pose.cuts;
    if (frame.faceSet === 'none') copyFace(frame, pose);
    frame.speaking = pose.speaking;
    pose.blend(pose, frame, this.weight);
    frame.shape = shape;
  }

  /** The spine takes over the lean of the motion's hips, and the head's turn is added to where the person looks. */
  private keepLowerBody(pose: Pose): void {
    const { hips, rotations } = this.frame;
    quat.fromAxisAngle(turn, vec3.Y, -quat.heading(rotations[Joint.hips]));
    quat.multiply(turn, turn, rotations[Joint.hips]);
    quat.multiply(rotations[Joint.spine], turn, rotations[Joint.spine]);
    for (let bone = Joint.neck; bone <= Joint.head; bone++)
      quat.multiply(rotations[bone], pose.rotations[bone], rotations[bone]);
    vec3.copy(hips, pose.hips);
    quat.copy(rotations[Joint.hips], pose.rotations[Joint.hips]);
    for (let bone = LEGS[0].upper; bone <= LEGS[1].toes; bone++)
      quat.copy(rotations[bone], pose.rotations[bone]);
  }

  /** Slope warping: the hips go with the lower foot, so that both legs reach the ground. */
  private standOnGround(sample: TrackingSample, floor: number, seconds: number): void {
    const { frame, ground } = this;
    floorSpace.position[1] = floor;
    ground.update(sample, floorSpace, seconds);
    const { positions, rotations } = joints.update(frame, 0, BODY_BONE_COUNT);
    let lowest = Infinity;
    for (let side = 0; side < 2; side++) {
      const { end } = LEGS[side];
      vec3.copy(feet[side].position, positions[end]);
      quat.copy(feet[side].rotation, rotations[end]);
      ground.place(feet[side], side, frame.shape);
      lowest = Math.min(lowest, feet[side].position[1] - positions[end][1]);
    }
    for (let side = 0; side < 2; side++) {
      const limb = LIMBS[2 + side];
      const foot = feet[side];
      foot.position[1] -= lowest;
      if (vec3.distance(foot.position, positions[limb.end]) < 1e-6) continue;
      swingLimb(joints, limb, foot.position);
      joints.orient(frame, limb.upper, rotations[limb.upper]);
      joints.orient(frame, limb.lower, rotations[limb.lower]);
      joints.orient(frame, limb.end, foot.rotation);
    }
    frame.hips[1] += floor + lowest;
  }

  /** An arm that the app has placed, as to carry something, stays as it is against the chest. So do posed fingers. */
  private keepPosedHand(pose: Pose, { hands }: TrackingSample, side: number, seconds: number): void {
    const { frame, posedArms, posedFingers } = this;
    const { shoulder, end, firstFinger } = ARMS[side];
    posedArms[side] = faded(posedArms[side], hands[side].wrist.kind === TrackerKind.target, seconds);
    posedFingers[side] = faded(posedFingers[side], hands[side].hasPosedFingers, seconds);
    const arm = smoothstep(0, 1, posedArms[side]);
    frame.stretch[side] = lerp(frame.stretch[side], pose.stretch[side], arm);
    this.keepBones(pose, shoulder, end + 1, arm);
    this.keepBones(pose, firstFinger, firstFinger + FINGER_BONES_PER_HAND, posedFingers[side]);
  }

  private keepBones(pose: Pose, first: number, end: number, amount: number): void {
    const { rotations } = this.frame;
    for (let bone = first; bone < end && amount > 0; bone++)
      quat.nlerp(rotations[bone], rotations[bone], pose.rotations[bone], amount);
  }
}
