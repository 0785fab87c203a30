import {
  Joint,
  Retargeter,
  RigError,
  bindRig,
  isBoneName,
  nodeNamed,
  quat,
  vec3,
  type Binding,
  type BoneName,
  type IkBlend,
  type IkEnd,
  type Joints,
  type Mapping,
  type Pose,
  type RetargetMode,
  type RigProfile,
  type VirtualBone,
} from '@kinroom/core';
import { Object3D, type SkinnedMesh, type Vector3 } from 'three';
import { describeRig } from '../load/describe-model.ts';
import { leaveOutOfRig } from '../load/describe-rig.ts';
import { DrivenBone } from './driven-bone.ts';
import { Follower } from './follower.ts';
import { IkBones } from './ik-bones.ts';
import { BODY_PARTS, fullWeights, partOf, readWeights, type LimbWeights } from './limb-weights.ts';
import { findSkeletonCopies } from './skeleton-copies.ts';
import { skinnedMeshesOf } from '../load/skin-survey.ts';

const position = vec3.create();
const rotation = quat.create();
const partWeights = new Float64Array(BODY_PARTS.length);

/** A scale as one number. The mean is much cheaper than a cube root, and as good for a nearly uniform scale. */
const uniform = ({ x, y, z }: Vector3): number =>
  Math.abs(x - y) + Math.abs(y - z) < 1e-5 * x ? (x + y + z) / 3 : Math.cbrt(x * y * z);

interface BoundModel {
  mapping: Mapping;
  binding: Binding;
  objects: readonly Object3D[];
}

function bind(model: Object3D, profile: RigProfile): BoundModel {
  const { rig, objects } = describeRig(model);
  // If the app has scaled the model, that scale is taken as its metres per unit.
  const ownScale = objects[0] === model ? 1 : uniform(model.scale);
  const metresPerUnit = profile.metresPerUnit ?? (ownScale > 0 && ownScale !== 1 ? ownScale : undefined);
  return { ...bindRig(rig, { ...profile, metresPerUnit }), objects };
}

/**
 * Drives a three.js model's own bones from any `Pose`. Poses are in metres, in the space of the model's
 * parent.
 * @example
 * ```ts
 * import { BodyNode } from 'kinroom/client';
 *
 * const body = new BodyNode(model);
 * body.weights.leftLeg = body.weights.rightLeg = 0; // leave the legs to an AnimationMixer
 * body.update(member.pose); // each frame
 * ```
 */
export class BodyNode {
  /** The model that it drives. */
  readonly model: Object3D;
  /**
   * Which of the model's nodes were taken for which bones, with a `confidence` and `notes` on anything
   * doubtful.
   */
  readonly mapping: Mapping;
  readonly binding: Binding;
  /** How strongly the pose moves each part of the body. All are 1 at first. */
  readonly weights: LimbWeights = fullWeights();
  /** How far each hand and foot is drawn to its IK bone, or to its entry in `ikTargets`. */
  ik: Partial<Record<IkEnd, IkBlend>>;
  /** @internal By node of the binding's rig. */
  readonly objects: readonly Object3D[];
  private readonly retargeter: Retargeter;
  private readonly driven: readonly DrivenBone[];
  /** Made on first use. */
  /** @internal False where the model's parent is given the pose's scale instead. */
  takesScale = true;
  /** The factor that a pose has put into the model's transform. */
  private poseScale = 1;
  private ikRig: IkBones | undefined;
  private readonly copies: readonly Follower[];
  private readonly virtualBones: Follower[] = [];
  private readonly culledMeshes: readonly SkinnedMesh[];

  /** Throws `RigError` if the model is no humanoid, or the profile does not fit it. */
  constructor(model: Object3D, profile?: RigProfile);
  /** @internal For a model whose rig is already mapped. */
  constructor(model: Object3D, profile: RigProfile, bound: BoundModel);
  constructor(model: Object3D, profile: RigProfile = {}, bound?: BoundModel) {
    if (!(model as Partial<Object3D> | undefined)?.isObject3D) {
      throw new TypeError("BodyNode needs an Object3D, such as a loaded avatar's scene");
    }
    const { mapping, binding, objects } = bound ?? bind(model, profile);
    this.mapping = mapping;
    this.binding = binding;
    this.model = model;
    this.objects = objects;
    this.retargeter = new Retargeter(this.binding, profile);
    this.ik = structuredClone(profile.ik ?? {});
    const { driven, result } = this.retargeter;
    this.driven = driven.map(
      ({ node, bone }) => new DrivenBone(objects[node], result, node, BODY_PARTS.indexOf(partOf(bone))),
    );
    this.copies = findSkeletonCopies(objects, this.binding);
    this.culledMeshes = skinnedMeshesOf(model).filter((mesh) => mesh.frustumCulled);
    for (const bone of profile.virtualBones ?? []) this.addVirtualBone(bone);
  }

  /** How the model is fitted to the person. It may be changed between frames. */
  get mode(): RetargetMode {
    return this.retargeter.mode;
  }

  set mode(mode: RetargetMode) {
    this.retargeter.mode = mode;
  }

  /**
   * The tallest that `adaptive` draws the model on a person of 1.7 m, in metres.
   * @default 2.3
   */
  get maxHeight(): number {
    return this.retargeter.maxHeight;
  }

  set maxHeight(metres: number) {
    this.retargeter.maxHeight = metres;
  }

  /** Set it on the model that the person looks out of. In `adaptive`, its wrists and head then stay on theirs. */
  get firstPerson(): boolean {
    return this.retargeter.firstPerson;
  }

  set firstPerson(isFirstPerson: boolean) {
    this.retargeter.firstPerson = isFirstPerson;
  }

  /** The last pose's own joints: the skeleton before retargeting. */
  get source(): Joints {
    return this.retargeter.person;
  }

  /** Objects at the person's own wrists and ankles, whatever the avatar's proportions. */
  get ikBones(): Readonly<Record<IkEnd, Object3D>> {
    return this.useIkRig().bones;
  }

  /** Objects for the limbs to reach for in place of their IK bones. */
  get ikTargets(): Partial<Record<IkEnd, Object3D>> {
    return this.useIkRig().targets;
  }

  /** The object that plays a humanoid bone, if one does, or the virtual bone of that name. */
  bone(name: BoneName | (string & {})): Object3D | undefined {
    if (isBoneName(name)) return this.objects[this.binding.nodes[Joint[name]]];
    return this.virtualBones.find(({ object }) => object.name === name)?.object;
  }

  /** @internal The joints of a file's second skeleton that stand for this one. */
  copiesOf(joint: Object3D): Object3D[] {
    return this.copies.filter(({ leader }) => leader === joint).map(({ object }) => object);
  }

  /** Adds a child to `parent` that every update puts where `target` is. */
  addVirtualBone({ name, parent, target }: VirtualBone): Object3D {
    if (isBoneName(name) || this.bone(name))
      throw new RigError(`the bone name ${JSON.stringify(name)} is taken`);
    const [from, to] = [parent, target].map(
      (end) => this.objects[nodeNamed(this.binding.rig, this.mapping, end)],
    );
    const object = Object.assign(new Object3D(), { name });
    leaveOutOfRig(object);
    from.add(object);
    this.virtualBones.push(new Follower(object, to));
    this.updateFollowers();
    return object;
  }

  /**
   * Poses the model. Call it once a frame: after an `AnimationMixer` to override it, or before it to be
   * overridden. A scaled pose multiplies the model's `position` and `scale` by its own.
   */
  update(pose: Pose): void {
    const { retargeter, driven, weights, culledMeshes } = this;
    // The retargeter works at ordinary size, so the model is read and written at that.
    this.resize(1);
    this.readCarriers();
    const scale = this.resize(this.takesScale ? pose.scale : 1);
    retargeter.ik = this.ik;
    retargeter.setPerson(pose);
    this.ikRig?.update(this.model, retargeter, scale);
    retargeter.solve();
    readWeights(partWeights, weights);
    this.resize(1);
    for (let i = 0; i < driven.length; i++) driven[i].write(partWeights);
    this.resize(scale);
    if (this.objects[0] === this.model) this.ikRig?.followModel(this.model, scale);
    // three.js keeps the first bounds that it computes, and a moving body soon leaves them.
    for (let i = 0; i < culledMeshes.length; i++) culledMeshes[i].frustumCulled = false;
    this.updateFollowers();
  }

  /** Puts the bones back as they were, until the next `update`. */
  restore(): void {
    this.resize(1);
    for (const bone of this.driven) bone.release();
    for (const mesh of this.culledMeshes) mesh.frustumCulled = true;
    this.ikRig?.space.removeFromParent();
    this.updateFollowers();
  }

  /** Restores the model and takes the virtual bones off it. */
  dispose(): void {
    this.restore();
    for (const { object } of this.virtualBones.splice(0)) object.removeFromParent();
  }

  private resize(scale: number): number {
    const { model, poseScale } = this;
    if (scale === poseScale) return scale;
    model.position.divideScalar(poseScale).multiplyScalar(scale);
    model.scale.divideScalar(poseScale).multiplyScalar(scale);
    return (this.poseScale = scale);
  }

  private useIkRig(): IkBones {
    if (!this.ikRig) (this.ikRig = new IkBones()).update(this.model, this.retargeter, this.poseScale);
    return this.ikRig;
  }

  /** Tells the retargeter where the app has put the model and the undriven nodes, so that it can allow for them. */
  private readCarriers(): void {
    const { retargeter, objects, model } = this;
    const { carriers, result } = retargeter;
    if (objects[0] !== model) {
      read(model, position, rotation);
      retargeter.placeRig(position, rotation, uniform(model.scale));
    } else retargeter.placeRig(vec3.ZERO, quat.IDENTITY, 1);
    for (let i = 0; i < carriers.length; i++) {
      const node = carriers[i];
      read(objects[node], result.positions[node], result.rotations[node]);
      result.growth[node] = uniform(objects[node].scale) / result.restScales[node];
    }
  }

  private updateFollowers(): void {
    const { copies, virtualBones } = this;
    if (copies.length + virtualBones.length === 0) return;
    this.model.updateWorldMatrix(true, true);
    for (let i = 0; i < copies.length; i++) copies[i].update();
    for (let i = 0; i < virtualBones.length; i++) virtualBones[i].update();
  }
}

function read(
  { position: at, quaternion }: Object3D,
  outPosition: Float64Array,
  outRotation: Float64Array,
): void {
  vec3.set(outPosition, at.x, at.y, at.z);
  quat.set(outRotation, quaternion.x, quaternion.y, quaternion.z, quaternion.w);
  if (Math.abs(quaternion.lengthSq() - 1) > 1e-6) quat.normalize(outRotation, outRotation);
}
