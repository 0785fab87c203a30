import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import type { RigPose } from '../rig/rig.ts';

/**
 * Sets one node of a `RigPose` from its world transform. This is the retargeter's inner loop, so it holds its
 * own views of the pose and reads each number once.
 */
export class NodeWriter {
  private readonly node: number;
  private readonly parent: number;
  private readonly pose: RigPose;
  private readonly tRotation: Quat;
  private readonly flip: Quat | undefined;
  private readonly position: Vec3;
  private readonly rotation: Quat;
  private readonly worldPosition: Vec3;
  private readonly worldRotation: Quat;
  private readonly parentPosition: Vec3;
  private readonly parentRotation: Quat;

  /** `tRotation` is the node's world rotation in the T-pose. */
  constructor(pose: RigPose, node: number, tRotation: Quat) {
    this.node = node;
    this.parent = pose.parents[node];
    this.pose = pose;
    this.tRotation = tRotation;
    this.flip = pose.flips[node];
    this.position = pose.positions[node];
    this.rotation = pose.rotations[node];
    this.worldPosition = pose.worldPositions[node];
    this.worldRotation = pose.worldRotations[node];
    this.parentPosition = pose.worldPositions[this.parent] ?? vec3.ZERO;
    this.parentRotation = pose.worldRotations[this.parent] ?? quat.IDENTITY;
  }

  /** `turn` is from the T-pose. With no `place`, the node keeps its local position. */
  write(turn: Quat, place: Vec3 | undefined): void {
    const { pose, node, tRotation, position, rotation, worldPosition, worldRotation } = this;
    const { parentPosition, parentRotation } = this;
    const parentScale = this.parent < 0 ? 1 : pose.worldScales[this.parent];
    pose.worldScales[node] = parentScale * pose.restScales[node] * pose.growth[node];

    const ax = turn[0];
    const ay = turn[1];
    const az = turn[2];
    const aw = turn[3];
    const bx = tRotation[0];
    const by = tRotation[1];
    const bz = tRotation[2];
    const bw = tRotation[3];
    const x = (worldRotation[0] = aw * bx + ax * bw + ay * bz - az * by);
    const y = (worldRotation[1] = aw * by + ay * bw + az * bx - ax * bz);
    const z = (worldRotation[2] = aw * bz + az * bw + ax * by - ay * bx);
    const w = (worldRotation[3] = aw * bw - ax * bx - ay * by - az * bz);
    const px = parentRotation[0];
    const py = parentRotation[1];
    const pz = parentRotation[2];
    const pw = parentRotation[3];
    rotation[0] = pw * x - px * w - py * z + pz * y;
    rotation[1] = pw * y - py * w - pz * x + px * z;
    rotation[2] = pw * z - pz * w - px * y + py * x;
    rotation[3] = pw * w + px * x + py * y + pz * z;
    if (this.flip) quat.divide(rotation, rotation, this.flip);

    if (!place) {
      vec3.transform(
        worldPosition,
        parentPosition,
        parentRotation,
        vec3.scale(worldPosition, position, parentScale),
      );
      return;
    }
    const shrink = 1 / (parentScale || 1);
    const dx = ((worldPosition[0] = place[0]) - parentPosition[0]) * shrink;
    const dy = ((worldPosition[1] = place[1]) - parentPosition[1]) * shrink;
    const dz = ((worldPosition[2] = place[2]) - parentPosition[2]) * shrink;
    const tx = 2 * (py * dz - pz * dy);
    const ty = 2 * (pz * dx - px * dz);
    const tz = 2 * (px * dy - py * dx);
    position[0] = dx - pw * tx + py * tz - pz * ty;
    position[1] = dy - pw * ty + pz * tx - px * tz;
    position[2] = dz - pw * tz + px * ty - py * tx;
  }
}
