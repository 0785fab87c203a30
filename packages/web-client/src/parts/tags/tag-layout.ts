import { clamp, easeAmount } from '@kinroom/core';
import type { Vector3 } from 'three';

/** A tag's height is a share of its distance, between these metres at a scale of 1. */
const TAG_HEIGHT = { share: 0.032, least: 0.075, most: 0.21 };
/** In a tag's own heights: how far it may be lifted to stay, and to appear. */
const MOST_LIFT = { shown: 3.2, hidden: 2.2 };
/** In heights: the space between two tags of a stack, and the space beside two at which they stack and part. */
const GAP = { above: 0.15, toStack: 0.4, toPart: 1 };
/** In heights: how far a tag must sink below another before they change places. */
const TO_SWAP = 0.8;
const STAYS_STACKED_MS = 700;
const STAYS_HIDDEN_MS = 1500;
const EASE_SECONDS = 0.09;
const FADE_MS = 200;
const HALF_EYE_DISTANCE = 0.036;

/** One tag as the viewer sees it. Angles are radians, and slopes are heights over depths. */
export class TagBox {
  /** Whether it has a member who is drawn. */
  isUsed = false;
  /** False while it gives way to others. */
  isShown = false;
  /** Whoever has the lowest keeps their tag. */
  rank = 0;
  /** In metres. */
  height = 0;
  /** In its own heights, as drawn now. */
  lift = 0;
  opacity = 0;
  bearing = 0;
  distance = 1;
  halfAngle = 0;
  footSlope = 0;
  heightSlope = 1;
  /** Where its foot belongs in its stack. */
  stackedSlope = 0;
  hiddenAt = -Infinity;
  isAdmitted = false;
  /** By the other's index: until when the two count as one above the other. */
  readonly stackedUntil: Float64Array;
  readonly index: number;

  constructor(index: number, count: number) {
    this.index = index;
    this.stackedUntil = new Float64Array(count).fill(-Infinity);
  }

  /** Starts afresh, for another member. */
  reset(): void {
    this.isUsed = this.isShown = this.isAdmitted = false;
    this.opacity = 0;
    this.hiddenAt = -Infinity;
  }

  /**
   * `foot` is from the viewer, and `width` in heights. A screen's tags are level with it, so they depend on the bearing
   * that it is `facing`. A headset's do not, and give none.
   */
  measure(foot: Vector3, scale: number, width: number, facing?: number): void {
    const { share, least, most } = TAG_HEIGHT;
    this.isUsed = true;
    this.height = clamp(share * foot.length(), least * scale, most * scale);
    this.bearing = Math.atan2(foot.x, foot.z);
    this.distance = Math.max(Math.sqrt(foot.x * foot.x + foot.z * foot.z), this.height);
    this.halfAngle = Math.atan((width * this.height) / 2 / this.distance);
    const depth = this.distance * Math.max(Math.cos(this.bearing - (facing ?? this.bearing)), 0.5);
    this.footSlope = foot.y / depth;
    this.heightSlope = this.height / depth;
  }
}

/**
 * Keeps tags from covering each other. Those that would are stacked in the order in which they already stand, and where
 * a stack would grow too tall, the least important fade out. Each choice has hysteresis, so that nothing flickers.
 */
export class TagLayout {
  readonly boxes: readonly TagBox[];
  /** The lowest first. */
  private readonly order: TagBox[];
  private lastTime: number | undefined;

  constructor(count: number) {
    this.boxes = Array.from({ length: count }, (_, index) => new TagBox(index, count));
    this.order = [...this.boxes];
  }

  /** Call once the boxes are measured. `eyeScale` is the viewer's scale in a headset, and otherwise 0. */
  update(time: number, eyeScale: number, isReview: boolean): void {
    const ms = time - (this.lastTime ?? time);
    this.lastTime = time;
    this.sort();
    this.findOverlaps(time, eyeScale);
    if (isReview) this.admit(time);
    this.stack();
    const amount = easeAmount(ms / 1000, EASE_SECONDS);
    for (let at = 0; at < this.boxes.length; at++) {
      const box = this.boxes[at];
      if (!box.isUsed) box.reset();
      const lift = Math.min((box.stackedSlope - box.footSlope) / box.heightSlope, MOST_LIFT.shown);
      if (box.isShown) box.lift += (lift - box.lift) * (box.opacity === 0 ? 1 : amount);
      box.opacity = clamp(box.opacity + (box.isShown ? ms : -ms) / FADE_MS, 0, 1);
    }
  }

  /** An insertion sort, in which tags that are nearly level keep their order while they show. */
  private sort(): void {
    const { order } = this;
    for (let from = 1; from < order.length; from++) {
      const box = order[from];
      let to = from;
      for (let at = from - 1; at >= 0; at--) {
        const other = order[at];
        const margin =
          box.isShown && other.isShown ? TO_SWAP * Math.max(box.heightSlope, other.heightSlope) : 0;
        if (other.isUsed && box.footSlope < other.footSlope - margin) to = at;
      }
      order.copyWithin(to + 1, to, from);
      order[to] = box;
    }
  }

  private findOverlaps(time: number, eyeScale: number): void {
    const { boxes } = this;
    for (let first = 0; first < boxes.length; first++) {
      for (let second = 0; second < first; second++) {
        const a = boxes[first];
        const b = boxes[second];
        const turn = Math.abs(a.bearing - b.bearing);
        // Each eye sees the nearer one shifted against the farther.
        const parallax = eyeScale * HALF_EYE_DISTANCE * Math.abs(1 / a.distance - 1 / b.distance);
        const space = Math.min(turn, 2 * Math.PI - turn) - a.halfAngle - b.halfAngle - parallax;
        const gap = a.stackedUntil[second] > time ? GAP.toPart : GAP.toStack;
        let until = a.stackedUntil[second];
        if (space < gap * Math.min(a.height / a.distance, b.height / b.distance))
          until = time + STAYS_STACKED_MS;
        a.stackedUntil[second] = b.stackedUntil[first] = a.isUsed && b.isUsed ? until : -Infinity;
      }
    }
  }

  /** Shows the most important first, and each of the rest if the stacks stay low with it. */
  private admit(time: number): void {
    const candidates = this.boxes.filter((box) => box.isUsed).sort((a, b) => a.rank - b.rank);
    for (const box of this.boxes) box.isAdmitted = false;
    let most = 0;
    for (const box of candidates) {
      if (time < box.hiddenAt + STAYS_HIDDEN_MS) continue;
      box.isAdmitted = true;
      const lift = this.stack();
      // One that raises no stack is not kept out by a tall one elsewhere.
      box.isAdmitted = lift <= Math.max(most, box.isShown ? MOST_LIFT.shown : MOST_LIFT.hidden);
      if (box.isAdmitted) most = lift;
    }
    for (const box of candidates) {
      if (box.isShown && !box.isAdmitted) box.hiddenAt = time;
      box.isShown = box.isAdmitted;
    }
  }

  /** Puts each admitted tag above those under it. Returns the greatest lift. */
  private stack(): number {
    const { order, lastTime = 0 } = this;
    let most = 0;
    for (let at = 0; at < order.length; at++) {
      const box = order[at];
      box.stackedSlope = box.footSlope;
      if (!box.isAdmitted || !box.isUsed) continue;
      for (let below = 0; below < at; below++) {
        const other = order[below];
        if (other.isAdmitted && box.stackedUntil[other.index] > lastTime)
          box.stackedSlope = Math.max(
            box.stackedSlope,
            other.stackedSlope + (1 + GAP.above) * other.heightSlope,
          );
      }
      most = Math.max(most, (box.stackedSlope - box.footSlope) / box.heightSlope);
    }
    return most;
  }
}
