import { DEGREE, clamp, easeAmount, smoothstep, vec3, wrapAngle, type Vec3 } from '@kinroom/core';
import { FloorMap } from './floor-map.ts';
import { Route } from './route.ts';

/** Metres and seconds, for someone of ordinary size. */
const ACCELERATION = 2.2;
const BRAKING = 1;
const ARRIVED = 0.03;
const CORNER_REACHED = 0.05;
/** Within this of the end, someone steps sideways or back rather than turn. */
const STEP_ASIDE = 0.4;
/** Nobody is pressed closer than this, unless the way has been blocked for a while. */
const CLOSEST = 0.42;
const PATIENCE_SECONDS = 2.5;
/** A walk that has come no nearer for this long, and is this near, has arrived. */
const GIVE_UP = { seconds: 5, metres: 1 };
const REPLAN_SECONDS = 0.4;
const TURN_RADIANS_A_SECOND = 170 * DEGREE;
const FACED = 3 * DEGREE;

/** Where a walk leads. */
export interface Walk {
  /** It may move. Throws if it has gone. */
  goal(): Vec3;
  /** The walk ends this many metres short. */
  distance: number;
  /** Metres a second. */
  speed: number;
  /** The heading to end with. */
  heading?: () => number | undefined;
  /** Goes straight, through anything, as onto a seat. */
  isDirect?: boolean;
  /** Called once: with whether it arrived, or with why it cannot. */
  end(outcome: boolean | Error): void;
}

/** The heading, in radians about Y, at which a player rig at `from` faces `to`. At 0 it faces -Z. */
export function headingTo(from: Vec3, to: Vec3): number {
  return Math.atan2(from[0] - to[0], from[2] - to[2]);
}

const wanted = vec3.create();
const change = vec3.create();
const before = vec3.create();
const NOBODY: readonly Vec3[] = [];

/** Moves a player rig over the floor as a person would: it speeds up, turns and stops gradually. */
export class Walker {
  readonly position = vec3.create();
  readonly velocity = vec3.create();
  heading = 0;
  scale = 1;
  map = new FloorMap();
  /** Where the others stand. It is asked a few times a second while walking. */
  people: () => readonly Vec3[] = () => NOBODY;
  /** The heading to turn to while standing. It is cleared once faced. */
  turnTo: number | undefined;
  /** The heading of the way ahead, while walking forward. */
  course: number | undefined;
  private walk: Walk | undefined;
  private readonly route = new Route();
  private others = NOBODY;
  private hasArrived = false;
  private sincePlan = 0;
  private sinceProgress = 0;
  private leastLeft = Infinity;
  /** Metres before the route's end at which the walk ends. */
  private shortBy = 0;
  private turnRate = 0;

  get isWalking(): boolean {
    return this.walk !== undefined;
  }

  get isMoving(): boolean {
    return this.isWalking || this.turnTo !== undefined || vec3.length(this.velocity) > 0;
  }

  /** Replaces the walk. With none, it slows to a stop. */
  start(walk?: Walk): void {
    this.end(false);
    this.walk = walk;
    this.turnTo = undefined;
    this.hasArrived = false;
    this.sincePlan = this.leastLeft = Infinity;
  }

  teleport(position: Vec3, heading = this.heading): void {
    this.start();
    vec3.copy(this.position, position);
    this.velocity.fill(0);
    this.heading = heading;
    this.turnRate = 0;
  }

  advance(seconds: number): void {
    const { walk } = this;
    wanted.fill(0);
    this.course = undefined;
    try {
      if (walk && !this.hasArrived) this.follow(walk, seconds);
    } catch (error) {
      this.end(error as Error);
    }
    this.turn(seconds);
    this.move(seconds);
    if (this.hasArrived && this.turnTo === undefined && vec3.length(this.velocity) === 0) this.end(true);
  }

  private end(outcome: boolean | Error): void {
    const { walk } = this;
    this.walk = undefined;
    this.others = NOBODY;
    walk?.end(outcome);
  }

  private plan(walk: Walk): void {
    const { route, position } = this;
    const goal = walk.goal();
    const lastEnd = route.points.at(-1);
    this.sincePlan = 0;
    this.others = walk.isDirect ? NOBODY : this.people();
    // Whoever is walked up to is not in the way.
    const inTheWay = this.others.filter(
      (other) => vec3.flatDistance(other, goal) > walk.distance / 3 || !walk.distance,
    );
    if (walk.isDirect) route.points = [goal];
    else if (!route.plan(this.map, position, goal, inTheWay, this.scale))
      throw new Error(`there is no way to ${goal[0].toFixed(2)}, ${goal[2].toFixed(2)} round the obstacles`);
    if (lastEnd && vec3.flatDistance(lastEnd, route.points.at(-1)!) > GIVE_UP.metres / 4)
      this.leastLeft = Infinity;
    this.shortBy = Math.max(0, walk.distance - vec3.flatDistance(route.points.at(-1)!, goal));
  }

  /** Sets `wanted` and `course`, or arrives. */
  private follow(walk: Walk, seconds: number): void {
    const { route, position, scale } = this;
    if ((this.sincePlan += seconds) > REPLAN_SECONDS) this.plan(walk);
    route.advance(this.map, position, CORNER_REACHED * scale);
    const left = (route.lengthFrom(position) - this.shortBy) / scale;
    this.sinceProgress = left < this.leastLeft - ARRIVED ? 0 : this.sinceProgress + seconds;
    if (this.sinceProgress === 0) this.leastLeft = left;
    if (left < ARRIVED || (this.sinceProgress > GIVE_UP.seconds && left < GIVE_UP.metres)) {
      this.hasArrived = true;
      this.turnTo = walk.heading?.();
      return;
    }
    const [next, after] = route.points;
    const course = headingTo(position, next);
    let speed = Math.min(walk.speed, scale * Math.sqrt(2 * BRAKING * left), scale * 5 * left);
    if (after) {
      const bend = Math.abs(wrapAngle(headingTo(next, after) - course));
      const cornering = walk.speed * Math.max(0.3, Math.cos(bend / 1.5));
      speed = Math.min(
        speed,
        Math.sqrt(cornering ** 2 + 2 * BRAKING * scale * vec3.flatDistance(position, next)),
      );
    }
    if (left > STEP_ASIDE && !walk.isDirect) {
      this.course = course;
      speed *= smoothstep(100 * DEGREE, 20 * DEGREE, Math.abs(wrapAngle(course - this.heading)));
    } else this.turnTo = walk.heading?.();
    vec3.set(wanted, -Math.sin(course) * speed, 0, -Math.cos(course) * speed);
  }

  private turn(seconds: number): void {
    const heading = this.course ?? this.turnTo ?? this.heading;
    const turn = wrapAngle(heading - this.heading);
    const rate = clamp(4.5 * turn, -TURN_RADIANS_A_SECOND, TURN_RADIANS_A_SECOND);
    this.turnRate += (rate - this.turnRate) * easeAmount(seconds, 0.08);
    this.heading = wrapAngle(this.heading + this.turnRate * seconds);
    if (Math.abs(turn) < FACED || this.course !== undefined) this.turnTo = undefined;
  }

  private move(seconds: number): void {
    const { position, velocity, scale, map } = this;
    const gap = vec3.length(vec3.subtract(change, wanted, velocity));
    const most = ACCELERATION * scale * seconds;
    if (gap <= most) vec3.copy(velocity, wanted);
    else vec3.addScaled(velocity, velocity, change, most / gap);
    const step = vec3.length(velocity) * seconds;
    if (step === 0) return;
    const keepsOut = !this.walk?.isDirect && map.isFree(position);
    vec3.addScaled(position, vec3.copy(before, position), velocity, seconds);
    for (const other of this.sinceProgress > PATIENCE_SECONDS ? NOBODY : this.others) {
      const apart = vec3.flatDistance(position, other);
      if (apart === 0 || apart >= CLOSEST * scale) continue;
      vec3.subtract(change, position, other)[1] = 0;
      vec3.addScaled(position, position, change, Math.min(CLOSEST * scale - apart, step) / apart);
    }
    if (!keepsOut) return;
    map.pushOut(position);
    if (!map.isFree(position)) vec3.copy(position, before);
  }
}
