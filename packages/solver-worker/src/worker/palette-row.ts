// The room's palette has one row an avatar, laid out as the RGBA float texture that draws it.
import {
  FaceReader,
  RetargetMemory,
  Retargeter,
  type Binding,
  type FaceSettings,
  type FitSettings,
  type Pose,
  type RigProfile,
  type SpringMotion,
} from '@kinroom/core';

/** Where things are in a row, in floats. */
export const RowAt = {
  /** The page's to write: where the hips are, and how the avatar is turned about them, times the member's scale. */
  origin: 0,
  /** Also the page's: 1 if no part has a shape that opens the mouth. */
  needsJaw: 3,
  turn: 4,
  /** How far the farthest bone is from the hips, and the most metres that a unit of the rig has become, with its build. */
  spread: 8,
  scale: 9,
  activeChannels: 10,
  /** Radians that the jaw bone opens, where it is needed. */
  jawAngle: 11,
  /** Pairs of a place in `ALL_FACE_CHANNELS` and its weight, for the active channels only. */
  face: 12,
  /** The page's to write: the member's tint, and their opacity. */
  look: 152,
  /** Three rows of four a bone, relative to the hips so that 32 bits hold them anywhere in the world. */
  bones: 156,
} as const;

export function rowSize(boneCount: number): number {
  return RowAt.bones + 12 * boneCount;
}

/** The skeleton that parts are skinned to. */
export interface PaletteSkeleton {
  binding: Binding;
  profile?: RigProfile;
  /** `faceSettings(profile)`. */
  face: FaceSettings;
  /** The rig's nodes, in the palette's order. */
  bones: ArrayLike<number>;
  /** One column-major matrix a bone, with any build folded in. */
  inverseBinds: Float64Array;
}

/** What the springs' script sets as `kinroomSprings`. `stored` is a wardrobe's springs, as its file has them. */
export type SpringsFor = (binding: Binding, stored: unknown) => SpringMotion | undefined;

/** What all the writers of one skeleton share. */
class SharedRig {
  readonly retargeter: Retargeter;
  readonly face: FaceReader;
  readonly bones: Int32Array;
  /** The nodes that no pose drives. They ride their parents. */
  readonly riders: Int32Array;

  constructor({ binding, profile, face, bones }: PaletteSkeleton) {
    const { driven, carriers } = (this.retargeter = new Retargeter(binding, profile));
    const posed = new Set([...driven.map(({ node }) => node), ...carriers]);
    this.face = new FaceReader(face);
    this.bones = Int32Array.from(bones);
    this.riders = Int32Array.from(binding.rig.nodes.keys()).filter((node) => !posed.has(node));
  }
}

const sharedRigs = new WeakMap<Binding, SharedRig>();

/** The most that the build thickens any bone, or 1. It does so along two of an inverse bind's three axes. */
function greatestThickness({ binding, bones, inverseBinds }: PaletteSkeleton): number {
  const squares = Array.from(bones, (node, bone) => {
    const size =
      Math.hypot(...inverseBinds.subarray(16 * bone, 16 * bone + 12)) * binding.rest.worldScales[node];
    return (size ** 2 - 1) / 2 || 1;
  });
  return Math.sqrt(Math.max(1, ...squares));
}

/** The master pose of one avatar: the skinning matrices and face weights that all its parts share. */
export class RowWriter {
  /** From `new Springs(binding, springRig).createMotion()`. Without it, spring bones only ride along. */
  springs: SpringMotion | undefined;
  /** How many of the bones get a matrix, from the first. */
  boneCount: number;
  private readonly rig: SharedRig;
  private readonly memory: RetargetMemory;
  private readonly inverseBinds: Float64Array;
  private readonly thickness: number;

  constructor(skeleton: PaletteSkeleton, settings: FitSettings = {}) {
    this.rig = sharedRigs.get(skeleton.binding) ?? new SharedRig(skeleton);
    sharedRigs.set(skeleton.binding, this.rig);
    this.memory = new RetargetMemory({ ...settings, mode: settings.mode ?? skeleton.profile?.mode });
    this.boneCount = skeleton.bones.length;
    this.inverseBinds = skeleton.inverseBinds;
    this.thickness = greatestThickness(skeleton);
  }

  /** Gives it a wardrobe's springs, if it has none yet and the solver's script has loaded. */
  useSprings(stored: unknown): void {
    this.springs ??= (Reflect.get(globalThis, 'kinroomSprings') as SpringsFor | undefined)?.(
      this.rig.retargeter.binding,
      stored,
    );
  }

  /** Without `detail` the face is at rest, and fingers and eyes stay as they last were. `seconds` is since the last write. */
  write(pose: Pose, out: Float32Array, start: number, detail = true, seconds = 0): void {
    const { retargeter, riders } = this.rig;
    retargeter.holdsSmallBones = !detail;
    const result = retargeter.applyFor(this.memory, pose);
    for (let i = 0; i < riders.length; i++) result.updateNode(riders[i]);
    this.springs?.update(result, pose, seconds);
    this.writeBones(pose, out, start);
    if (detail) this.writeFace(pose, out, start);
    else out[start + RowAt.activeChannels] = out[start + RowAt.jawAngle] = 0;
  }

  /** A jaw bone's opening included. */
  private writeFace(pose: Pose, out: Float32Array, start: number): void {
    const { face } = this.rig;
    face.read(pose);
    out[start + RowAt.activeChannels] = face.count;
    out[start + RowAt.jawAngle] = face.jawAngle;
    for (let i = 0, at = start + RowAt.face; i < face.count; i++) {
      out[at++] = face.channels[i];
      out[at++] = face.weights[i];
    }
  }

  private writeBones({ hips, scale: poseScale }: Pose, out: Float32Array, start: number): void {
    const { inverseBinds } = this;
    const { bones, retargeter } = this.rig;
    const { worldPositions, worldRotations, worldScales } = retargeter.result;
    const { metresPerUnit, rest } = retargeter.binding;
    let spread = 0;
    let scale = 0;
    for (let bone = 0; bone < this.boneCount; bone++) {
      const node = bones[bone];
      const rotation = worldRotations[node];
      const position = worldPositions[node];
      const x = rotation[0];
      const y = rotation[1];
      const z = rotation[2];
      const w = rotation[3];
      const size = worldScales[node] * metresPerUnit;
      const xx = size * (1 - 2 * (y * y + z * z));
      const xy = size * 2 * (x * y - w * z);
      const xz = size * 2 * (x * z + w * y);
      const yx = size * 2 * (x * y + w * z);
      const yy = size * (1 - 2 * (x * x + z * z));
      const yz = size * 2 * (y * z - w * x);
      const zx = size * 2 * (x * z - w * y);
      const zy = size * 2 * (y * z + w * x);
      const zz = size * (1 - 2 * (x * x + y * y));
      const px = position[0] * metresPerUnit - hips[0] / poseScale;
      const py = position[1] * metresPerUnit - hips[1] / poseScale;
      const pz = position[2] * metresPerUnit - hips[2] / poseScale;
      const at = start + RowAt.bones + 12 * bone;
      for (let column = 0, from = 16 * bone; column < 4; column++, from += 4) {
        const a = inverseBinds[from];
        const b = inverseBinds[from + 1];
        const c = inverseBinds[from + 2];
        const d = inverseBinds[from + 3];
        out[at + column] = xx * a + xy * b + xz * c + px * d;
        out[at + 4 + column] = yx * a + yy * b + yz * c + py * d;
        out[at + 8 + column] = zx * a + zy * b + zz * c + pz * d;
      }
      const distance = px * px + py * py + pz * pz;
      const growth = size / rest.worldScales[node];
      if (distance > spread) spread = distance;
      if (growth > scale) scale = growth;
    }
    out[start + RowAt.spread] = Math.sqrt(spread);
    out[start + RowAt.scale] = scale * this.thickness;
  }
}
