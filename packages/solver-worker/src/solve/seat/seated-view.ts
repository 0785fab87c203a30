import { lerp, quat, smoothstep, vec3, wrapAngle, type Shape, type Vec3 } from '@kinroom/core';
import { Placement } from '../sample.ts';
import { seatedFoot, seatedHead } from './posture.ts';
import { FARTHEST_STEP, SIT_SECONDS, STAND_SECONDS, type SeatForm, type SeatSample } from './seat-sample.ts';

/** In eye heights: how far the head may go from its seated place, across and up, before the person has left. */
const LEFT_ACROSS = 0.42;
const LEFT_UP = 0.17;
const LEFT_SECONDS = 0.25;
/** A head this far down, and not leaning, is that of someone who has now really sat down. */
const SUNK = 0.13;
const SUNK_SECONDS = 0.8;

/** The person to seat. Placements are in the world, in the world's metres. */
export interface Sitter {
  /** What is moved: the player rig, or with none the camera. */
  readonly mover: Placement;
  /** Between the eyes, looking along -Z. It moves with `mover`. */
  readonly eyes: Placement;
  /** A headset's view is only ever moved in one jump. */
  isHeadset: boolean;
  /** The height of the eyes above the floor when they are off the seat. */
  eyeHeight: number;
  shape: Shape;
  /** The player rig's. */
  scale: number;
}

const eyes = new Placement();
const mover = new Placement();
const other = new Placement();
const goal = vec3.create();
const offset = vec3.create();
const turn = quat.create();
const form = { height: 0, footRest: 0, back: 0 };

const gap = (a: Placement, b: Placement): number =>
  vec3.distance(a.position, b.position) + quat.angle(a.rotation, b.rotation);

/** Moves someone's view onto a seat, carries it with the seat, and puts it back. A page and a bot each have one. */
export class SeatedView {
  /** As in `SeatSample`. */
  sitting = 0;
  /** Whether the person has walked or been moved off the seat. Answer with `stand` or `replace`. */
  hasLeft = false;
  private count = 0;
  private form: SeatForm = form;
  private elapsed = 0;
  private isNew = false;
  private isPlaced = false;
  private isTeleported = false;
  private awayFor = 0;
  private sunkFor = 0;
  /** The seat in the world at the last update. All below is in the seat's space. */
  readonly lastSeat = new Placement();
  private readonly lastMover = new Placement();
  private readonly lastEyes = vec3.create();
  private readonly from = vec3.create();
  private readonly exit = vec3.create();
  /** Where the eyes were put, but for what the app has moved them by. */
  private readonly lastGoal = vec3.create();
  private turnLeft = 0;

  /** Starts on a new seat, at the next `update`. */
  sit(seat: SeatForm): void {
    this.form = seat;
    this.sitting = ++this.count;
    this.isNew = true;
    this.replace();
  }

  /** Puts the view back over the seat, as after a recentre. */
  replace(): void {
    this.isPlaced = this.hasLeft = this.isTeleported = false;
    this.awayFor = this.sunkFor = 0;
  }

  /** `exit` is the spot on the floor to stand on, in the seat's space. */
  stand(exit: Vec3): void {
    if (this.sitting === 0) return;
    vec3.copy(this.exit, exit);
    this.sitting = -1;
    this.isNew = true;
  }

  /** Where someone stands who rises without taking a step: on the floor, in the seat's space. */
  front(out: Vec3, { shape, scale }: Sitter): Vec3 {
    form.height = this.form.height / scale;
    return vec3.set(
      out,
      0,
      -this.form.height,
      scale * (seatedFoot(other, shape, 0, form).position[2] + shape.eyes[2]),
    );
  }

  /** Moves `sitter.mover` and `sitter.eyes`. `seat` is the seat in the world now. */
  update(seat: Placement, sitter: Sitter, seconds: number): void {
    if (this.sitting === 0) return;
    // The seat carries the person, unless the app has already done so.
    mover.relative(seat, sitter.mover);
    other.relative(this.lastSeat, sitter.mover);
    const isFirst = this.isNew && this.sitting > 0;
    const space = !isFirst && gap(other, this.lastMover) < gap(mover, this.lastMover) ? this.lastSeat : seat;
    mover.relative(space, sitter.mover);
    eyes.relative(space, sitter.eyes);

    this.elapsed = this.isNew ? 0 : this.elapsed + seconds;
    // An app that teleports someone has set their height too, and it is kept.
    const size = sitter.shape.eyeHeight * sitter.scale;
    this.isTeleported ||=
      this.isPlaced &&
      Math.abs(mover.position[1] - this.lastMover.position[1]) > 0.01 * size &&
      vec3.flatDistance(eyes.position, this.lastEyes) > LEFT_ACROSS * size;
    if (this.isTeleported) {
      this.hasLeft = true;
      if (this.sitting < 0) this.sitting = 0;
    } else if (this.sitting > 0) this.keepSeated(sitter, seconds);
    else this.rise(sitter);
    this.isNew = false;
    this.isPlaced = true;
    this.lastSeat.copy(seat);
    this.lastMover.copy(mover);
    vec3.copy(this.lastEyes, eyes.position);
    sitter.mover.compose(seat, mover);
    sitter.eyes.compose(seat, eyes);
  }

  /** Tells the solver. `rig` is the player rig in the world, and `rigBefore` the same before `update`. */
  write(out: SeatSample, rig: Placement, rigBefore: Placement, scale: number): void {
    if (this.sitting > 0 && out.sitting !== this.sitting)
      vec3.scale(out.before.position, out.before.relative(rigBefore, this.lastSeat).position, 1 / scale);
    vec3.scale(out.placement.position, out.placement.relative(rig, this.lastSeat).position, 1 / scale);
    out.setForm(this.form, scale);
    out.sitting = this.sitting;
  }

  private keepSeated(sitter: Sitter, seconds: number): void {
    const { shape, scale, isHeadset } = sitter;
    const size = shape.eyeHeight * scale;
    if (this.isNew && !isHeadset) this.approach(sitter);
    else if (!this.isPlaced) {
      this.turnBy(wrapAngle(Math.PI - quat.heading(eyes.rotation)));
      this.elapsed = SIT_SECONDS;
      this.turnLeft = 0;
    }
    const progress = this.elapsed / SIT_SECONDS;
    const turnLeft = this.turnLeft;
    if (progress > 0 && turnLeft !== 0) {
      const before = smoothstep(0.6, 0, progress - seconds / SIT_SECONDS);
      this.turnLeft *= before > 0 ? smoothstep(0.6, 0, progress) / before : 0;
      this.turnBy(turnLeft - this.turnLeft);
    }

    // The eyes turn about the neck, so that looking round does not sway the trunk.
    quat.multiply(turn, eyes.rotation, quat.HALF_TURN_Y);
    vec3.transform(goal, seatedHead(goal, shape, this.form.back), turn, shape.eyes);
    vec3.scale(goal, goal, scale);
    if (!isHeadset) {
      const height = lerp(this.from[1], goal[1], smoothstep(0.25, 1, progress));
      vec3.lerp(goal, this.from, goal, smoothstep(0, 1, progress))[1] = height;
    }
    if (!this.isPlaced) this.moveTo(goal);
    else if (!isHeadset) this.follow(goal);
    vec3.copy(this.lastGoal, goal);

    const across = vec3.flatDistance(eyes.position, goal) / size;
    const up = (eyes.position[1] - goal[1]) / size;
    this.awayFor = across > LEFT_ACROSS || up > LEFT_UP ? this.awayFor + seconds : 0;
    this.hasLeft = this.awayFor > LEFT_SECONDS || across > FARTHEST_STEP;
    const isUpright = vec3.rotate(offset, eyes.rotation, vec3.Y)[1] > 0.85;
    this.sunkFor = up < -SUNK && across < -up && isUpright ? this.sunkFor + seconds : 0;
    if (this.sunkFor > SUNK_SECONDS) this.moveTo(goal);
  }

  /** Starts the glide of a view outside a headset: from where it is, or if that is far, from in front of the seat. */
  private approach(sitter: Sitter): void {
    vec3.copy(this.from, eyes.position);
    this.turnLeft = wrapAngle(Math.PI - quat.heading(eyes.rotation));
    vec3.copy(offset, eyes.position)[1] += this.form.height - sitter.eyeHeight;
    if (vec3.length(offset) <= FARTHEST_STEP * sitter.shape.eyeHeight * sitter.scale) return;
    this.front(this.from, sitter)[1] += sitter.eyeHeight;
    this.turnBy(this.turnLeft);
    this.turnLeft = 0;
  }

  private rise(sitter: Sitter): void {
    const { shape, scale, isHeadset, eyeHeight } = sitter;
    const progress = this.elapsed / STAND_SECONDS;
    if (this.isNew) vec3.copy(this.from, vec3.copy(this.lastGoal, eyes.position));
    const isFar = vec3.flatDistance(this.from, vec3.ZERO) > FARTHEST_STEP * shape.eyeHeight * scale;
    vec3.copy(goal, this.exit)[1] += eyeHeight;
    if (isFar) vec3.set(goal, this.from[0], goal[1], this.from[2]);
    if (isHeadset || isFar) {
      if (this.isNew) this.moveTo(goal);
    } else {
      const height = lerp(this.from[1], goal[1], smoothstep(0.1, 0.9, progress));
      vec3.lerp(goal, this.from, goal, smoothstep(0, 0.75, progress))[1] = height;
      this.follow(goal);
      vec3.copy(this.lastGoal, goal);
    }
    if (progress >= 1 || (isFar && !this.isNew)) this.sitting = 0;
  }

  /** Goes as far as the goal has moved, so that the app's own moves add up and can take the person off the seat. */
  private follow(to: Vec3): void {
    vec3.add(offset, eyes.position, vec3.subtract(offset, to, this.lastGoal))[1] = to[1];
    this.moveTo(offset);
  }

  private moveTo(to: Vec3): void {
    vec3.subtract(mover.position, vec3.add(mover.position, mover.position, to), eyes.position);
    vec3.copy(eyes.position, to);
  }

  /** Turns the person about their eyes. */
  private turnBy(radians: number): void {
    quat.fromAxisAngle(turn, vec3.Y, radians);
    vec3.transform(mover.position, eyes.position, turn, vec3.subtract(offset, mover.position, eyes.position));
    quat.multiply(mover.rotation, turn, mover.rotation);
    quat.multiply(eyes.rotation, turn, eyes.rotation);
  }
}
