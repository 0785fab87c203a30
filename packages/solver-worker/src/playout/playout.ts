import {
  BODY_BONE_COUNT,
  BONE_COUNT,
  MAX_FACE_CHANNELS,
  MAX_STRETCH,
  POSE_SIZE,
  Pose,
  Tier,
  clamp,
  quat,
} from '@kinroom/core';
import { Correction } from './correction.ts';
import { Lateness, easeDelay } from './delay.ts';
import { fadeExpression } from './expression.ts';
import { AT_EASE, ProceduralWalk } from './place-pose.ts';
import { Timeline } from './timeline.ts';

/** Fingers, gaze, face and the procedural walk fade in or out over this long when the tier changes. */
const DETAIL_MS = 400;
/** Half the lead is extrapolated over, up to half a display frame at 60 Hz. More shows as error in quick motion. */
const MOST_EXTRAPOLATED_MS = 8.4;
/** An extrapolation that is longer than this has slowed enough for the return to full speed to need easing. */
const GUESS_MS = 15;
const VELOCITY_STEP_MS = 10;
/** A frame this many intervals after the last follows a gap, which is not to be played as slow motion. */
const GAP_INTERVALS = 2.5;
const GAP_MS = 100;
/** The least time between frames of two tiers, in intervals of the slower one. */
const LEAST_SPACING = 0.45;

/** When the next frame is `OVERDUE_MS` late the stream has stalled, and the face fades to rest over `RESTING_MS`. */
const OVERDUE_MS = 70;
const RESTING_MS = 100;

/** The time over which the newest frame's age is averaged. */
const AGE_MS = 500;

const detailed = new Pose();
const shifted = new Pose();
const revised = new Float64Array(POSE_SIZE);
const later = new Float64Array(POSE_SIZE);

/**
 * One member's jitter buffer. It shows their poses just late enough that there is nearly always a next one to move
 * toward.
 */
export class Playout {
  /** Milliseconds between when a pose was true and when it is shown. */
  delay = NaN;
  /** Milliseconds by which the face is shown after the body, to keep in step with a voice. Below 0 it is before. */
  faceLag = 0;
  /** The least delay that the face can have: how old the newest frame is when shown, on average. */
  leastFaceDelay = NaN;
  /** The tier of the last frame received. */
  tier: number = Tier.place;
  private readonly timeline = new Timeline();
  private readonly lateness = new Lateness();
  private readonly walk = new ProceduralWalk();
  private intervalMs = 0;
  /** The tier and interval of the last frame that went into the timeline. */
  private addedTier = -1;
  private addedIntervalMs = 0;
  /** The newest near pose, and how much of its fingers, gaze and face is in the newest frame. */
  private readonly lastNear = new Pose();
  private detail = NaN;
  private walkWeight = 0;
  /** How much of the face is shown: less than all in and just after a stall. */
  private faceWeight = 1;
  /** Of the pose last shown: its time on the timeline, and its display time. */
  private shownTime = NaN;
  private shownAt = NaN;
  private isContradicted = false;
  private readonly correction = new Correction();

  /**
   * Adds a decoded pose. `time` is when it was true and `now` when it arrived, in ms on the room's clock. The tier's
   * frames are `intervalMs` apart.
   */
  add(pose: Pose, tier: number, intervalMs: number, time: number, now: number, isKeyframe = false): void {
    const { timeline } = this;
    const step = time - timeline.newestTime;
    const usual = Math.max(intervalMs, this.addedIntervalMs);
    this.tier = tier;
    this.intervalMs = intervalMs;
    // A keyframe is as old as its tier's last frame, whatever the network did.
    if (!isKeyframe) this.lateness.add(time, now, usual);
    // Frames of two tiers can be a moment apart, and would then show their difference as a twitch.
    const least = tier === this.addedTier ? 0 : LEAST_SPACING * Math.max(intervalMs, this.addedIntervalMs);
    if (step <= least) return;
    this.addedTier = tier;
    this.addedIntervalMs = intervalMs;
    // A new frame also bends the curve before it, which shows only between frames far apart.
    this.isContradicted ||= this.shownTime > timeline.newestTime || usual > GAP_MS;
    if (step > GAP_INTERVALS * usual + GAP_MS && step < Infinity) {
      timeline.add(this.withDetail(pose, tier, step), time - 2 * Math.min(intervalMs, GAP_MS));
      timeline.hold(time);
    } else timeline.add(this.withDetail(pose, tier, step), time);
  }

  /** The pose to show at `displayTime`, which lies `lead` ms ahead. False before the first has come. */
  sample(displayTime: number, lead: number, out: Pose): boolean {
    const { timeline, correction } = this;
    if (timeline.newestTime === -Infinity) return false;
    const elapsed = Math.max(0, displayTime - this.shownAt) || 0;
    const wanted = this.lateness.value + this.intervalMs + lead - Math.min(lead / 2, MOST_EXTRAPOLATED_MS);
    this.delay = Number.isNaN(this.delay) ? wanted : easeDelay(this.delay, wanted, elapsed);
    const time = displayTime - this.delay;
    if (this.isContradicted) this.startCorrection(time);

    timeline.read(time, this.intervalMs, out.data);
    correction.apply(out.data, elapsed, this.slowness, time - timeline.newestTime > GUESS_MS);
    this.shownTime = time;
    this.shownAt = displayTime;

    out.shape = timeline.shape!;
    const age = Math.min(displayTime - timeline.newestTime, this.delay);
    this.leastFaceDelay =
      this.leastFaceDelay + (age - this.leastFaceDelay) * Math.min(1, elapsed / AGE_MS) || age;
    if (this.faceLag !== 0) this.shiftFace(time, out);
    clampOvershoot(out);
    const overdue = time - timeline.newestTime - this.intervalMs - OVERDUE_MS;
    this.faceWeight = clamp(Math.min(1 - overdue / RESTING_MS, this.faceWeight + elapsed / RESTING_MS), 0, 1);
    if (this.faceWeight < 1) fadeExpression(out, this.faceWeight);
    this.walkWeight = clamp(
      this.walkWeight + (this.tier === Tier.place ? elapsed : -elapsed) / DETAIL_MS,
      0,
      1,
    );
    this.walk.apply(out, elapsed, this.walkWeight);
    return true;
  }

  /** A factor on the correction's time and range, since sparse frames are wrong by more. */
  private get slowness(): number {
    return Math.max(1, this.intervalMs / 250);
  }

  private shiftFace(time: number, out: Pose): void {
    const { timeline, faceLag } = this;
    timeline.read(
      Math.min(time - faceLag, Math.max(time, timeline.newestTime)),
      this.intervalMs,
      shifted.data,
    );
    // Speech that has ended since was cut off, as by a mute, and the mouth closes at once.
    const isCutOff = faceLag > 0 && shifted.speaking && !out.speaking;
    if (shifted.faceSet === out.faceSet && !isCutOff) out.face.set(shifted.face);
  }

  private startCorrection(time: number): void {
    const { timeline, correction, intervalMs, shownTime } = this;
    this.isContradicted = false;
    // After a gap the last time shown is not on the new frames' curve at all.
    const isGap = time - shownTime > GAP_MS;
    timeline.read(isGap ? time : shownTime, intervalMs, revised);
    correction.start(revised, this.slowness);
    if (isGap || !correction.hasVelocity) return;
    timeline.read(shownTime + VELOCITY_STEP_MS, intervalMs, later);
    correction.matchVelocity(revised, later, VELOCITY_STEP_MS);
  }

  private withDetail(pose: Pose, tier: number, step: number): Pose {
    const { lastNear } = this;
    const isNear = tier === Tier.near;
    if (isNear) lastNear.copy(pose);
    this.detail = Number.isNaN(this.detail)
      ? Number(isNear)
      : clamp(this.detail + (isNear ? step : -step) / DETAIL_MS, 0, 1);
    if (this.detail === 1) return pose;
    detailed.copy(pose).faceSet = this.detail > 0 ? lastNear.faceSet : 'none';
    // This tier carries no lids or gaze, so the idle face supplies them, even for someone who tracks them.
    if (!isNear) detailed.tracksLids = detailed.tracksGaze = false;
    for (let bone = BODY_BONE_COUNT; bone < BONE_COUNT; bone++) {
      quat.nlerp(detailed.rotations[bone], AT_EASE.rotations[bone], lastNear.rotations[bone], this.detail);
    }
    for (let i = 0; i < MAX_FACE_CHANNELS; i++) detailed.face[i] = lastNear.face[i] * this.detail;
    return detailed;
  }
}

/** Normalises rotations, and clamps stretch and face weights, since a cubic curve overshoots a little. */
function clampOvershoot({ rotations, stretch, face }: Pose): void {
  for (let bone = 0; bone < BONE_COUNT; bone++) quat.normalize(rotations[bone], rotations[bone]);
  for (let arm = 0; arm < 2; arm++) stretch[arm] = clamp(stretch[arm], 1, MAX_STRETCH);
  for (let i = 0; i < MAX_FACE_CHANNELS; i++) face[i] = clamp(face[i], 0, 1);
}
