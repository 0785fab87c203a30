import { palmOf, quat, systemClock, vec3, type RigidTransform, type HandName } from '@kinroom/core';
import type { TopicClient } from '@kinroom/solver-worker';
import type { ObjectHost, ObjectReplica } from '@kinroom/solver-worker/objects';
import type { BaseMember, BaseMemberList, BaseMemberState } from '../avatar/base-member.ts';
import type { BaseTracking } from '../input/base-tracking.ts';

/** How often the worker is asked for the room's time. */
const CLOCK_MS = 2000;

export const HANDS = ['leftHand', 'rightHand'] as const;

/** The page's time is its last frame's, but no older than this, so that a throw lands while no frames are drawn. */
const OLDEST_FRAME_MS = 100;

/** A pose is made for a guess at the next frame's time. A thrown object would stutter by each miss. */
const DELAY_SMOOTHING = 0.1;
/** A delay that was last measured longer ago is taken afresh. */
const SMOOTHED_GAP_MS = 250;

/** Tells the objects' model what this page shows: people's hands, platforms, and the time of each body. */
export class BaseHost<State extends BaseMemberState> implements ObjectHost<State> {
  readonly topics: TopicClient;
  readonly clock = systemClock;
  /** The room's time less the page's. Until the worker has told it, it is as if the room had just opened. */
  clockOffset = -systemClock.now();
  fit: ObjectHost<State>['fit'];
  private readonly roster: BaseMemberList<State>;
  private readonly tracking: BaseTracking;
  private readonly delays = new WeakMap<State, { poseTime: number; ms: number }>();

  constructor(topics: TopicClient, roster: BaseMemberList<State>, tracking: BaseTracking) {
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

  member(id: number): State | undefined {
    const { local, remote } = this.roster;
    return id === local.id ? local : remote.get(id);
  }

  palm(id: number, hand: HandName, out: RigidTransform): boolean {
    const member = this.member(id);
    if (member?.hasPose) palmOf(member.currentJoints(), hand, out);
    return member?.hasPose ?? false;
  }

  /** Keeps `clockOffset` as the worker has it. Returns what asks for it at once, and what stops it. */
  followClock(ask: () => Promise<number | undefined>): { renew: () => void; stop: () => void } {
    // With no connection there is no room's time, and the last stays.
    const renew = (): void =>
      void ask().then(
        (offset) => Number.isFinite(offset) && (this.clockOffset = offset!),
        () => {},
      );
    renew();
    return { renew, stop: this.clock.every(CLOCK_MS, renew) };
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
export function isInHand<Member extends BaseMember>(object: ObjectReplica<Member>, hand: HandName): boolean {
  const { grip } = object.placement;
  return grip !== undefined && object.isMine && (grip.hand === hand || grip.second !== undefined);
}
