// The expressions and gaze of a .vrma, which VRMC_vrm_animation stores as the transforms of nodes.
import { prepareExpression, type PreparedExpression } from '../face/prepared-expression.ts';
import { FULL_LOOK, LOOK_CHANNELS, getGaze, setGaze } from '../face/gaze.ts';
import { Joint } from '../humanoid/bones.ts';
import { Joints } from '../humanoid/kinematics.ts';
import type { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import { clamp } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import type { Binding } from '../rig/binding.ts';
import type { RigPose } from '../rig/rig.ts';
import { isObject } from '../util/is-object.ts';
import type { ClipChannel } from './clip-player.ts';

/** A file's `VRMC_vrm_animation`, unchecked, with a way from its glTF node numbers to the rig's. */
export interface VrmAnimation {
  extension: unknown;
  /** -1 for a node that the rig lacks. */
  rigNode(gltfNode: number): number;
}

const fieldsOf = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});

/** Reads a .vrma's face as ARKit weights, and its gaze. What the clip does not animate is left untracked. */
export class VrmAnimationFace {
  /** Animated expressions whose names mean nothing here. */
  readonly unknown: string[] = [];
  private readonly expressions: { node: number; expression: PreparedExpression }[] = [];
  private readonly lookAt: number;
  /** Version 1.0 turns the node. Its drafts moved it to the point that is looked at. */
  private readonly looksBy: 'rotation' | 'translation' | undefined;
  private readonly blinks: boolean = false;
  private readonly joints = new Joints();

  constructor(animation: VrmAnimation, channels: readonly ClipChannel[], times: readonly number[]) {
    const { expressions, lookAt } = fieldsOf(animation.extension);
    const nodeOf = (entry: unknown): number => {
      const { node } = fieldsOf(entry);
      return typeof node === 'number' ? animation.rigNode(node) : -1;
    };
    const channelOf = (node: number, path: ClipChannel['path']): ClipChannel | undefined =>
      channels.find((channel) => channel.node === node && channel.path === path);

    const lids = prepareExpression('blink', 'arkit')!.channels;
    const { preset, custom } = fieldsOf(expressions);
    for (const [name, entry] of Object.entries({ ...fieldsOf(custom), ...fieldsOf(preset) })) {
      const channel = channelOf(nodeOf(entry), 'translation');
      // Some exporters key every expression, used or not.
      if (!channel || !times.some((seconds) => channel.at(seconds)[0] > 0)) continue;
      const expression = prepareExpression(name, 'arkit');
      if (expression) this.expressions.push({ node: channel.node, expression });
      else this.unknown.push(name);
      this.blinks ||= lids.some((lid) => expression?.channels.includes(lid));
    }
    this.lookAt = nodeOf(lookAt);
    this.looksBy = (['rotation', 'translation'] as const).find((path) => channelOf(this.lookAt, path));
  }

  /** Call it once `pose` has the body. */
  read(source: RigPose, pose: Pose, binding: Binding | undefined): void {
    if (this.expressions.length === 0 && !this.looksBy) return;
    pose.faceSet = 'arkit';
    pose.face.fill(0);
    pose.tracksLids = this.blinks;
    for (const { node, expression } of this.expressions) expression.add(source.positions[node][0], pose.face);
    if (!this.looksBy) return;

    const eye = pose.rotations[Joint.leftEye];
    if (this.looksBy === 'rotation') quat.copy(eye, source.rotations[this.lookAt]);
    else quat.between(eye, vec3.Z, this.toTarget(source, pose, binding));
    const { yaw, pitch } = getGaze(pose, 0, { yaw: 0, pitch: 0 });
    pose.tracksGaze = true;
    LOOK_CHANNELS.arkit.forEach((looks, side) => {
      setGaze(pose, side, yaw, pitch);
      [yaw, -yaw, pitch, -pitch].forEach((angle, way) => {
        pose.face[looks[way]] = clamp(angle / FULL_LOOK, 0, 1);
      });
    });
  }

  /** From between the eyes to the look-at node, in the head's axes. */
  private toTarget(source: RigPose, pose: Pose, binding: Binding | undefined): vec3.Vec3 {
    const { positions, rotations } = this.joints.update(pose);
    const to = vec3.scale(vec3.create(), source.worldPositions[this.lookAt], binding?.metresPerUnit ?? 1);
    if (binding) vec3.rotate(to, binding.axes, to);
    vec3.untransform(to, positions[Joint.head], rotations[Joint.head], to);
    return vec3.subtract(to, to, pose.shape.eyes);
  }
}
