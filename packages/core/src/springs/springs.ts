// Spring bones, as VRMC_springBone 1.0 defines them. Its step depends on the frame rate, so this one is the same at
// 60 Hz, and at any other rate is what that many sixtieths of a second would add up to.
import type { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import { views } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import type { Binding } from '../rig/binding.ts';
import { isDescendant, type RigPose } from '../rig/rig.ts';
import { Colliders } from './colliders.ts';
import { Constraint } from './constraints.ts';
import type { SpringRig } from './spring-rig.ts';

const TICKS_PER_SECOND = 60;
/** After a longer gap, nobody knows how the body got to where it is. */
const LONGEST_STEP_SECONDS = 0.25;
/** Hips that move faster than this many metres a second, at the avatar's own size, have jumped. */
const GREATEST_SPEED = 30;
const FADE_SECONDS = 0.3;
/** A push in a shorter step gives no more speed than in one of this many ticks. */
const SHORTEST_PUSH = 0.5;

/** A node that swings. Lengths are in the rig's units, at its rest size. */
interface Swinging {
  /** Its place in a person's tails and velocities. */
  index: number;
  tail: Vec3;
  hitRadius: number;
  /** What each adds to the velocity in a tick. */
  stiffness: number;
  gravity: Vec3;
  /** The share of the velocity that a tick keeps. */
  kept: number;
  colliders: Int32Array;
  /** Its place in `frameNodes`. 0 is no centre. */
  frame: number;
}

const bone = vec3.create();
const restBone = vec3.create();
const free = vec3.create();
const force = vec3.create();
const turn = quat.create();

/** Where a node was in the last step and is in this one. */
class Frame {
  readonly last = vec3.create();
  readonly now = vec3.create();
  readonly rotation = quat.create();
  /** From the last step to this one. */
  readonly turn = quat.create();
}

type SpringBinding = Pick<Binding, 'nodes' | 'metresPerUnit'> & { rest: RigPose };

/**
 * The springs of one rig, with its constraints only if given their class, since a wardrobe has none. Any number of
 * people may share it, each with a `SpringMotion`.
 */
export class SpringChains {
  /** How many bones swing, which is about what a step costs. */
  readonly jointCount: number;
  readonly rest: RigPose;
  readonly metresPerUnit: number;
  readonly constraints: readonly Constraint[];
  readonly colliders: Colliders;
  /** The nodes that swing and all below them, parents first. */
  readonly moved: Int32Array;
  /** By node. */
  readonly joints: (Swinging | undefined)[];
  /** The hips, and then the centres. */
  readonly frameNodes: number[];
  /** By frame: whether it is outside the body. A pose travels by the hips, so such a centre goes along with them. */
  readonly isOutside: readonly boolean[];

  /** Whatever would move a humanoid bone is left out: the pose decides those. */
  constructor({ rest, nodes, metresPerUnit }: SpringBinding, rig: SpringRig, Kind?: typeof Constraint) {
    const [hips] = nodes;
    const isPosed = new Uint8Array(rest.parents.length);
    for (const humanoid of nodes)
      for (let node = humanoid; node >= 0; node = rest.parents[node]) isPosed[node] = 1;
    this.rest = rest;
    this.metresPerUnit = metresPerUnit;
    this.constraints = Kind
      ? rig.constraints.filter(({ node }) => !isPosed[node]).map((data) => new Kind(rest, data))
      : [];
    this.colliders = new Colliders(rig.colliders);
    this.joints = Array.from(rest.parents, () => undefined);
    this.frameNodes = [hips];
    let count = 0;
    for (const { joints, colliders, center } of rig.chains) {
      if (center !== undefined && !this.frameNodes.includes(center, 1)) this.frameNodes.push(center);
      const shared = {
        colliders: Int32Array.from(colliders),
        frame: center === undefined ? 0 : this.frameNodes.indexOf(center, 1),
      };
      for (const { node, tail, hitRadius, stiffness, drag, gravity } of joints) {
        if (isPosed[node] || this.joints[node] || !(Math.hypot(...tail) > 0)) continue;
        this.joints[node] = {
          index: count++,
          tail: vec3.from(tail),
          hitRadius,
          stiffness: stiffness / TICKS_PER_SECOND,
          gravity: vec3.scale(vec3.create(), vec3.from(gravity), 1 / TICKS_PER_SECOND),
          // Just under 1, since the sums divide by what is lost.
          kept: Math.min(1 - 1e-6, Math.max(0, 1 - drag)),
          ...shared,
        };
      }
    }
    this.jointCount = count;
    const moved = new Set<number>();
    rest.parents.forEach((parent, node) => (this.joints[node] || moved.has(parent)) && moved.add(node));
    this.moved = Int32Array.from(moved);
    this.isOutside = this.frameNodes.map((node) => node !== hips && !isDescendant(rest.rig, node, hips));
  }

  /** The state for one more person. */
  createMotion(): SpringMotion {
    return new SpringMotion(this);
  }
}

/** How one person's springs are moving. */
export class SpringMotion {
  readonly springs: SpringChains;
  /** While false, the bones ease back to rest and then cost nothing. Constraints always run. */
  isOn = true;
  /** How much of the swing shows. */
  private weight = 0;
  private cuts = 0;
  private platform = 0;
  /** A change of scale moves the rig's whole space, which must swing nothing. */
  private scale = 1;
  private readonly tails: readonly Vec3[];
  /** In the rig's units a tick. */
  private readonly velocities: readonly Vec3[];
  private readonly frames: readonly Frame[];
  /** This step's length, and its sums for the last drag asked for. */
  private ticks = 0;
  private kept = -1;
  private keptInStep = 0;
  private gained = 0;

  constructor(springs: SpringChains) {
    const { jointCount } = springs;
    const data = new Float64Array(6 * jointCount);
    this.springs = springs;
    this.tails = views(data, 0, jointCount, 3);
    this.velocities = views(data, 3 * jointCount, jointCount, 3);
    this.frames = springs.frameNodes.map(() => new Frame());
  }

  /**
   * Turns the constrained and swinging nodes of `pose`, whose world transforms must be up to date and Y up. A swing goes
   * into world transforms only, so nothing of it is left for the next person. `seconds` is the time since the last call.
   */
  update(
    pose: RigPose,
    { cuts, platform, scale = 1 }: Pick<Pose, 'cuts' | 'platform'> & { scale?: number },
    seconds: number,
  ): void {
    const { constraints, colliders, moved, joints, jointCount } = this.springs;
    for (let i = 0; i < constraints.length; i++) constraints[i].apply(pose);
    const isNew = this.weight === 0;
    if (jointCount === 0 || (isNew && !this.isOn)) return;

    const isTimed = seconds >= 0 && seconds <= LONGEST_STEP_SECONDS;
    const step = isTimed ? seconds : 1 / TICKS_PER_SECOND;
    const hasJumped =
      this.moveFrames(pose, step) ||
      !isTimed ||
      cuts !== this.cuts ||
      platform !== this.platform ||
      scale !== this.scale;
    this.scale = scale;
    this.cuts = cuts;
    this.platform = platform;
    this.ticks = step * TICKS_PER_SECOND;
    this.kept = -1;
    this.weight = Math.max(0, Math.min(1, this.weight + (this.isOn ? step : -step) / FADE_SECONDS));

    colliders.place(pose);
    for (let i = 0; i < moved.length; i++) {
      const node = moved[i];
      const joint = joints[node];
      pose.updateNode(node);
      if (!joint) continue;
      vec3.scale(restBone, joint.tail, pose.worldScales[node]);
      vec3.rotate(restBone, pose.worldRotations[node], restBone);
      if (isNew) this.start(joint, pose.worldPositions[node]);
      else if (hasJumped || joint.frame > 0) this.carry(joint, this.frames[hasJumped ? 0 : joint.frame]);
      this.swing(joint, pose, node);
    }
  }

  /** Returns whether the hips went farther than a body can. */
  private moveFrames({ worldPositions, worldRotations, worldScales }: RigPose, seconds: number): boolean {
    const { frameNodes, isOutside, rest, metresPerUnit } = this.springs;
    const hips = frameNodes[0];
    for (let i = 0; i < frameNodes.length; i++) {
      const { last, now, rotation, turn } = this.frames[i];
      const node = frameNodes[i];
      vec3.copy(last, now);
      vec3.copy(now, worldPositions[isOutside[i] ? hips : node]);
      now[1] = worldPositions[node][1];
      quat.divide(turn, worldRotations[node], rotation);
      quat.copy(rotation, worldRotations[node]);
    }
    const growth = Math.max(1, worldScales[hips] / rest.worldScales[hips]);
    const farthest = GREATEST_SPEED * growth * Math.max(seconds, 1 / TICKS_PER_SECOND);
    return vec3.distance(this.frames[0].last, this.frames[0].now) * metresPerUnit > farthest;
  }

  private start({ index }: Swinging, head: Vec3): void {
    vec3.add(this.tails[index], head, restBone);
    this.velocities[index].fill(0);
  }

  /** Takes a tail along with a frame, so that the frame's movement swings nothing. */
  private carry({ index }: Swinging, { last, now, turn }: Frame): void {
    const tail = this.tails[index];
    vec3.transform(tail, now, turn, vec3.subtract(tail, tail, last));
    vec3.rotate(this.velocities[index], turn, this.velocities[index]);
  }

  private swing(joint: Swinging, pose: RigPose, node: number): void {
    const { ticks, weight } = this;
    const { kept } = joint;
    const tail = this.tails[joint.index];
    const velocity = this.velocities[joint.index];
    const head = pose.worldPositions[node];
    const growth = Math.abs(pose.worldScales[node] / this.springs.rest.worldScales[node]);
    const length = vec3.length(restBone);
    if (kept !== this.kept) {
      this.kept = kept;
      this.keptInStep = kept ** ticks;
      this.gained = (1 - this.keptInStep) / (1 - kept);
    }
    // Each tick, velocity = kept × velocity + force, and the tail moves by it. These are the geometric sums.
    const coasted = kept * this.gained;
    const driven = (ticks - coasted) / (1 - kept);
    for (let k = 0; k < 3; k++) {
      force[k] = growth * ((joint.stiffness * restBone[k]) / length + joint.gravity[k]);
      free[k] = tail[k] - head[k] + coasted * velocity[k] + driven * force[k];
    }
    const reach = vec3.length(free);
    if (!(reach > 0 && reach < Infinity)) return this.start(joint, head);
    vec3.scale(bone, free, length / reach);
    this.springs.colliders.pushOut(joint.colliders, head, bone, joint.hitRadius * growth);
    const push = 1 / Math.max(ticks, SHORTEST_PUSH);
    for (let k = 0; k < 3; k++) {
      velocity[k] = this.keptInStep * velocity[k] + this.gained * force[k] + push * (bone[k] - free[k]);
      tail[k] = head[k] + bone[k];
    }
    if (weight < 1) vec3.lerp(bone, restBone, bone, weight);
    const rotation = pose.worldRotations[node];
    quat.multiply(rotation, quat.between(turn, restBone, bone), rotation);
  }
}

/** The springs and constraints of one rig. */
export class Springs extends SpringChains {
  constructor(binding: SpringBinding, rig: SpringRig) {
    super(binding, rig, Constraint);
  }
}
