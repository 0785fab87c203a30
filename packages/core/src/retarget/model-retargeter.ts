import { ALL_FACE_CHANNELS } from '../face/channels.ts';
import { planAnyFace } from '../face/find-shapes.ts';
import { FACE_REGIONS } from '../face/names.ts';
import { shapesNamedIn } from '../face/plan.ts';
import { faceSettings } from '../face/reader-settings.ts';
import { FaceReader } from '../face/reader.ts';
import { Joint } from '../humanoid/bones.ts';
import { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import { clamp } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import { RigError, type Rig } from '../rig/rig.ts';
import { bindRig, type RigProfile } from './profile.ts';
import { Retargeter } from './retargeter.ts';

/** One node's transform relative to its parent, as glTF has it. Each `apply` overwrites it. */
export interface PosedNode {
  /** Its index in the rig's `nodes`. */
  readonly node: number;
  /** In the model's units. */
  readonly position: Vec3;
  /** A quaternion: x, y, z, w. */
  readonly rotation: Quat;
  /** Along x, y and z. */
  readonly scale: Vec3;
}

const turn = quat.create();

/**
 * Fits a pose's body and face to a model in any engine: numbers to copy to its nodes and morph targets. Make one for each
 * person. Making one is slow, but a frame allocates nothing.
 * @example
 * ```ts
 * import { ModelRetargeter, type Rig } from 'kinroom/core';
 *
 * declare const rig: Rig; // your engine's nodes at rest, parents first
 * const retargeter = new ModelRetargeter(rig, [['jawOpen', 'eyeBlinkLeft', 'eyeBlinkRight']]);
 * retargeter.apply(member.pose);
 * for (const { node, position, rotation, scale } of retargeter.nodes) console.log(node, position, rotation, scale);
 * const [jawOpen] = retargeter.weights[0];
 * ```
 */
export class ModelRetargeter {
  /** Fits the body. Its `mode`, `maxHeight`, `ik` and `firstPerson` may be changed between frames. */
  readonly body: Retargeter;
  /** The nodes that a pose sets, parents first. Leave the others at rest. */
  readonly nodes: readonly PosedNode[];
  /** By mesh and morph target, from 0 to 1. One that is no known expression stays 0. */
  readonly weights: readonly Float64Array[];
  private readonly face: FaceReader;
  /** By channel: the weights that it feeds. */
  private readonly feeds = ALL_FACE_CHANNELS.map(
    (): { weights: Float64Array; shape: number; gain: number }[] => [],
  );
  /** The pose with its jaw opened, for a model with no shape that does that. */
  private readonly opened: Pose | undefined;
  private poseScale = 1;

  /**
   * `morphTargets` has the names of each mesh's. Throws `RigError` if the rig is no humanoid, or the profile does not
   * fit it.
   */
  constructor(rig: Rig, morphTargets: readonly (readonly string[])[] = [], profile: RigProfile = {}) {
    rig.nodes.forEach(({ parent }, node) => {
      if (!(Number.isInteger(parent) && parent >= -1 && parent < node))
        throw new RigError(`the parent of node ${node} must be an earlier node or -1, not ${String(parent)}`);
    });
    const { binding } = bindRig(rig, profile);
    const absent = shapesNamedIn(profile.face).find((name) => !morphTargets.flat().includes(name));
    if (absent !== undefined)
      throw new RigError(
        `in the profile, face.shapes names ${JSON.stringify(absent)}, which is no morph target`,
      );
    const { driven, result } = (this.body = new Retargeter(binding, profile));
    this.nodes = driven.map(({ node }) => ({
      node,
      position: result.positions[node],
      rotation: result.rotations[node],
      scale: vec3.from(rig.nodes[node].scale),
    }));

    const { meshes, needsJaw } = planAnyFace({ meshes: morphTargets }, profile.face);
    const drive = profile.eyes?.drive ?? 'auto';
    // Beside eye bones, a shape might turn the eyeballs a second time.
    const looks = drive === 'morphs' || (drive === 'auto' && binding.nodes[Joint.leftEye] < 0);
    this.face = new FaceReader(faceSettings(profile));
    this.weights = morphTargets.map(({ length }) => new Float64Array(length));
    meshes.forEach((links, mesh) => {
      for (const { channel, shape, gain } of links)
        if (looks || FACE_REGIONS[channel] !== 'look')
          this.feeds[channel].push({ weights: this.weights[mesh], shape, gain });
    });
    this.opened = needsJaw && binding.nodes[Joint.jaw] >= 0 ? new Pose() : undefined;
  }

  /** The scale to give the parent of the rig's top nodes. Keep that at the origin of the pose's space, and unturned. */
  get rootScale(): number {
    return this.poseScale * this.body.binding.metresPerUnit;
  }

  /** Overwrites `nodes`, `weights` and `rootScale`. */
  apply(pose: Pose): void {
    const { face, opened, nodes } = this;
    face.read(pose);
    this.writeWeights();
    if (opened) {
      quat.fromYawPitchRoll(turn, 0, face.jawAngle, 0);
      quat.multiply(opened.copy(pose).rotations[Joint.jaw], pose.rotations[Joint.jaw], turn);
    }
    const { growth, rig } = this.body.apply(opened ?? pose);
    this.poseScale = pose.scale;
    for (let i = 0; i < nodes.length; i++) {
      const { node, scale } = nodes[i];
      for (let axis = 0; axis < 3; axis++) scale[axis] = rig.nodes[node].scale[axis] * growth[node];
    }
  }

  private writeWeights(): void {
    const { face, weights: meshes } = this;
    for (let mesh = 0; mesh < meshes.length; mesh++) meshes[mesh].fill(0);
    for (let i = 0; i < face.count; i++) {
      const feeds = this.feeds[face.channels[i]];
      for (let at = 0; at < feeds.length; at++)
        feeds[at].weights[feeds[at].shape] += feeds[at].gain * face.weights[i];
    }
    for (let mesh = 0; mesh < meshes.length; mesh++) {
      const weights = meshes[mesh];
      for (let shape = 0; shape < weights.length; shape++) weights[shape] = clamp(weights[shape], 0, 1);
    }
  }
}
