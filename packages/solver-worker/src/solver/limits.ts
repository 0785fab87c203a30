import { DEGREE, Joint, PARENTS, clamp, quat, smoothstep, vec3, type Quat, type Vec3 } from '@kinroom/core';
import { TRUNK_BONES, type Guess } from './guess.ts';

/** By place in `TRUNK_BONES`: how far a bone may turn from its neighbour toward the head. */
const TRUNK_LIMITS = [60, 45, 45, 60, 70, 40, 40].map((degrees) => degrees * DEGREE);
/** How slowly a fully folded limb changes direction. */
const FOLDED_SECONDS = 0.4;
const MAX_SWIVEL_A_SECOND = 720 * DEGREE;

/** Pulls `rotation` back to within `limit` of `from`. */
export function limitTurn(rotation: Quat, from: Quat, limit: number): Quat {
  const angle = quat.angle(rotation, from);
  if (angle <= limit) return rotation;
  // At a half turn the nearer way round changes sides, so by then none of it may be left.
  return quat.slerp(rotation, from, rotation, (limit / angle) * smoothstep(Math.PI, Math.PI / 2, angle));
}

/** The head is known, so the limits work down from it. */
export function limitTrunk({ rotations }: Guess, head: Quat): void {
  for (let bone = Joint.neck; bone >= 0; bone--) {
    limitTurn(rotations[bone], bone === Joint.neck ? head : rotations[bone + 1], TRUNK_LIMITS[bone]);
  }
  for (let i = Joint.head; i < TRUNK_BONES.length; i++) {
    limitTurn(rotations[TRUNK_BONES[i]], rotations[PARENTS[TRUNK_BONES[i]]], TRUNK_LIMITS[i]);
  }
}

const axis = vec3.create();
const wanted = vec3.create();
const cross = vec3.create();
const turn = quat.create();

/** An elbow's or knee's direction, which swivels toward what is wanted and so can never flip. */
export class Swivel {
  readonly pole = vec3.create();
  private readonly axis = vec3.create();

  reset(): void {
    this.pole.fill(0);
  }

  /** Moves `end` out to at least `shortest` from `root`. So near, its own direction would swing wildly, so it leans on the last. */
  keepOpen(root: Vec3, end: Vec3, shortest: number, seconds: number): void {
    const lacking = shortest - vec3.distance(root, end);
    if (lacking <= 0) return;
    vec3.addScaled(
      axis,
      vec3.subtract(axis, end, root),
      this.axis,
      (lacking * FOLDED_SECONDS) / (seconds + 1e-4),
    );
    const height = end[1];
    vec3.addScaled(end, root, vec3.normalize(axis, axis), shortest);
    end[1] = Math.max(end[1], height);
  }

  update(root: Vec3, end: Vec3, toward: Vec3, seconds: number): Vec3 {
    const { pole } = this;
    vec3.normalize(axis, vec3.subtract(axis, end, root));
    vec3.reject(wanted, toward, axis);
    vec3.normalize(
      pole,
      vec3.reject(pole, vec3.rotate(pole, quat.between(turn, this.axis, axis), pole), axis),
    );
    vec3.copy(this.axis, axis);
    if (!(vec3.dot(pole, pole) > 0.5)) return vec3.normalize(pole, wanted);

    // A direction nearly along the limb says little about which way it bends.
    const most = MAX_SWIVEL_A_SECOND * seconds * smoothstep(0, 0.35, vec3.length(wanted));
    const angle = Math.atan2(vec3.dot(vec3.cross(cross, pole, wanted), axis), vec3.dot(pole, wanted));
    return vec3.rotate(pole, quat.fromAxisAngle(turn, axis, clamp(angle, -most, most)), pole);
  }
}
