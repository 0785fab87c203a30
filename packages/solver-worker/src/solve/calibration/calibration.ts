import { ARMS, DEFAULT_SHAPE, HEIGHT_PER_EYE_HEIGHT, Joint, Shape, clamp, vec3 } from '@kinroom/core';
import { TrackerKind, type TrackingSample } from '../sample.ts';
import type { BodyInput } from '../body-input.ts';
import { BodyMeasure } from './body-measure.ts';
import { HandMeasure } from './hand-measure.ts';
import { HeightEstimate } from './height-estimate.ts';
import { ReachEstimate } from './reach-estimate.ts';
import { SeatedGuess } from './seated-guess.ts';
import {
  CALIBRATION_VERSION,
  checkedSettings,
  type BodySettings,
  type SavedCalibration,
} from './settings.ts';

const { rest: STANDARD, eyeHeight: STANDARD_EYES } = DEFAULT_SHAPE;
const STANDARD_ARM = STANDARD[Joint.leftHand][0] - STANDARD[Joint.leftUpperArm][0];
const STANDARD_WRIST = STANDARD[Joint.leftHand][0];
const STANDARD_TIP = STANDARD[Joint.leftMiddleTip][0];

/** Seated eye height as a share of standing eye height, and the most that it can be in metres. */
const SEATED_SHARE = 0.755;
const HIGHEST_SEATED_EYES = 1.42;
/** Someone whose arms or hands are this many times too large for their eye height is taken to be seated. */
const TOO_LONG_TO_STAND = 1.2;
/** Log odds that the guess must pass, either way, to change the posture. */
const FIRM_GUESS = 0.3;
/** Bare hands add these log odds for each unit by which their scale over the eyes' passes this, halfway to a seat's. */
const HAND_LOG_ODDS = 20;
const DOUBTFUL_HANDS = 1.14;
/** Scales against the default body. */
const SMALLEST_ADULT_HAND = 0.82;
const LARGEST_GUESS = 1.2;
/** The guess counts only until they have gone this far. */
const WALKED_METRES = 0.6;
/** Eyes this many times as high as their estimate may be on the way up from a seat. */
const RISING = 1.02;
/** A full reach over the arm's length. It is above 1 because the shoulder comes forward too. */
const REACH_PER_ARM = 1.03;

/** The body's scale follows its estimate in steps this large and this often, which are too small to be seen. */
const STEP = 0.012;
const STEP_SECONDS = 0.1;
/** A gap of several steps closes this many times as fast, or someone who has stood up would hover for seconds. */
const CATCH_UP = 4;

/** Sizes the body from what the app has said and from how the person moves. */
export class Calibration {
  shape = DEFAULT_SHAPE;
  seated = false;
  private current: BodySettings = {};
  private readonly height = new HeightEstimate();
  private readonly reaches = [new ReachEstimate(), new ReachEstimate()];
  private readonly guess = new SeatedGuess();
  /** The eye height that the guess is about. */
  private guessedAt = 0;
  /** Where the eyes were first seen. */
  private readonly start = vec3.create();
  private hasWalked = false;
  private looksSeated = false;
  private isFarOff = false;
  private hands = [new HandMeasure(), new HandMeasure()];
  private readonly body = new BodyMeasure();
  /** Scales against the default body: of the whole person, and of the arms on top of that. */
  private size = 1;
  private armRatio = 1;
  private sinceStep = 0;
  private snapsToEstimate = true;
  private headKind: TrackerKind = TrackerKind.lost;

  get settings(): Readonly<BodySettings> {
    return this.current;
  }

  /** Replaces the settings. They take effect in the next solve. */
  configure(settings: BodySettings | SavedCalibration): void {
    this.current = checkedSettings(settings);
    this.seated = this.current.seated ?? false;
    this.snapsToEstimate = true;
  }

  /** Forgets all that was estimated. */
  restart(): void {
    this.height.clear();
    for (const { histogram } of this.reaches) histogram.clear();
    this.hands = [new HandMeasure(), new HandMeasure()];
    this.guess.clear();
    this.guessedAt = 0;
    this.hasWalked = this.looksSeated = false;
    this.body.clear();
    this.snapsToEstimate = true;
  }

  /** The settings that give the present body at once. */
  save(): SavedCalibration {
    const { floorOffset, seated } = this.current;
    const armSpan = 2 * this.size * (STANDARD_TIP + (this.armRatio - 1) * STANDARD_ARM);
    const height = this.size * STANDARD_EYES * HEIGHT_PER_EYE_HEIGHT;
    return { version: CALIBRATION_VERSION, height, armSpan, floorOffset, seated };
  }

  /** The settings for someone who holds a T-pose now. Throws if they do not. */
  measureTPose({ eyes, wrists }: BodyInput): BodySettings {
    if (eyes.kind === TrackerKind.lost || wrists.some((wrist) => wrist.kind === TrackerKind.lost)) {
      throw new Error('a T-pose needs the head and both hands to be tracked');
    }
    const wristSpan = vec3.distance(wrists[0].position, wrists[1].position);
    const isLevel = wrists.every(({ position }) => Math.abs(eyes.position[1] - 0.2 - position[1]) < 0.25);
    if (!isLevel || wristSpan < 0.6 * eyes.position[1])
      throw new Error('for a T-pose, hold both arms straight out to the sides');
    const size = this.current.seated ? wristSpan / 2 / STANDARD_WRIST : eyes.position[1] / STANDARD_EYES;
    const armSpan = wristSpan + 2 * size * (STANDARD_TIP - STANDARD_WRIST);
    return checkedSettings({
      ...this.current,
      height: size * STANDARD_EYES * HEIGHT_PER_EYE_HEIGHT,
      armSpan,
    });
  }

  /** Notes the distance from a shoulder to its tracked wrist. */
  observeReach(side: number, metres: number, { wrists, eyes }: BodyInput, seconds: number): void {
    if (this.headKind === TrackerKind.device)
      this.reaches[side].observe(metres, wrists[side].position, eyes.position, seconds);
  }

  private observePosture(input: BodyInput, seconds: number): void {
    const { position } = input.eyes;
    const { current } = this.height;
    if (this.snapsToEstimate) vec3.copy(this.start, position);
    this.hasWalked ||= vec3.flatDistance(position, this.start) > WALKED_METRES;
    // A child who crouches would look seated.
    if (current > HIGHEST_SEATED_EYES || current < 0.88 * this.guessedAt) return;
    for (let side = 0; side < 2; side++)
      if (!this.reaches[side].isPutDown) this.guess.observe(input, side, current, seconds);
  }

  observe(input: BodyInput, sample: TrackingSample, seconds: number): void {
    const { kind } = input.eyes;
    if (kind === TrackerKind.lost) return;
    if (kind !== this.headKind) this.restart();
    this.headKind = kind;
    if (kind !== TrackerKind.camera) {
      this.height.observe(input.eyes, seconds);
      this.observePosture(input, seconds);
    }

    let changed = this.body.observe(input, seconds);
    for (let side = 0; side < 2; side++) {
      const isBare = input.wrists[side].kind === TrackerKind.hand;
      if (isBare && this.hands[side].observe(sample.hands[side].offsets, seconds)) changed = true;
    }
    this.sinceStep += this.isFarOff ? CATCH_UP * seconds : seconds;
    if (this.snapsToEstimate || this.sinceStep > STEP_SECONDS - 1e-6) {
      changed = this.step() || changed;
      this.sinceStep = this.snapsToEstimate ? 0 : this.sinceStep % STEP_SECONDS;
      this.snapsToEstimate = false;
    }
    if (changed) this.shape = this.build();
  }

  private step(): boolean {
    const { snapsToEstimate } = this;
    let size = this.wantedSize();
    // The estimate lags behind someone who gets up, and a body that shrank to it would hang in the air.
    if (!snapsToEstimate && this.height.current > RISING * this.guessedAt) size = Math.max(size, this.size);
    const armRatio = this.wantedArmRatio(size);
    const moves =
      snapsToEstimate ||
      Math.abs(size - this.size) > STEP / 2 ||
      Math.abs(armRatio - this.armRatio) > 2 * STEP;
    this.isFarOff = Math.abs(size - this.size) > 3 * STEP;
    if (!moves) return false;
    const most = snapsToEstimate ? Infinity : STEP;
    this.size += clamp(size - this.size, -most, most);
    this.armRatio += clamp(armRatio - this.armRatio, -most, most);
    return true;
  }

  /** Also decides whether the person is seated. */
  private wantedSize(): number {
    const { height, seated } = this.current;
    const eyes = this.height.estimate();
    const byEyes = eyes / STANDARD_EYES;
    const byReach = Math.min(this.reaches[0].held(0), this.reaches[1].held(0)) / REACH_PER_ARM / STANDARD_ARM;
    const told = height && height / HEIGHT_PER_EYE_HEIGHT / STANDARD_EYES;
    const byHands = Math.max(this.hands[0].size, this.hands[1].size);
    const byLimbs = told ?? Math.max(byReach, 0.95 * byHands);
    const isLow = eyes > 0 && eyes < HIGHEST_SEATED_EYES;
    const { guess } = this;
    // What was seen on the floor says nothing of someone who has got up from it.
    if (this.guessedAt > 0 && eyes > 1.15 * this.guessedAt) guess.clear();
    this.guessedAt = eyes;
    const wasSeated = this.looksSeated;
    const hasSmallHands = byHands > 0 && byHands < SMALLEST_ADULT_HAND;
    const logOdds = guess.logOdds + (byHands && HAND_LOG_ODDS * (byHands / byEyes - DOUBTFUL_HANDS));
    const looksAdult = !told && !hasSmallHands && logOdds > (wasSeated ? -FIRM_GUESS : FIRM_GUESS);
    const hasLongLimbs = byLimbs > byEyes * (TOO_LONG_TO_STAND - (wasSeated ? 0.06 : 0));
    const looksSeated = isLow && (hasLongLimbs || (looksAdult && !this.hasWalked));
    // Someone who gets up stands at once, and keeps their size until their height is known.
    const isUp =
      this.height.current > (0.93 * eyes) / SEATED_SHARE && this.height.current > 0.93 * this.shape.eyeHeight;
    this.seated = seated ?? (looksSeated && !isUp);
    this.looksSeated = looksSeated;
    if (told) return told;
    if (eyes === 0) return 1;
    const wasSeenStanding = !isLow || this.height.current < 0.85 * eyes;
    if (!(seated ?? looksSeated) || (seated && wasSeenStanding)) return byEyes;
    const bySeat = byEyes / SEATED_SHARE;
    if (seated) return bySeat;
    // A reach is measured from the shoulders that are shown, so with no bound it would grow with the body.
    return looksAdult
      ? clamp(guess.size, 1.1 * byEyes, LARGEST_GUESS)
      : clamp(byLimbs, Math.min(bySeat, 1), Math.max(bySeat, 1));
  }

  /** A reach shows that arms are long at once, but that they are short only after a while. */
  private wantedArmRatio(size: number): number {
    const { armSpan } = this.current;
    if (armSpan) return clamp(1 + (armSpan / 2 / size - STANDARD_TIP) / STANDARD_ARM, 0.6, 1.5);
    const shown = Math.max(this.reaches[0].held(0.03), this.reaches[1].held(0.03)) / (size * STANDARD_ARM);
    return clamp(
      shown,
      this.reaches[0].histogram.total + this.reaches[1].histogram.total > 20 && shown > 0.85 ? 0.9 : 1,
      1.15,
    );
  }

  private build(): Shape {
    const { data } = DEFAULT_SHAPE.scaled(this.size);
    for (const { lower, end } of ARMS) for (const joint of [lower, end]) data[3 * joint] *= this.armRatio;
    this.body.writeTo(data);
    this.hands.forEach((hand, side) => hand.writeTo(data, side));
    return new Shape(data);
  }
}
