// A BVH hierarchy as a rig, and its frames as poses of that rig.
import * as quat from '../math/quat.ts';
import { DEGREE } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import { RigPose, type Rig } from '../rig/rig.ts';
import type { Bvh } from './bvh-parser.ts';

const UNIT_AXES = [vec3.X, vec3.Y, vec3.Z];
const MEAN_OF_FRAMES = 400;
const turn = quat.create();

export class BvhRig {
  /** With all rotations zero. */
  readonly zero: Rig;
  /** The clip's mean pose, for a file whose zero pose is no pose at all. Joints above `top` are unturned. */
  readonly meanBelow: (top: number) => Rig;
  private readonly bvh: Bvh;
  /** Position channels replace a joint's offset, except in the files where they are added to it. */
  private addsOffsets = false;

  constructor(bvh: Bvh) {
    this.bvh = bvh;
    const offsets = this.rigOf((joint) => [bvh.joints[joint].offset, quat.IDENTITY]);
    let mean = this.meanPose(offsets);
    const moved = bvh.joints.flatMap(({ parent, channels, offset }, joint) =>
      parent >= 0 && channels.some((channel) => channel.kind === 'position')
        ? [Math.sign(vec3.length(vec3.from(offset)) - 4 * vec3.length(mean.positions[joint]))]
        : [],
    );
    this.addsOffsets = moved.reduce((sum, sign) => sum + sign, 0) > 0;
    if (this.addsOffsets) mean = this.meanPose(offsets);

    // Where channels give a bone's length, its offset may be anything. Joints that travel keep theirs.
    const first = this.pose(0, new RigPose(offsets));
    const position = (joint: number): ArrayLike<number> => {
      const steady =
        vec3.distance(first.positions[joint], mean.positions[joint]) <
        0.1 * vec3.length(mean.positions[joint]);
      return bvh.joints[joint].parent >= 0 && steady ? mean.positions[joint] : bvh.joints[joint].offset;
    };
    this.zero = this.rigOf((joint) => [position(joint), quat.IDENTITY]);
    this.meanBelow = (top) =>
      this.rigOf((joint) => [position(joint), joint > top ? mean.rotations[joint] : quat.IDENTITY]);
  }

  pose(frame: number, out: RigPose): RigPose {
    const values = this.bvh.frames[frame];
    this.bvh.joints.forEach(({ offset, channels, column, parent }, joint) => {
      const position = out.positions[joint];
      const rotation = quat.copy(out.rotations[joint], quat.IDENTITY);
      position.set(offset);
      channels.forEach(({ kind, axis }, i) => {
        const value = values[column + i];
        if (kind === 'position')
          position[axis] = this.addsOffsets && parent >= 0 ? offset[axis] + value : value;
        if (kind === 'rotation') {
          quat.multiply(rotation, rotation, quat.fromAxisAngle(turn, UNIT_AXES[axis], value * DEGREE));
        }
      });
    });
    return out.update();
  }

  /** Frame numbers spread over the clip: enough for a mean. */
  spread(): number[] {
    const { length } = this.bvh.frames;
    const count = Math.min(length, MEAN_OF_FRAMES);
    return Array.from({ length: count }, (_, i) => Math.floor((i * length) / count));
  }

  private meanPose(rig: Rig): RigPose {
    const mean = new RigPose(rig);
    const pose = new RigPose(rig);
    this.spread().forEach((frame, count) => {
      this.pose(frame, pose);
      rig.nodes.forEach((_, joint) => {
        vec3.lerp(mean.positions[joint], mean.positions[joint], pose.positions[joint], 1 / (count + 1));
        quat.slerp(mean.rotations[joint], mean.rotations[joint], pose.rotations[joint], 1 / (count + 1));
      });
    });
    return mean;
  }

  private rigOf(rest: (joint: number) => [position: ArrayLike<number>, rotation: ArrayLike<number>]): Rig {
    return {
      nodes: this.bvh.joints.map(({ name, parent }, joint) => {
        const [position, rotation] = rest(joint);
        return { name, parent, position, rotation, scale: [1, 1, 1], isJoint: true };
      }),
    };
  }
}
