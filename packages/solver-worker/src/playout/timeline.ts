import { BONE_COUNT, POSE_SIZE, PoseAt, views, type Pose, type Shape } from '@kinroom/core';
import { blendFaces, copyExpression, haveOneFaceSet } from './expression.ts';

const CAPACITY = 32;
/**
 * Extrapolation past the newest frame slows to a stop. In all it covers this many milliseconds of the last velocity.
 */
const COAST_MS = 70;

/** A neighbouring interval this many times shorter, as at a change of tier, gives too wild a slope to use. */
const MOST_UNEVEN = 2.5;

/** One member's recent poses as flat rows, with a smooth curve through them. */
export class Timeline {
  /** The shape of the pose last read. */
  shape: Shape | undefined;
  private readonly rows = views(new Float64Array(CAPACITY * POSE_SIZE), 0, CAPACITY, POSE_SIZE);
  private readonly times = new Float64Array(CAPACITY);
  private readonly shapes: Shape[] = [];
  private count = 0;

  get newestTime(): number {
    return this.count === 0 ? -Infinity : this.times[(this.count - 1) % CAPACITY];
  }

  add(pose: Pose, time: number): void {
    const last = this.count === 0 ? undefined : this.rows[(this.count - 1) % CAPACITY];
    const row = this.push(pose.data, pose.shape, time);
    // A quaternion and its negative are one rotation. Keeping to one sign lets rows be blended number by number.
    for (let at = PoseAt.rotations; last && at < PoseAt.rotations + 4 * BONE_COUNT; at += 4) {
      const agreement =
        row[at] * last[at] +
        row[at + 1] * last[at + 1] +
        row[at + 2] * last[at + 2] +
        row[at + 3] * last[at + 3];
      for (let i = at; agreement < 0 && i < at + 4; i++) row[i] = -row[i];
    }
  }

  /** Repeats the newest pose at `time`. */
  hold(time: number): void {
    const last = (this.count - 1) % CAPACITY;
    this.push(this.rows[last], this.shapes[last], time);
  }

  /** Writes a pose's data, with rotations not yet of unit length. The next frame is expected `intervalMs` on. */
  read(time: number, intervalMs: number, out: Float64Array): void {
    const { times, rows } = this;
    const oldest = Math.max(0, this.count - CAPACITY);
    let index = this.count - 1;
    while (index > oldest && times[index % CAPACITY] > time) index--;
    const b = index % CAPACITY;
    const hasNext = index + 1 < this.count;
    const c = hasNext && this.continues(b, (index + 1) % CAPACITY) ? (index + 1) % CAPACITY : b;
    // A change of scale is played in a straight line, since a curve's overshoot would lift the feet or sink them.
    const growth = rows[c][PoseAt.scale] - rows[b][PoseAt.scale];
    const a =
      growth === 0 && index > oldest && this.curves((index - 1) % CAPACITY, b) ? (index - 1) % CAPACITY : b;
    const d =
      growth === 0 && c !== b && index + 2 < this.count && this.curves(c, (index + 2) % CAPACITY)
        ? (index + 2) % CAPACITY
        : c;

    let weightA = 0;
    let weightC = 0;
    let weightD = 0;
    let furtherTravel = 0;
    const since = Math.max(0, time - times[b]);
    if (c !== b) {
      // A cubic Hermite curve. A slope is the parabola's through three frames, or the chord's where there are two.
      const span = times[c] - times[b];
      const t = since / span;
      const leaving = t * (1 - t) * (1 - t);
      const arriving = -t * t * (1 - t);
      const before = times[b] - times[a];
      const after = times[d] - times[c];
      const fromBefore = before * MOST_UNEVEN < span ? 0 : span / (span + before);
      const fromAfter = after * MOST_UNEVEN < span ? 0 : span / (span + after);
      // With no frame after, the parabola through the last three gives the slope at the end too.
      const bend = leaving - (d === c ? arriving : 0);
      weightA = a === b ? 0 : (-bend * fromBefore * span) / before;
      weightD = d === c ? 0 : (arriving * fromAfter * span) / after;
      weightC = t - bend * fromBefore - arriving * fromAfter - weightD;
    } else if (!hasNext && a !== b) {
      const interval = times[b] - times[a];
      weightA = -coasted(since, COAST_MS) / interval;
      // Limbs are extrapolated only briefly, but the hips travel on until a slow tier's next frame.
      furtherTravel = coasted(since, Math.max(COAST_MS, intervalMs)) / interval + weightA;
    }
    const rowA = rows[a];
    const rowB = rows[b];
    const rowC = rows[c];
    const rowD = rows[d];
    const weightB = 1 - weightA - weightC - weightD;
    for (let i = 0; i < PoseAt.discrete; i++)
      out[i] = weightA * rowA[i] + weightB * rowB[i] + weightC * rowC[i] + weightD * rowD[i];
    for (let i = PoseAt.discrete; i < POSE_SIZE; i++) out[i] = rowB[i];
    out[PoseAt.scale] += weightC * growth;
    // A face is not extrapolated, since it changes too quickly.
    if (c === b) copyExpression(out, rowB);
    else if (!haveOneFaceSet(rowA, rowB, rowC, rowD))
      blendFaces(out, rowB, rowC, since / (times[c] - times[b]));
    for (let axis = 0; axis < 3; axis += 2) out[axis] += furtherTravel * (rowB[axis] - rowA[axis]);
    this.shape = this.shapes[b];
  }

  private push(data: Float64Array, shape: Shape, time: number): Float64Array {
    const slot = this.count++ % CAPACITY;
    this.rows[slot].set(data);
    this.times[slot] = time;
    this.shapes[slot] = shape;
    return this.rows[slot];
  }

  private curves(from: number, to: number): boolean {
    return this.continues(from, to) && this.rows[from][PoseAt.scale] === this.rows[to][PoseAt.scale];
  }

  private continues(from: number, to: number): boolean {
    return !isTeleportBetween(this.rows[from], this.rows[to]);
  }
}

function coasted(since: number, inAll: number): number {
  return inAll * (1 - Math.exp(-since / inAll));
}

/** Whether two rows of pose data differ by a teleport or a platform, and so must not be blended. */
export function isTeleportBetween(a: Float64Array, b: Float64Array): boolean {
  return a[PoseAt.cuts] !== b[PoseAt.cuts] || a[PoseAt.platform] !== b[PoseAt.platform];
}
