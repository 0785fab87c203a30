// The `adaptive` mode, for an avatar that is not shaped like a person: it keeps its own proportions, and takes over
// what the person touches and where they stand.
import { ARMS, Joint } from '../../humanoid/bones.ts';
import type { Joints } from '../../humanoid/kinematics.ts';
import type { Placed } from '../../humanoid/limbs.ts';
import { DEFAULT_SHAPE } from '../../humanoid/shape.ts';
import * as quat from '../../math/quat.ts';
import * as vec3 from '../../math/vec3.ts';
import type { Vec3 } from '../../math/vec3.ts';
import type { Binding } from '../../rig/binding.ts';
import type { LimbPlacer, SizedFit } from '../adaptation.ts';
import { avatarBody } from '../body/avatar-body.ts';
import { PlacedBody, personBody } from '../body/body.ts';
import { reachWithArm } from './arm.ts';
import { HandGoals } from './hand-goals.ts';
import { liftOverFoot, placeSeated } from './seated-stance.ts';
import { placeStance, shiftBody } from './stance.ts';

const from = vec3.create();
const to = vec3.create();
const swing = quat.create();

export class AdaptivePose implements LimbPlacer {
  private readonly binding: Binding;
  private readonly avatar: PlacedBody;
  private readonly person: PlacedBody;
  private readonly goals: HandGoals;

  /** `update` reads the person's joints, and changes the avatar's. */
  constructor(binding: Binding, avatar: Placed, person: Joints) {
    const { nodes, shape } = binding;
    this.binding = binding;
    this.avatar = new PlacedBody(avatarBody(binding), avatar);
    this.person = new PlacedBody(personBody(DEFAULT_SHAPE), person);
    const { stumps } = this.avatar.body;
    const armLengths = ARMS.map(({ upper, lower, end }, side) =>
      nodes[upper] < 0 ? Infinity : shape.lengths[lower] + shape.lengths[end] + stumps[side],
    );
    this.goals = new HandGoals(this.avatar, this.person, armLengths);
  }

  update(fit: SizedFit, isFirstPerson: boolean, seated: number): void {
    const { avatar, person, binding } = this;
    if (person.body.shape !== fit.person) person.body = personBody(fit.person);
    avatar.size = fit.bones[Joint.hips].size;
    avatar.placeVolumes();
    person.placeVolumes();
    if (binding.hasLegs) placeStance(avatar, person, binding.nodes);
    if (!binding.hasLegs || isFirstPerson) this.followHead();
    if (binding.hasLegs && seated > 0) placeSeated(avatar, person, binding.nodes, seated, isFirstPerson);
    shiftBody(avatar, fit.bones[Joint.hips].offset);

    if (!isFirstPerson) {
      this.moveWristsToStumps(1);
      this.goals.update();
      if (binding.hasLegs && seated > 0)
        for (let side = 0; side < 2; side++) liftOverFoot(this.goals.hands[side].goal, avatar, side, seated);
    }
    for (let side = 0; side < 2; side++)
      this.placeArm(
        side,
        isFirstPerson ? person.joints.positions[ARMS[side].end] : this.goals.hands[side].goal,
      );
    if (!isFirstPerson) this.moveWristsToStumps(-1);
  }

  /** An arm whose hand cannot turn is solved as if its wrist were in the middle of that hand. -1 moves it back. */
  private moveWristsToStumps(way: number): void {
    const { joints, body, size } = this.avatar;
    for (let side = 0; side < 2; side++) {
      if (body.stumps[side] === 0) continue;
      const wrist = joints.positions[ARMS[side].end];
      vec3.normalize(from, vec3.subtract(from, wrist, joints.positions[ARMS[side].lower]));
      vec3.addScaled(wrist, wrist, from, way * size * body.stumps[side]);
    }
  }

  /**
   * Keeps the avatar's head where it is on the person's when both stand. A wearer needs that: short legs let an avatar
   * down less far than the person crouches, which would put its chest in front of their eyes.
   */
  private followHead(): void {
    const { avatar, person, binding } = this;
    const { shape, floor, eyes } = avatar.body;
    const theirs = person.body.shape.rest;
    vec3.subtract(from, shape.rest[Joint.head], binding.hasLegs ? shape.rest[Joint.hips] : eyes);
    vec3.subtract(to, theirs[Joint.head], binding.hasLegs ? theirs[Joint.hips] : person.body.eyes);
    if (binding.hasLegs) {
      from[1] = shape.rest[Joint.head][1] - floor;
      to[1] = theirs[Joint.head][1];
    }
    vec3.subtract(from, vec3.scale(from, from, avatar.size), to);
    vec3.transform(to, person.joints.positions[Joint.head], person.joints.rotations[Joint.upperChest], from);
    shiftBody(avatar, vec3.subtract(to, to, avatar.joints.positions[Joint.head]));
  }

  private placeArm(side: number, goal: Vec3): void {
    const { nodes } = this.binding;
    const { positions, rotations } = this.avatar.joints;
    const { upper, lower, end } = ARMS[side];
    if (nodes[upper] >= 0 && nodes[lower] >= 0) return reachWithArm(this.avatar, side, goal);
    // An arm of one bone can only point at the goal.
    const only = nodes[upper] >= 0 ? upper : lower;
    if (nodes[only] >= 0) {
      quat.between(
        swing,
        vec3.subtract(from, positions[end], positions[only]),
        vec3.subtract(to, goal, positions[only]),
      );
      quat.multiply(rotations[only], swing, rotations[only]);
    }
    vec3.copy(positions[end], goal);
  }
}
