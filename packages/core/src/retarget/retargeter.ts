import { ARMS, BONE_COUNT, BONE_NAMES, PARENTS } from '../humanoid/bones.ts';
import { Joints } from '../humanoid/kinematics.ts';
import { LIMBS } from '../humanoid/limbs.ts';
import type { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import { DEGREE, smoothstep } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import type { Binding } from '../rig/binding.ts';
import { RigPose, isDescendant } from '../rig/rig.ts';
import { fitAvatar, type Fit } from './fit.ts';
import { carriersOf, findFollowers, type Follower } from './followers.ts';
import { RETARGET_MODES, type RetargetMode, type RetargetOptions } from './options.ts';
import { Targets, type IkGoal } from './targets.ts';

/** How much of the wrist's roll a forearm with no twist bone takes itself. */
const PLAIN_FOREARM_SHARE = 0.5;

/** One node that a frame visits. With neither bone nor follower it only carries nodes that have one. */
interface Step {
  node: number;
  bone: number;
  follower: Follower | undefined;
  /** The share of its hand's roll that a forearm takes. */
  rollShare: number;
  /** Whether its local position is written. If not, it keeps the one it was modelled with. */
  moves: boolean;
}

const LIMB_AXES = Array.from(
  { length: BONE_COUNT },
  (_, bone) => LIMBS.find((limb) => bone >= limb.upper && bone <= limb.end)?.axis ?? vec3.X,
);

const rotation = quat.create();
const roll = quat.create();
const position = vec3.create();
const rigid = vec3.create();

/** Poses any mapped rig from a canonical pose. Preparing is slow; a frame allocates nothing. */
export class Retargeter {
  readonly binding: Binding;
  /** The result, in the rig's own units. Only the `driven` nodes and their ancestors are kept up to date. */
  readonly result: RigPose;
  /** The nodes that a pose sets, parents first, each with the humanoid bone that it goes with. */
  readonly driven: readonly { node: number; bone: number }[];
  /** The undriven nodes above driven ones. Whoever moves one says so in `result`, and the pose makes up for it. */
  readonly carriers: readonly number[];
  /** By limb: where IK draws its end, in the pose's space, in place of the person's own. */
  readonly goals: (IkGoal | undefined)[] = LIMBS.map(() => undefined);
  /** The last pose's own joints: the skeleton before retargeting. */
  readonly person = new Joints();
  readonly targets: Targets;
  /** May be changed between frames. */
  ik: RetargetOptions['ik'];
  private readonly options: RetargetOptions;
  private readonly fromWorld: Quat;
  private readonly origin = vec3.create();
  private unitsPerMetre: number;
  private readonly steps: Step[];
  private readonly rolls = new Float64Array(BONE_COUNT);
  private currentMode: RetargetMode = 'positions';
  private fit: Fit | undefined;

  /** `fromWorld` turns the pose's space into the rig's. By default they are the same, but for the unit. */
  constructor(binding: Binding, options: RetargetOptions = {}, fromWorld: Quat = quat.IDENTITY) {
    const { rig, nodes } = binding;
    this.binding = binding;
    this.options = options;
    this.mode = options.mode ?? 'positions';
    this.ik = options.ik;
    this.fromWorld = quat.from(fromWorld);
    this.unitsPerMetre = 1 / binding.metresPerUnit;
    this.result = new RigPose(rig);
    this.targets = new Targets(binding);
    const followers = findFollowers(binding);
    const driven = rig.nodes.flatMap((_, node) => {
      const bone = followers[node]?.bone ?? nodes.indexOf(node);
      return bone < 0 ? [] : [{ node, bone }];
    });
    const hasTwistBone = (bone: number): boolean =>
      followers.some((follower) => follower?.bone === bone && follower.along > 0.2 && follower.along < 0.95);
    this.driven = driven;
    this.steps = rig.nodes.flatMap((_, node) => {
      if (!driven.some((other) => other.node === node || isDescendant(rig, other.node, node))) return [];
      const bone = nodes.indexOf(node);
      const isPlainForearm = ARMS.some((arm) => arm.lower === bone) && !hasTwistBone(bone);
      return [
        {
          node,
          bone,
          follower: followers[node],
          rollShare: isPlainForearm ? PLAIN_FOREARM_SHARE : 0,
          moves: false,
        },
      ];
    });
    this.carriers = this.steps.filter(({ bone, follower }) => bone < 0 && !follower).map(({ node }) => node);
  }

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

  /** Says where the rig's space lies in the pose's, and how many metres one of its units is there. */
  placeRig(origin: Vec3, turn: Quat, metresPerUnit: number): void {
    vec3.copy(this.origin, origin);
    quat.invert(this.fromWorld, turn);
    this.unitsPerMetre = 1 / (metresPerUnit || 1);
  }

  apply(pose: Pose): RigPose {
    this.setPerson(pose);
    return this.solve();
  }

  /** The first half of `apply`, for setting `goals` from `person` before the second. */
  setPerson(pose: Pose): void {
    if (this.fit?.person !== pose.shape) this.refit(pose);
    this.person.update(pose);
  }

  solve(): RigPose {
    const { result, steps, targets } = this;
    const fit = this.fit!;
    targets.update(this.person, fit, this.ik, this.goals);
    for (let i = 0; i < LIMBS.length; i++) {
      this.measureRoll(LIMBS[i].upper, this.person.rotations[PARENTS[LIMBS[i].upper]]);
      this.measureRoll(LIMBS[i].end, targets.rotations[LIMBS[i].lower]);
    }
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      if (step.bone >= 0) this.writeBone(step, fit);
      else if (step.follower) this.writeFollower(step, step.follower, fit);
      else result.updateNode(step.node);
    }
    return result;
  }

  private refit(pose: Pose): void {
    const { binding, result } = this;
    const fit = fitAvatar(binding, pose.shape, this.mode, this.options);
    const carriers = carriersOf(binding);
    const sizeOf = (bone: number): number => (bone < 0 ? 1 : fit.bones[bone].size);
    const hangsAsModelled = (bone: number): boolean =>
      bone > 0 &&
      fit.bones[bone].pin < 0 &&
      carriers[binding.nodes[bone]] === fit.bones[bone].parent &&
      !this.options.corrections?.[BONE_NAMES[bone]]?.position;
    for (const step of this.steps) {
      const { node, bone, follower } = step;
      step.moves =
        bone >= 0 ? !hangsAsModelled(bone) : follower !== undefined && fit.bones[follower.toward].pin >= 0;
      vec3.copy(result.positions[node], binding.rest.positions[node]);
      if (bone >= 0) result.growth[node] = sizeOf(bone) / sizeOf(carriers[node]);
      result.updateNode(node);
    }
    this.fit = fit;
  }

  private measureRoll(bone: number, parentRotation: Quat): void {
    const local = quat.relative(rotation, parentRotation, this.targets.rotations[bone]);
    const radians = quat.twistAngle(local, LIMB_AXES[bone]);
    // At a half turn the angle changes sign, so what is shared of it must be nothing by then.
    this.rolls[bone] = radians * smoothstep(Math.PI, 120 * DEGREE, Math.abs(radians));
  }

  private writeBone({ node, bone, rollShare, moves }: Step, fit: Fit): void {
    const { targets, result, binding } = this;
    if (moves) {
      const parent = result.parents[node];
      const size = fit.bones[bone].size * binding.metresPerUnit * this.unitsPerMetre;
      const ungrown = (parent < 0 ? 1 : result.worldScales[parent]) * result.restScales[node];
      result.growth[node] = (size * binding.rest.worldScales[node]) / ungrown || 1;
    }
    quat.copy(rotation, targets.rotations[bone]);
    if (rollShare !== 0) {
      quat.multiply(
        rotation,
        rotation,
        quat.fromAxisAngle(roll, LIMB_AXES[bone], rollShare * this.rolls[bone + 1]),
      );
    }
    quat.multiply(rotation, rotation, this.binding.tRotations[bone]);
    this.write(node, moves ? targets.positions[bone] : undefined);
  }

  private writeFollower({ node, moves }: Step, follower: Follower, fit: Fit): void {
    const { positions, rotations } = this.targets;
    const { bone, toward, rollOf } = follower;
    if (moves) {
      vec3.scale(position, follower.offset, fit.bones[bone].size);
      vec3.transform(position, positions[bone], rotations[bone], position);
      vec3.transform(rigid, positions[bone], rotations[bone], fit.bones[toward].ownOffset);
      vec3.addScaled(position, position, vec3.subtract(rigid, positions[toward], rigid), follower.along);
    }
    quat.copy(rotation, rotations[bone]);
    if (rollOf >= 0) {
      quat.fromAxisAngle(roll, LIMB_AXES[bone], follower.rollShare * this.rolls[rollOf]);
      quat.multiply(rotation, rotation, roll);
    }
    quat.multiply(rotation, rotation, follower.tRotation);
    this.write(node, moves ? position : undefined);
  }

  /** Gives a node the world rotation in `rotation`, and this world position if there is one. */
  private write(node: number, worldPosition: Vec3 | undefined): void {
    const { result, fromWorld } = this;
    if (worldPosition) {
      vec3.scale(position, vec3.subtract(position, worldPosition, this.origin), this.unitsPerMetre);
      result.setWorldPosition(node, vec3.rotate(position, fromWorld, position));
      const parent = result.parents[node];
      result.worldScales[node] =
        (parent < 0 ? 1 : result.worldScales[parent]) * result.restScales[node] * result.growth[node];
    } else result.updateNode(node);
    result.setWorldRotation(node, quat.multiply(rotation, fromWorld, rotation));
  }
}
