import { PALM_FROM_HAND, quat, systemClock, vec3, type RigidTransform, type HandName } from '@kinroom/core';
import type { TopicClient } from '@kinroom/solver-worker';
import type { ObjectHost, ObjectModel, ObjectReplica } from '@kinroom/solver-worker/objects';
import { Quaternion, Vector3 } from 'three';
import { gripTurn } from '../avatar/drawn-avatar.ts';
import type { Member, MemberList, MemberState } from '../avatar/member.ts';
import type { Tracking } from '../input/tracking.ts';

export type PageObject = ObjectReplica<Member>;
export type PageObjects = ObjectModel<Member>;

export const HANDS = ['leftHand', 'rightHand'] as const;

/** The page's time is its last frame's, but no older than this, so that a throw lands while no frames are drawn. */
const OLDEST_FRAME_MS = 100;

/** A pose is made for a guess at the next frame's time. A thrown object would stutter by each miss. */
const DELAY_SMOOTHING = 0.1;
/** A delay that was last measured longer ago is taken afresh. */
const SMOOTHED_GAP_MS = 250;

const PALM_FROM_GRIP = HANDS.map((hand, side) =>
  gripTurn(side).invert().multiply(new Quaternion().fromArray(PALM_FROM_HAND[hand])),
);

const point = new Vector3();
const turn = new Quaternion();

/** Tells the objects' model what this page shows: hands as they are drawn, platforms, and the time of each body. */
export class PageHost implements ObjectHost<Member> {
  readonly topics: TopicClient;
  readonly clock = systemClock;
  /** The room's time less the page's. Until the worker has told it, it is as if the room had just opened. */
  clockOffset = -systemClock.now();
  fit: ObjectHost<Member>['fit'];
  private readonly roster: MemberList;
  private readonly tracking: Tracking;
  private readonly delays = new WeakMap<Member, { poseTime: number; ms: number }>();

  constructor(topics: TopicClient, roster: MemberList, tracking: Tracking) {
    this.topics = topics;
    this.roster = roster;
    this.tracking = tracking;
  }

  now(): number {
    return Math.max(this.tracking.sample.time || 0, this.clock.now() - OLDEST_FRAME_MS) + this.clockOffset;
  }

  /** It runs on between poses, since someone far away is posed only every few frames. */
  shownTime(id: number): number | undefined {
    const member = this.member(id);
    if (!member?.hasPose) return undefined;
    let delay = this.delays.get(member);
    if (!delay) this.delays.set(member, (delay = { poseTime: NaN, ms: 0 }));
    const error = this.tracking.sample.time - member.poseTime - delay.ms;
    if (delay.poseTime !== member.poseTime)
      delay.ms += error * (member.poseTime - delay.poseTime < SMOOTHED_GAP_MS ? DELAY_SMOOTHING : 1);
    delay.poseTime = member.poseTime;
    return this.now() - delay.ms;
  }

  localId(): number {
    return this.roster.local.id;
  }

  localPlatform(): number {
    return this.tracking.sample.platform;
  }

  member(id: number): MemberState | undefined {
    const { local, remote } = this.roster;
    return id === local.id ? local : remote.get(id);
  }

  palm(id: number, hand: HandName, out: RigidTransform): boolean {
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

  platform(number: number, out: RigidTransform): boolean {
    const placement = this.tracking.platformPlacement(number);
    if (!placement) return false;
    vec3.copy(out.position, placement.position);
    quat.copy(out.rotation, placement.rotation);
    return true;
  }

  reportError(error: unknown): void {
    reportError(error);
  }
}

/** Whether this hand of the wearer holds it. Unlike `hands`, it makes no array. */
export function isInHand(object: PageObject, hand: HandName): boolean {
  const { grip } = object.placement;
  return grip !== undefined && object.isMine && (grip.hand === hand || grip.second !== undefined);
}
