import {
  DEFAULT_SHAPE,
  FINGER_BONES_PER_HAND,
  allFinite,
  clamp,
  easeAmount,
  quat,
  smoothstep,
  vec3,
  type Shape,
} from '@kinroom/core';
import { RELAXED_CURLS, curlFingers } from '../finger-poses.ts';
import { Placement, TrackerKind, type HandSample, type TrackingSample } from '../sample.ts';
import { BodySpace } from './body-space.ts';
import {
  GESTURE_FINGERS,
  HAND_NAMES,
  checkHandPose,
  writeCurls,
  type FingerPose,
  type HandName,
  type HandPose,
  type MatrixOf,
} from './hand-pose.ts';
import { findWristGoal } from './wrist-goal.ts';

const FINGER_FADE_SECONDS = 0.15;
const CURL_SECONDS = 0.05;
/** The time constant of each of the two stages that smooth a jump of the goal. */
const JUMP_SECONDS = 0.06;
/** A goal that moves or turns faster than this against the body has jumped. */
const JUMP_METRES_A_SECOND = 5;
const JUMP_RADIANS_A_SECOND = 15;

const goal = new Placement();
const jump = new Placement();
const NO_OFFSET = new Placement();
const curls = new Float64Array(5);
const posed = Array.from({ length: FINGER_BONES_PER_HAND }, () => quat.create());

function offsetBy(out: Placement, place: Placement, offset: Placement): Placement {
  vec3.add(out.position, place.position, offset.position);
  quat.multiply(out.rotation, offset.rotation, place.rotation);
  return out;
}

/**
 * Writes hand poses into a sample, for the solver to reach. Each hand has two, which do not overwrite each other: the
 * app's, and that of what the hand holds. The app's place comes first. So do its `fingers`, but not a gesture's own.
 */
export class HandPoser {
  private readonly body = new BodySpace();
  private readonly hands = [new PosedHand(0), new PosedHand(1)];
  private lastTime = NaN;

  /** Without `matrixOf`, the room's space is the world's. */
  constructor(matrixOf?: MatrixOf) {
    if (matrixOf) this.body.matrixOf = matrixOf;
  }

  /** Replaces the hand's pose from this owner, or with none clears it. Throws a `RangeError` for a bad one. */
  set(hand: HandName, pose?: HandPose | null, owner: 'app' | 'holding' = 'app'): void {
    const side = HAND_NAMES.indexOf(hand);
    if (side < 0) throw new RangeError(`${JSON.stringify(hand)} is not "leftHand" or "rightHand"`);
    if (pose) checkHandPose(pose);
    this.hands[side][owner].set(pose ? { ...pose } : undefined);
  }

  /** Call once a frame, when the sample has its time, rig, head and tracked hands. Only a lost wrist is moved. */
  apply(sample: TrackingSample, shape: Shape = DEFAULT_SHAPE): void {
    const seconds = clamp((sample.time - this.lastTime) / 1000, 0, 1) || 0;
    this.lastTime = sample.time;
    this.body.update(sample, shape);
    for (let side = 0; side < 2; side++) this.hands[side].apply(sample.hands[side], this.body, seconds);
  }
}

/** One owner's pose of one hand, and how long it has been held. */
class HeldPose {
  pose: HandPose | undefined;
  seconds = 0;

  get movesHand(): boolean {
    return (this.pose?.target ?? this.pose?.gesture) !== undefined;
  }

  get gestureFingers(): FingerPose | undefined {
    return this.pose?.gesture && GESTURE_FINGERS[this.pose.gesture];
  }

  set(pose: HandPose | undefined): void {
    this.pose = pose;
    this.seconds = 0;
  }

  advance(seconds: number): void {
    this.seconds += seconds;
    if (this.seconds > (this.pose?.seconds ?? Infinity)) this.pose = undefined;
  }
}

class PosedHand {
  readonly app = new HeldPose();
  readonly holding = new HeldPose();
  private readonly side: number;
  /** The pose that placed the wrist in the last frame, and where. */
  private lastPose: HandPose | undefined;
  private readonly lastGoal = new Placement();
  /** What is left of the goal's jumps. The second follows the first, so the hand starts gently and never lags. */
  private readonly offsets = [new Placement(), new Placement()];
  private readonly curls = new Float64Array(5);
  private fingerFade = 0;

  constructor(side: number) {
    this.side = side;
  }

  apply(hand: HandSample, body: BodySpace, seconds: number): void {
    const { app, holding } = this;
    app.advance(seconds);
    holding.advance(seconds);
    // A caller with no trackers leaves the last frame's wrist in the sample.
    if (hand.wrist.kind === TrackerKind.target) hand.wrist.kind = TrackerKind.lost;
    const fingers =
      app.pose?.fingers ?? holding.pose?.fingers ?? holding.gestureFingers ?? app.gestureFingers;
    this.poseFingers(hand, fingers, body, seconds);
    const placing = app.movesHand ? app : holding;
    if (placing.movesHand && !hand.wrist.isUsable) this.placeWrist(hand, placing, body, seconds);
    else this.lastPose = undefined;
  }

  /** The solver eases the hand from and to the walking body. This eases it from one goal to the next. */
  private placeWrist({ wrist }: HandSample, held: HeldPose, body: BodySpace, seconds: number): void {
    const { lastGoal, offsets, lastPose } = this;
    findWristGoal(goal, held.pose!, body, 2 * this.side - 1, held.seconds);
    this.lastPose = allFinite(goal.data) ? held.pose : undefined;
    if (!this.lastPose) return;
    vec3.subtract(jump.position, lastGoal.position, goal.position);
    quat.divide(jump.rotation, lastGoal.rotation, goal.rotation);
    const hasJumped =
      held.pose !== lastPose ||
      vec3.length(jump.position) > JUMP_METRES_A_SECOND * seconds ||
      quat.angle(lastGoal.rotation, goal.rotation) > JUMP_RADIANS_A_SECOND * seconds;
    for (const offset of offsets) {
      if (!lastPose) offset.copy(NO_OFFSET);
      else if (hasJumped) offsetBy(offset, jump, offset);
    }
    const amount = easeAmount(seconds, JUMP_SECONDS);
    offsets[1].blend(offsets[1], offsets[0].blend(offsets[0], NO_OFFSET, amount), amount);
    lastGoal.copy(goal);
    wrist.compose(body.origin, offsetBy(goal, goal, offsets[1])).kind = TrackerKind.target;
  }

  private poseFingers(
    hand: HandSample,
    fingers: FingerPose | undefined,
    body: BodySpace,
    seconds: number,
  ): void {
    if (fingers) {
      writeCurls(curls, fingers, body.size * body.scale);
      const amount = this.fingerFade === 0 ? 1 : easeAmount(seconds, CURL_SECONDS);
      for (let i = 0; i < 5; i++) this.curls[i] += (curls[i] - this.curls[i]) * amount;
    }
    this.fingerFade = clamp(this.fingerFade + (fingers ? seconds : -seconds) / FINGER_FADE_SECONDS, 0, 1);
    hand.hasPosedFingers = this.fingerFade > 0;
    if (!hand.hasPosedFingers) return;
    if (!hand.wrist.hasFingers) curlFingers(hand.fingers, this.side, RELAXED_CURLS);
    curlFingers(posed, this.side, this.curls);
    const weight = smoothstep(0, 1, this.fingerFade);
    for (let i = 0; i < FINGER_BONES_PER_HAND; i++)
      quat.nlerp(hand.fingers[i], allFinite(hand.fingers[i]) ? hand.fingers[i] : posed[i], posed[i], weight);
  }
}
