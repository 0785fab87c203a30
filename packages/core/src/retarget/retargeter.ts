import { GazeLimits } from '../face/gaze.ts';
import { ARMS, BODY_BONE_COUNT, BONE_NAMES, JOINT_COUNT, Joint, LEGS } from '../humanoid/bones.ts';
import { Joints } from '../humanoid/kinematics.ts';
import { LIMBS } from '../humanoid/limbs.ts';
import { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import type { Binding } from '../rig/binding.ts';
import { RigPose, isDescendant } from '../rig/rig.ts';
import { fitAvatar, type RetargetFit } from './fit.ts';
import { carriersOf, followersOf, type FollowerNode } from './followers.ts';
import type { RetargetMemory } from './memory.ts';
import { NodeWriter } from './node-writer.ts';
import {
  DEFAULT_MAX_HEIGHT,
  DEFAULT_MODE,
  RETARGET_MODES,
  type RetargetMode,
  type RetargetOptions,
} from './options.ts';
import { LIMB_AXES, Rolls } from './rolls.ts';
import { Targets, type IkGoal } from './targets.ts';

/** How much of the wrist's roll a forearm with no twist bone takes itself. */
const PLAIN_FOREARM_SHARE = 0.5;

/** One node that a frame visits. With no bone it only carries nodes that have one. */
interface Step {
  node: number;
  /** The bone that it plays, or that it follows. */
  bone: number;
  follower: FollowerNode | undefined;
  /** Whether it moves with a finger, an eye or the jaw. */
  isSmall: boolean;
  writer: NodeWriter;
  /** The bone whose roll it takes `rollShare` of, or -1. */
  rollOf: number;
  rollShare: number;
}

const rotation = quat.create();
const swing = quat.create();
const position = vec3.create();
const rigid = vec3.create();

/**
 * Fits any `Pose` to one rig, as plain data. For a three.js model, `BodyNode` does this and moves the bones
 * too. Making one is slow, but a frame allocates nothing.
 * @example
 * ```ts
 * import { describeRig } from 'kinroom/client';
 * import { Retargeter, bindRig } from 'kinroom/core';
 *
 * const { binding } = bindRig(describeRig(model).rig);
 * const retargeter = new Retargeter(binding, { mode: 'rotations' });
 * const { positions, rotations } = retargeter.apply(member.pose); // by node
 * ```
 */
export class Retargeter {
  readonly binding: Binding;
  /**
   * The last result, in the rig's own units. Only the nodes that a pose moves, and their ancestors, are kept
   * up to date.
   */
  readonly result: RigPose;
  /** The nodes that a pose sets, parents first, each with the humanoid bone that it goes with. */
  readonly driven: readonly { node: number; bone: number }[];
  /** @internal The undriven nodes above driven ones. Whoever moves one says so in `result`, and the pose makes up for it. */
  readonly carriers: readonly number[];
  /** @internal By limb: where IK draws its end, in the pose's space, in place of the person's own. */
  readonly goals: (IkGoal | undefined)[] = LIMBS.map(() => undefined);
  /** @internal */
  readonly targets: Targets;
  /** By hand and foot: how far it is pulled to where the person's is. It may be changed between frames. */
  ik: RetargetOptions['ik'];
  /** @internal While true, fingers, eyes and jaw keep their local transforms, which saves work. */
  holdsSmallBones = false;
  private readonly options: RetargetOptions;
  private readonly joints = new Joints();
  private readonly steps: Step[];
  /** Small bones that hang outside the body would be left behind. */
  private readonly canHold: boolean;
  /** By node: 1 if its local position is written. If not, it keeps the one it was modelled with. */
  private readonly moves: Float64Array;
  /** By node: what its parent's world scale times its growth must come to, with a unit of one metre; 0 to inherit. */
  private readonly sizes: Float64Array;
  private readonly rolls: Rolls;
  private readonly gaze: GazeLimits;
  /** With the fit, everything that lasts from one frame to the next. */
  private readonly lasting: readonly Float64Array[];
  private readonly fromWorld: Quat;
  private readonly origin = vec3.create();
  private unitsPerMetre: number;
  private jointsNeeded: number;
  private currentMode = DEFAULT_MODE;
  private heightLimit = DEFAULT_MAX_HEIGHT;
  private pose: Pose | undefined;
  private ordinary: Pose | undefined;
  private fit: RetargetFit | undefined;
  private isHolding = false;

  /** `fromWorld` turns the pose's space into the rig's. By default they are the same, but for the unit. */
  constructor(binding: Binding, options: RetargetOptions = {}, fromWorld: Quat = quat.IDENTITY) {
    this.binding = binding;
    this.options = options;
    this.mode = options.mode ?? DEFAULT_MODE;
    this.ik = options.ik;
    this.gaze = new GazeLimits(options.eyes?.drive === 'morphs' ? { drive: 'none' } : options.eyes);
    this.fromWorld = quat.from(fromWorld);
    this.unitsPerMetre = 1 / binding.metresPerUnit;
    this.result = new RigPose(binding.rig);
    this.targets = new Targets(binding);
    this.steps = planSteps(binding, this.result);
    this.driven = this.steps.flatMap(({ node, bone, follower }) =>
      bone < 0 ? [] : [{ node, bone: follower?.goesWith ?? bone }],
    );
    const carriers = carriersOf(binding);
    this.canHold = this.steps.every(({ node, isSmall }) => !isSmall || carriers[node] >= Joint.head);
    this.carriers = this.steps.flatMap(({ node, bone }) => (bone < 0 ? [node] : []));
    this.rolls = new Rolls(this.steps.map(({ rollOf }) => rollOf).filter((bone) => bone >= 0));
    this.moves = new Float64Array(binding.rig.nodes.length);
    this.sizes = this.moves.slice();
    const { positions, rotations, growth } = this.result;
    const locals = [positions, rotations].map(([{ buffer }]) => new Float64Array(buffer));
    this.lasting = [...locals, growth, this.moves, this.sizes, this.rolls.lastWrists];
    this.jointsNeeded = 1 + Math.max(LEGS[1].end, ...this.driven.map(({ bone }) => bone));
  }

  /** How the rig is fitted to the person. It may be changed between frames. */
  get mode(): RetargetMode {
    return this.currentMode;
  }

  set mode(mode: RetargetMode) {
    if (!RETARGET_MODES.includes(mode)) {
      throw new RangeError(
        `the mode must be one of ${RETARGET_MODES.join(', ')}, not ${JSON.stringify(mode)}`,
      );
    }
    this.currentMode = mode;
    this.fit = undefined;
  }

  /**
   * The tallest that `adaptive` draws the avatar on a person of 1.7 m, in metres. It is in proportion on anyone else.
   * @default 2.3
   */
  get maxHeight(): number {
    return this.heightLimit;
  }

  set maxHeight(metres: number) {
    if (!(metres > 0))
      throw new RangeError(`maxHeight must be a number of metres above 0, not ${String(metres)}`);
    if (metres !== this.heightLimit) this.fit = undefined;
    this.heightLimit = metres;
  }

  /**
   * Set it on the avatar that the person looks out of. In `adaptive`, its wrists then stay on theirs whatever its arms
   * must do, and its head stays on theirs.
   */
  get firstPerson(): boolean {
    return this.targets.isFirstPerson;
  }

  set firstPerson(isFirstPerson: boolean) {
    this.targets.isFirstPerson = isFirstPerson;
  }

  /** @internal The last pose's own joints: the skeleton before retargeting. Those the rig lacks cost nothing until now. */
  get person(): Joints {
    const done = this.isHolding ? BODY_BONE_COUNT : this.jointsNeeded;
    if (this.pose && done < JOINT_COUNT) this.joints.update(this.pose, done);
    this.jointsNeeded = JOINT_COUNT;
    return this.joints;
  }

  /** @internal Says where the rig's space lies in the pose's, and how many metres one of its units is there. */
  placeRig(origin: Vec3, turn: Quat, metresPerUnit: number): void {
    vec3.copy(this.origin, origin);
    quat.invert(this.fromWorld, turn);
    this.unitsPerMetre = 1 / (metresPerUnit || 1);
  }

  /**
   * Fits a pose to the rig. Returns `result`, which the next call overwrites. It is of ordinary size: to show a scaled
   * pose, scale the rig's space by `pose.scale`.
   */
  apply(pose: Pose): RigPose {
    this.setPerson(pose);
    return this.solve();
  }

  /** @internal `apply`, for one of many people who share this retargeter. The result holds until the next one's turn. */
  applyFor(memory: RetargetMemory, pose: Pose): RigPose {
    const { lasting } = this;
    const { arrays, person } = memory;
    const isKept = person !== undefined && this.fit !== undefined;
    this.heightLimit = memory.maxHeight;
    this.firstPerson = memory.firstPerson;
    if (isKept) {
      this.currentMode = memory.mode;
      memory.recallFit(this.fit!);
      for (let i = 0; i < lasting.length; i++) lasting[i].set(arrays[i]);
    } else {
      this.mode = memory.mode;
      this.rolls.lastWrists.fill(0);
    }
    this.apply(pose);
    if (!isKept || person !== pose.shape) memory.keepFit(this.fit!);
    for (let i = 0; i < lasting.length; i++) (arrays[i] ??= lasting[i].slice()).set(lasting[i]);
    return this.result;
  }

  /** @internal The first half of `apply`, for setting `goals` from `person` before the second. */
  setPerson(given: Pose): void {
    const pose = given.scale === 1 ? given : (this.ordinary ??= new Pose()).copy(given).resize(1);
    const isFitted = this.fit?.person === pose.shape;
    if (!isFitted) this.refit(pose);
    // A new fit has no small bones to keep yet.
    this.isHolding = this.holdsSmallBones && isFitted && this.canHold;
    this.pose = pose;
    this.targets.seated = pose.seated;
    this.joints.update(pose, 0, this.isHolding ? BODY_BONE_COUNT : this.jointsNeeded);
  }

  /** @internal */
  solve(): RigPose {
    const { result, steps, targets, fromWorld, origin, unitsPerMetre, isHolding, moves, sizes } = this;
    const { parents, growth, worldScales } = result;
    const isTurned = fromWorld[0] !== 0 || fromWorld[1] !== 0 || fromWorld[2] !== 0;
    const isMoved = isTurned || unitsPerMetre !== 1 || origin[0] !== 0 || origin[1] !== 0 || origin[2] !== 0;
    targets.update(this.joints, this.fit!, this.ik, this.goals, !isHolding);
    if (!isHolding) this.limitGaze();
    this.rolls.update(this.joints.rotations, targets.rotations);
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      const { node, bone, follower } = step;
      if (bone < 0 || (isHolding && step.isSmall)) {
        result.updateNode(node);
        continue;
      }
      let turn = step.rollOf < 0 ? targets.rotations[bone] : this.rolled(step);
      if (follower?.swing) turn = this.swung(turn, follower.swing);
      if (isTurned) turn = quat.multiply(rotation, fromWorld, turn);
      let place: Vec3 | undefined;
      if (moves[node] !== 0) place = follower ? this.placeFollower(follower) : targets.positions[bone];
      if (place && isMoved) place = this.inRigSpace(place);
      if (sizes[node] !== 0) {
        growth[node] =
          (sizes[node] * unitsPerMetre) / ((parents[node] < 0 ? 1 : worldScales[parents[node]]) || 1);
      }
      step.writer.write(turn, place);
    }
    return result;
  }

  private refit(pose: Pose): void {
    const { binding, result } = this;
    const { nodes, rest, metresPerUnit } = binding;
    const fit = fitAvatar(binding, pose.shape, this.mode, this.options, this.heightLimit);
    const carriers = carriersOf(binding);
    const stretches = (bone: number): boolean =>
      fit.bones[bone].pin >= 0 ||
      (fit.isAdaptive && ARMS.some(({ lower, end }) => bone === lower || bone === end));
    const hangsAsModelled = (bone: number): boolean =>
      bone > 0 &&
      !stretches(bone) &&
      !this.steps.some(
        ({ node, follower }) =>
          follower?.swing &&
          isDescendant(binding.rig, nodes[bone], node) &&
          follower.bone === fit.bones[bone].parent,
      ) &&
      carriers[nodes[bone]] === fit.bones[bone].parent &&
      !this.options.corrections?.[BONE_NAMES[bone]]?.position;
    for (const { node, bone, follower } of this.steps) {
      if (bone < 0) continue;
      const moves = follower ? follower.isDetached || stretches(follower.toward) : !hangsAsModelled(bone);
      const inherited = rest.worldScales[rest.parents[node]] ?? 1;
      this.moves[node] = Number(moves);
      this.sizes[node] =
        moves && (!follower || follower.isDetached)
          ? fit.bones[bone].skinSize * metresPerUnit * inherited
          : 0;
      result.growth[node] = 1;
      vec3.copy(result.positions[node], rest.positions[node]);
    }
    this.fit = fit;
  }

  private limitGaze(): void {
    const { gaze, joints, targets } = this;
    for (let side = 0; side < 2; side++) {
      const eye = Joint.leftEye + side;
      if (this.binding.nodes[eye] < 0 || !gaze.read(this.pose!, side)) continue;
      quat.fromYawPitchRoll(rotation, gaze.yaw, gaze.pitch, 0);
      quat.multiply(rotation, joints.rotations[Joint.head], rotation);
      quat.multiply(targets.rotations[eye], rotation, this.fit!.bones[eye].turn);
    }
  }

  private rolled({ bone, rollOf, rollShare }: Step): Quat {
    quat.fromAxisAngle(rotation, LIMB_AXES[bone], rollShare * this.rolls.angles[rollOf]);
    return quat.multiply(rotation, this.targets.rotations[bone], rotation);
  }

  /** Blending the two directions keeps it continuous, since it falls to nothing at a half turn. */
  private swung(turn: Quat, { of, share, from, to }: NonNullable<FollowerNode['swing']>): Quat {
    vec3.rotate(rigid, turn, from);
    vec3.lerp(position, rigid, vec3.rotate(position, this.targets.rotations[of], to), share);
    return quat.multiply(rotation, quat.between(swing, rigid, position), turn);
  }

  private placeFollower({ bone, toward, offset, along }: FollowerNode): Vec3 {
    const { positions, rotations } = this.targets;
    const { bones } = this.fit!;
    vec3.addScaled(rigid, vec3.scale(rigid, offset, bones[bone].size), bones[toward].ownOffset, -along);
    vec3.lerp(position, positions[bone], positions[toward], along);
    return vec3.transform(position, position, rotations[bone], rigid);
  }

  private inRigSpace(point: Vec3): Vec3 {
    vec3.scale(position, vec3.subtract(position, point, this.origin), this.unitsPerMetre);
    return vec3.rotate(position, this.fromWorld, position);
  }
}

function planSteps(binding: Binding, result: RigPose): Step[] {
  const { rig, nodes, tRotations } = binding;
  const followers = followersOf(binding);
  const hasTwistBone = (bone: number): boolean =>
    followers.some((follower) => follower?.bone === bone && follower.along > 0.2 && follower.along < 0.95);
  const isVisited = followers.map((follower, node) => follower !== undefined || nodes.includes(node));
  for (let node = isVisited.length; node-- > 0;) {
    const { parent } = rig.nodes[node];
    if (parent >= 0) isVisited[parent] ||= isVisited[node];
  }
  return followers.flatMap((follower, node) => {
    const bone = follower?.bone ?? nodes.indexOf(node);
    if (!isVisited[node]) return [];
    const toward = follower?.swing?.of ?? follower?.toward ?? bone;
    const isPlainForearm = toward === bone && ARMS.some((arm) => arm.lower === bone) && !hasTwistBone(bone);
    return {
      node,
      bone,
      follower,
      isSmall: toward >= BODY_BONE_COUNT,
      writer: new NodeWriter(result, node, follower?.tRotation ?? tRotations[bone] ?? quat.IDENTITY),
      rollOf: isPlainForearm ? bone + 1 : (follower?.rollOf ?? -1),
      rollShare: isPlainForearm ? PLAIN_FOREARM_SHARE : (follower?.rollShare ?? 0),
    };
  });
}
