// Moving objects' records, from their movers to each listener's bundle.
import {
  ByteWriter,
  OBJECT_ENTRY_TIER,
  VOICE_ENTRY_ID,
  clamp,
  vec3,
  writeMotionRecord,
  type MotionSample,
  type Vec3,
} from '@kinroom/core';
import { ACROSS_PLATFORMS_METRES } from './interest.ts';

/** The most of a listener's budget that objects take. */
const BUDGET_SHARE = 0.25;
/** Every record of an object is sent within this distance. Beyond, the share falls as the distance grows. */
const FULL_RATE_METRES = 6;
const LEAST_WEIGHT = 1 / 30;
/** When the budget is short, distance counts down to this. */
const NEAREST_METRES = 0.5;
/** How many seconds of unused budget can be saved. */
const SAVED_SECONDS = 0.1;
const COST_MS = 500;
/** Its multiples spread evenly over 0 to 1, so that an object's records are evenly spaced even as its rate changes. */
const GOLDEN_RATIO = 0.618034;

/** One object, as the relay knows it. */
export class MovingObject {
  readonly number: number;
  readonly position = vec3.create();
  readonly record = new ByteWriter();
  platform = 0;
  /** Its mover's id. They are not sent their own records. */
  mover = 0;
  /** How many ticks have had a record of it. It starts apart from other objects', so that they take turns. */
  count: number;
  isFresh = false;

  constructor(number: number) {
    this.number = number;
    this.count = number;
  }
}

/** The objects with a new record in this tick. No other costs anything. */
export class ObjectRelay {
  readonly fresh: MovingObject[] = [];

  /** A second record in one tick replaces the first. */
  add(object: MovingObject, sample: MotionSample, platform: number, mover: number): void {
    writeMotionRecord(object.record.clear(), object.number, sample);
    vec3.copy(object.position, sample.position);
    object.platform = platform;
    object.mover = mover;
    if (object.isFresh) return;
    object.isFresh = true;
    object.count++;
    this.fresh.push(object);
  }

  /** Call after each tick. */
  clear(): void {
    for (const object of this.fresh) object.isFresh = false;
    this.fresh.length = 0;
  }
}

/** Where a listener is. */
export interface ObjectListener {
  readonly id: number;
  readonly hasPose: boolean;
  readonly scale?: number;
  readonly platform: number;
  readonly position: Vec3;
  readonly worldPosition: Vec3;
}

let weights = new Float64Array(256);
const records = new ByteWriter();

/** Picks the records for one listener: fewer of a distant object, and the nearest keep most when the budget is short. */
export class ObjectSelection {
  /** The bytes a second that objects have lately taken, which poses must leave free. */
  cost = 0;
  private credit = Infinity;

  /** `budget` is all of the listener's, in bytes a second, and `elapsed` is milliseconds. */
  write(
    out: ByteWriter,
    fresh: readonly MovingObject[],
    listener: ObjectListener,
    budget: number,
    elapsed: number,
  ): void {
    const start = out.length;
    const allowance = (BUDGET_SHARE * budget * elapsed) / 1000;
    const mostSaved = BUDGET_SHARE * budget * SAVED_SECONDS;
    this.credit = Math.min(this.credit, mostSaved) + allowance;
    // Records come in bunches, so a tick also spends what emptier ones have left. Half stays, for chance.
    const target = Math.max(0, (allowance + this.credit - mostSaved / 2) / 2);
    if (weights.length < fresh.length) weights = new Float64Array(2 * fresh.length);
    let weighted = 0;
    for (let i = 0; i < fresh.length; i++)
      weighted += (weights[i] = weightOf(fresh[i], listener)) * fresh[i].record.length;
    let scale = 1;
    if (bytesAt(1, fresh) > target) {
      // The second step shares out what the nearest cannot use.
      scale = target / weighted;
      scale *= target / bytesAt(scale, fresh) || 0;
    }
    records.clear();
    for (let i = 0; i < fresh.length; i++) {
      const { count, record } = fresh[i];
      const isDue = (count * GOLDEN_RATIO) % 1 < scale * weights[i];
      if (isDue && records.length < this.credit) records.bytes(record.buffer, 0, record.length);
    }
    if (records.length > 0) {
      out.whole(VOICE_ENTRY_ID).signed(0);
      out.whole(8 * records.length + 2 * OBJECT_ENTRY_TIER).bytes(records.buffer, 0, records.length);
    }
    const sent = out.length - start;
    this.credit -= sent;
    this.cost += (1000 * sent - this.cost * Math.min(elapsed, COST_MS)) / COST_MS;
    if (this.cost < 1) this.cost = 0;
  }
}

/** What a tick's records take on average, with `weights` so scaled. */
function bytesAt(scale: number, fresh: readonly MovingObject[]): number {
  let bytes = 0;
  for (let i = 0; i < fresh.length; i++) bytes += Math.min(1, scale * weights[i]) * fresh[i].record.length;
  return bytes;
}

/** Up to 1, the share of an object's records that its distance earns. For a listener with no place, all are alike. */
function weightOf({ mover, platform, position }: MovingObject, listener: ObjectListener): number {
  if (mover === listener.id) return 0;
  if (!listener.hasPose) return 1;
  let distance = ACROSS_PLATFORMS_METRES;
  if (platform === listener.platform) distance = vec3.distance(position, listener.position);
  else if (platform === 0) distance = Math.min(distance, vec3.distance(position, listener.worldPosition));
  const weight = (FULL_RATE_METRES * Math.max(1, listener.scale ?? 1)) / distance;
  return clamp(weight, LEAST_WEIGHT, FULL_RATE_METRES / NEAREST_METRES);
}
