import {
  DEFAULT_MAX_HEIGHT,
  adaptationOf,
  checkProfile,
  uploadIdOf,
  visibleParts,
  type Appearance,
  type Build,
  type FaceReport,
  type Pose,
  type RetargetMode,
  type RigProfile,
} from '@kinroom/core';
import {
  Bone,
  Group,
  Object3D,
  PropertyBinding,
  Sphere,
  type ColorRepresentation,
  type Skeleton,
  type SkinnedMesh,
} from 'three';
import { absentShapeError } from '../../model/face/face-node.ts';
import { AVATAR_LIMITS, type AvatarLimits } from '../../model/load/avatar-limits.ts';
import { BodyNode } from '../../model/nodes/body-node.ts';
import { VrmNode } from '../../model/nodes/vrm-node.ts';
import { loadAvatar, type AvatarSource, type LoadedAvatar } from '../../model/load/load-avatar.ts';
import { fetchUploadManifest, uploadFolder } from '../../model/load/upload-files.ts';
import type { Renderer } from '../../model/renderer.ts';
import type { Wardrobe } from '../../wardrobe/wardrobe.ts';
import type { BakedMesh } from '../../wardrobe/bake/bake.ts';
import { CopyPose, type CopyPoseOptions } from './copy-pose.ts';
import { FigureHead } from './figure-head.ts';
import type { FigureLook } from './figure-look.ts';
import { FigureOutfit } from './figure-outfit.ts';
import { FigureSprings } from './figure-springs.ts';
import { MasterPose } from './master-pose.ts';
import { MasterSkeleton } from '../../wardrobe/bake/master-skeleton.ts';
import type { MergeOptions } from '../merge/merge.ts';
import { loadPartSprings } from './springs.ts';
import { SkinMeasures, capFactor } from '../skin-measures.ts';
import { disposeModel, meshesOf } from '../../model/meshes.ts';
import { prepareWholeAvatar } from './whole-avatar.ts';

/** The options of `new Figure`. */
export interface FigureOptions {
  /** Makes the parts thicker or thinner, bone by bone. */
  build?: Build;
  /** How the figure is fitted to the person. @default that of the master's profile, or else `'adaptive'` */
  mode?: RetargetMode;
}

/** The options of `Figure.dressed`. */
export interface DressedOptions {
  /** The detail level; 0 is the finest. @default 0 */
  level?: number;
  /** Merges the parts into one mesh. @default false */
  merge?: boolean;
}

/** The options of `Figure.whole`. */
export interface WholeOptions {
  /** Lets KTX2 textures stay compressed on the GPU. Without it they are expanded. A VRM's toon materials need it if it is a `WebGPURenderer`. */
  renderer?: Renderer;
  /** Overrides what kinroom finds in the model's rig. */
  profile?: RigProfile;
  /** How the figure is fitted to the person. @default that of the profile, or else `'adaptive'` */
  mode?: RetargetMode;
  /** Overrides some of `AVATAR_LIMITS`. */
  limits?: Partial<AvatarLimits>;
  /** Aborts the download. */
  signal?: AbortSignal;
}

/** The radius of the bounds around the hips, which serve for sorting and rays. A figure is never culled. */
const BOUNDS_METRES = 3;

/**
 * One person as plain three.js bones and skinned meshes, outside the instanced crowd. Poses are in metres, in
 * the figure's own space. A scaled pose multiplies the figure's `scale` by its own.
 * @example
 * ```ts
 * import { Figure, Wardrobe } from 'kinroom/client';
 * import { checkAppearance } from 'kinroom/core';
 *
 * const wardrobe = await Wardrobe.load();
 * const outfit = checkAppearance(wardrobe.manifest, { parts: { top: 'hoodie' } });
 * const figure = await Figure.dressed(wardrobe, outfit);
 * scene.add(figure);
 * figure.update(member.pose, 1 / 60); // each frame
 * ```
 */
export class Figure extends Object3D {
  /** The skeleton that it is a copy of. Bake its parts for this. */
  readonly master: MasterSkeleton;
  /** What drives its bones. Use it to find a bone, or to change the mode, limb weights or IK. */
  readonly body: BodyNode;
  /** What all the parts given to `wear` are skinned to. */
  readonly skeleton: Skeleton;
  /** @internal A room gives one to each member's figure. */
  look: FigureLook | undefined;
  private readonly masterPose: MasterPose;
  private readonly avatar: LoadedAvatar | undefined;
  private readonly vrmNode: VrmNode | undefined;
  private readonly springs: FigureSprings | undefined;
  private readonly outfit: FigureOutfit;
  private readonly head: FigureHead;
  private readonly copies: CopyPose[] = [];
  private readonly bounds = new Sphere(undefined, BOUNDS_METRES);
  /** Made on first use after a change of parts. */
  private skinMeasures: SkinMeasures | undefined;
  private heightLimit = DEFAULT_MAX_HEIGHT;
  /** Whether `body.maxHeight` allows for the parts that are worn now. */
  private isCapped = true;
  private frame = 0;
  /** The last pose's count of teleports. */
  private cuts = NaN;
  /** The last pose's scale, which is a factor in the figure's own. */
  private poseScale = 1;

  /** A bare copy of the master's skeleton, to dress. */
  constructor(master: MasterSkeleton, options?: FigureOptions);
  /** @internal The figure takes over the avatar that the master was made from. */
  constructor(master: MasterSkeleton, options: FigureOptions, avatar: LoadedAvatar);
  constructor(master: MasterSkeleton, { build, mode }: FigureOptions = {}, avatar?: LoadedAvatar) {
    super();
    const { mapping, binding, profile } = master;
    const model = avatar?.scene ?? new Group();
    const objects = avatar ? master.objects : createBones(master, model);
    this.master = master;
    this.avatar = avatar;
    this.vrmNode = avatar?.vrm && new VrmNode(avatar);
    if (master.springs && !avatar) this.springs = new FigureSprings(master, objects);
    this.body = new BodyNode(
      model,
      { ...profile, mode: mode ?? profile.mode },
      { mapping, binding, objects },
    );
    this.body.takesScale = false;
    this.masterPose = new MasterPose(master, build, objects);
    this.skeleton = this.masterPose.skeleton;
    this.add(model, this.masterPose);
    const { body, masterPose, copies } = this;
    this.outfit = new FigureOutfit(masterPose);
    this.head = new FigureHead({ root: this, master, body, masterPose, copies, vrm: avatar?.vrm });
  }

  /** Makes a figure in an outfit from a wardrobe. Get the appearance from `checkAppearance`, or from a member. */
  static async dressed(
    wardrobe: Wardrobe,
    appearance: Appearance,
    { level = 0, merge = false }: DressedOptions = {},
  ): Promise<Figure> {
    const { manifest, master } = wardrobe;
    const parts = await Promise.all(visibleParts(manifest, appearance).map(({ id }) => wardrobe.part(id)));
    const build = appearance.build === undefined ? undefined : manifest.builds[appearance.build];
    const figure = new Figure(master, { build, mode: appearance.mode });
    for (const { entry, levels } of parts) {
      const tint = entry.tint === undefined ? undefined : appearance.tints[entry.tint];
      figure.wear(entry.slot, levels[Math.min(level, levels.length - 1)], tint);
    }
    if (merge) figure.merge();
    return figure;
  }

  /** Makes a figure from a glTF or VRM file. Rejects with one line if it is over a limit, or is no humanoid. */
  static async whole(
    source: AvatarSource,
    { renderer, profile, mode, limits, signal }: WholeOptions = {},
  ): Promise<Figure> {
    const avatar = await loadAvatar(source, {
      renderer,
      signal,
      vrm: true,
      limits: { ...AVATAR_LIMITS, ...limits },
    });
    checkProfile(profile ?? {});
    prepareWholeAvatar(avatar, profile?.face);
    const figure = new Figure(new MasterSkeleton(avatar.scene, profile), { mode }, avatar);
    const absent = profile?.face?.shapes && figure.faceReport.absent.at(0);
    if (absent !== undefined) throw absentShapeError(absent);
    return figure;
  }

  /** Makes a figure of an uploaded avatar's finest level, from the server at `url`. It needs no room. */
  static async uploaded(
    url: string,
    reference: string,
    options: Pick<WholeOptions, 'renderer' | 'mode' | 'signal'> = {},
  ): Promise<Figure> {
    const folder = uploadFolder(url, uploadIdOf(reference) ?? reference);
    const { levels, profile, skeleton } = await fetchUploadManifest(folder);
    const bones = Object.fromEntries(
      Object.entries(skeleton.humanoid).map(([bone, node]) => [bone, skeleton.nodes[node].name]),
    );
    return Figure.whole(folder + levels.at(-1)!.file, {
      ...options,
      profile: { ...profile, bones, metresPerUnit: 1, up: '+y', forward: '+z' },
    });
  }

  /** What was found of the face in all that is worn, what drives it and what is missing. */
  get faceReport(): FaceReport {
    return this.head.report;
  }

  /**
   * The tallest that `adaptive` draws it on a person of 1.7 m, in metres, with the parts given to `wear`.
   * @default 2.3
   */
  get maxHeight(): number {
    return this.heightLimit;
  }

  set maxHeight(metres: number) {
    const factor =
      this.avatar || this.outfit.geometries.length === 0 ? 1 : capFactor(this.master, this.measures);
    this.body.maxHeight = metres * factor;
    this.heightLimit = metres;
    this.isCapped = true;
  }

  /** @internal Of a whole avatar's own meshes, and the parts given to `wear`. */
  get measures(): SkinMeasures {
    return (this.skinMeasures ??= new SkinMeasures(this.master, [
      ...(this.avatar && this.master.rig.skin ? [this.master.rig.skin] : []),
      ...this.outfit.geometries,
    ]));
  }

  /**
   * Set it on the figure that the person looks out of. Its hands then stay on theirs, and its head and whatever else
   * would block their view are on `OWN_HEAD_LAYER` alone.
   */
  get firstPerson(): boolean {
    return this.head.isHidden;
  }

  set firstPerson(isOn: boolean) {
    this.head.isHidden = this.body.firstPerson = isOn;
  }

  /** Replaces what a slot holds with meshes baked for `master`. Hide the returned object to hide the part. */
  wear(slot: string, meshes: readonly BakedMesh[], tint?: ColorRepresentation): Object3D {
    return this.change(() => this.outfit.wear(slot, meshes, tint));
  }

  /** Wears a loaded model that keeps its own skeleton. Each wearer needs its own load or clone of it. */
  async copyPose(
    part: Pick<LoadedAvatar, 'scene' | 'vrm'>,
    options: CopyPoseOptions = {},
  ): Promise<CopyPose> {
    const springs = await loadPartSprings(part, options);
    if (part.scene.parent instanceof Figure) {
      throw new Error('the part is already worn: give each figure its own load or clone of it');
    }
    const { master, skeleton, copies } = this;
    const copy = new CopyPose(
      part,
      { master, skeleton, parts: copies, measure: () => this.measures },
      options,
      springs,
    );
    this.change(() => {
      copies.push(copy);
      this.add(part.scene);
    });
    return copy;
  }

  /** Empties a slot, or gives a copy-pose part back. Throws if another part follows it. */
  takeOff(part: string | CopyPose): void {
    if (typeof part === 'string') return this.change(() => this.outfit.takeOff(part));
    if (!this.copies.includes(part)) return;
    const follower = this.copies.find(({ leader }) => leader === part);
    if (follower)
      throw new Error(`${JSON.stringify(follower.model.name)} follows this part: take it off first`);
    this.change(() => {
      this.copies.splice(this.copies.indexOf(part), 1);
      part.release();
    });
  }

  /** Merges the visible parts given to `wear` into one mesh, until the next change of part. */
  merge(options?: MergeOptions): void {
    this.change(() => this.outfit.merge(options));
  }

  /** Call once a frame, with the seconds since the last call. With no pose, the bones stay as the app set them. */
  update(pose: Pose | undefined, seconds = 0): void {
    const { copies, vrmNode } = this;
    const cuts = pose?.cuts ?? (this.cuts || 0);
    const teleported = cuts !== this.cuts || (pose !== undefined && pose.scale !== this.poseScale);
    this.cuts = cuts;
    this.frame++;
    if (pose) {
      if (!this.isCapped) this.maxHeight = this.heightLimit;
      if (pose.scale !== this.poseScale)
        this.scale.divideScalar(this.poseScale).multiplyScalar((this.poseScale = pose.scale));
      this.body.update(pose);
      this.bounds.center.fromArray(pose.hips).divideScalar(pose.scale);
      this.head.update(pose);
    }
    this.springs?.update(pose, seconds);
    if (!vrmNode && copies.length === 0) return;
    this.body.model.updateWorldMatrix(true, true);
    vrmNode?.step(seconds, teleported);
    for (let i = 0; i < copies.length; i++) copies[i].update(this.frame, seconds, teleported);
  }

  /** Frees what is the figure's own. Baked meshes and copy-pose models stay, for others may wear them. */
  override dispose(): void {
    this.head.release();
    this.outfit.unmerge();
    for (const copy of this.copies.splice(0)) copy.release();
    this.masterPose.dispose();
    if (this.avatar) disposeModel(this.avatar.scene);
    this.removeFromParent();
    // Older releases of three.js have none.
    super.dispose?.();
  }

  /** Makes a change to what is worn, and redoes what depends on it. */
  private change<Result>(edit: () => Result): Result {
    const { firstPerson } = this;
    this.head.release();
    try {
      return edit();
    } finally {
      for (const mesh of meshesOf(this.masterPose)) (mesh as SkinnedMesh).boundingSphere = this.bounds;
      this.skinMeasures = undefined;
      this.isCapped = !adaptationOf(this.master.binding);
      this.firstPerson = firstPerson;
    }
  }
}

/** A bone for each node of the master's rig, at rest, under `model`. */
function createBones({ rig }: MasterSkeleton, model: Object3D): Bone[] {
  const bones: Bone[] = [];
  for (const { name, parent, position, rotation, scale } of rig.nodes) {
    const bone = new Bone();
    // As three.js's loaders name them, so that a clip made for the skeleton's file finds them.
    bone.name = PropertyBinding.sanitizeNodeName(name);
    bone.userData.name = name;
    bone.position.fromArray(position);
    bone.quaternion.fromArray(Array.from(rotation));
    bone.scale.fromArray(scale);
    (bones[parent] ?? model).add(bone);
    bones.push(bone);
  }
  return bones;
}
