import { PALM_FROM_HAND, type HandName, type RigidTransform } from '@kinroom/core';
import type { ObjectModel, ObjectReplica } from '@kinroom/solver-worker/objects';
import { Quaternion, Vector3 } from 'three';
import { gripTurn } from '../avatar/drawn-avatar.ts';
import type { Member, MemberState } from '../avatar/member.ts';
import { BaseHost, HANDS } from './base-host.ts';

export type PageObject = ObjectReplica<Member>;
export type PageObjects = ObjectModel<Member>;

const PALM_FROM_GRIP = HANDS.map((hand, side) =>
  gripTurn(side).invert().multiply(new Quaternion().fromArray(PALM_FROM_HAND[hand])),
);

const point = new Vector3();
const turn = new Quaternion();

/** Puts held objects in the hands as they are drawn, which need not be where the person's are. */
export class PageHost extends BaseHost<MemberState> {
  override palm(id: number, hand: HandName, out: RigidTransform): boolean {
    const member = this.member(id);
    if (!member?.hasPose) return false;
    const { object } = member;
    const side = HANDS.indexOf(hand);
    const anchor = member.anchor(side === 0 ? 'leftGrip' : 'rightGrip');
    point.copy(anchor.position).multiply(object.scale).applyQuaternion(object.quaternion);
    point.add(object.position).toArray(out.position);
    turn.multiplyQuaternions(object.quaternion, anchor.quaternion).multiply(PALM_FROM_GRIP[side]);
    turn.toArray(out.rotation);
    return true;
  }
}
