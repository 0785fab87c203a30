import { BODY_BONE_COUNT, Joint, Joints, Motion, Pose, smoothstep } from '@kinroom/core';
import { listTakes, readTake } from '../../tools/data/corpus.ts';

/** The joints that are measured. The ankles come last. */
export const POINTS = [Joint.head, Joint.leftHand, Joint.rightHand, Joint.leftFoot, Joint.rightFoot];
export const FIRST_ANKLE = 3;
export const ROW_SIZE = 3 * POINTS.length;

const RECORDED_HZ = 60;
const TABLE_HZ = 240;
const SEAM_SECONDS = 0.9;

const joints = new Joints();

/** Writes the measured joints' positions. */
export function writeRow(pose: Pose, out: number[] | Float64Array, at: number): void {
  joints.update(pose, 0, BODY_BONE_COUNT);
  for (const joint of POINTS) for (const metres of joints.positions[joint]) out[at++] = metres;
}

/** The start of a recorded take, about a point `x` metres from the room's middle. It repeats, and its end fades into its start. */
export class Routine {
  private readonly motion = new Motion();
  private readonly lapMs: number;
  private readonly table: Float64Array;

  constructor(name: string, lapMs: number, x: number) {
    const take = listTakes().find(({ file }) => file === `${name}.bvh.gz`);
    if (!take) throw new Error(`there is no take ${name}; name one like cmu/14_24`);
    const source = readTake(take);
    const lap = lapMs / 1000;
    const [pose, after] = [new Pose(), new Pose()];
    const [startX, , startZ] = source.sample(0, pose).hips;
    for (let frame = 0; frame <= lap * RECORDED_HZ; frame++) {
      const seconds = frame / RECORDED_HZ;
      source.sample(seconds, pose);
      pose.blend(source.sample(lap + seconds, after), pose, smoothstep(0, SEAM_SECONDS, seconds));
      pose.hips[0] += x - startX;
      pose.hips[2] -= startZ;
      this.motion.push(seconds, pose);
    }
    this.lapMs = lapMs;
    this.table = new Float64Array(ROW_SIZE * (Math.ceil(lap * TABLE_HZ) + 2));
    for (let row = 0; row * ROW_SIZE < this.table.length; row++)
      writeRow(this.poseAt((1000 * row) / TABLE_HZ, pose), this.table, row * ROW_SIZE);
  }

  poseAt(ms: number, out: Pose): Pose {
    return this.motion.sample((ms % this.lapMs) / 1000, out);
  }

  /** The true positions of the measured joints. */
  rowAt(ms: number, out: Float64Array): Float64Array {
    const { table } = this;
    const row = ((ms % this.lapMs) * TABLE_HZ) / 1000;
    const amount = row % 1;
    for (let i = 0, at = Math.floor(row) * ROW_SIZE; i < ROW_SIZE; i++, at++)
      out[i] = table[at] + amount * (table[at + ROW_SIZE] - table[at]);
    return out;
  }
}
