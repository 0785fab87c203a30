import { Joint, clamp, vec3 } from '@kinroom/core';
import type { BaseMemberState } from '../avatar/base-member.ts';

const INTRUDING_JOINTS = [Joint.head, Joint.chest, Joint.hips, Joint.leftHand, Joint.rightHand];
/** Metres that an intruder must draw back beyond the edge, so that someone on it does not flicker. */
const HYSTERESIS = 0.15;
/** Metres: more than hips to hand plus hips to head. Two people whose hips are farther apart cannot touch. */
const GREATEST_REACH = 3;

const spine = vec3.create();
const nearest = vec3.create();

export function checkedRadius(metres: number): number {
  if (!Number.isFinite(metres) || metres < 0)
    throw new RangeError(`personalSpace must be 0 or more metres, not ${String(metres)}`);
  return metres;
}

/** A capsule around the local member, from hips to head. Remote members who reach into it are not drawn. */
export class PersonalSpace {
  /** The wearer's own metres, so it grows with their scale. 0 turns it off. */
  radius: number;
  /** The identities of those who may come inside. */
  readonly exempt = new Set<string>();

  constructor(radius: number) {
    this.radius = radius;
  }

  /** Sets each remote member's `intruding`, and calls `onChange` for each whose has changed. */
  update(
    local: BaseMemberState,
    remotes: ReadonlyMap<number, BaseMemberState>,
    onChange: (member: BaseMemberState) => void,
  ): void {
    for (const member of remotes.values()) {
      if (member.intruding === this.contains(local, member)) continue;
      member.intruding = !member.intruding;
      onChange(member);
    }
  }

  private contains(local: BaseMemberState, remote: BaseMemberState): boolean {
    if (this.radius === 0 || !local.hasPose || !remote.hasPose) return false;
    const radius = (this.radius + (remote.intruding ? HYSTERESIS : 0)) * local.scale;
    // Joints are worked out only for the few who are close.
    if (
      vec3.distance(local.pose.hips, remote.pose.hips) >
      radius + GREATEST_REACH * Math.max(local.scale, remote.scale)
    )
      return false;
    if (this.exempt.has(remote.identity)) return false;
    const ours = local.currentJoints().positions;
    const theirs = remote.currentJoints().positions;
    const hips = ours[Joint.hips];
    vec3.subtract(spine, ours[Joint.head], hips);
    for (let i = 0; i < INTRUDING_JOINTS.length; i++) {
      const point = theirs[INTRUDING_JOINTS[i]];
      const along = vec3.dot(vec3.subtract(nearest, point, hips), spine) / vec3.dot(spine, spine);
      vec3.lerp(nearest, hips, ours[Joint.head], clamp(along, 0, 1));
      if (vec3.distance(nearest, point) < radius) return true;
    }
    return false;
  }
}
