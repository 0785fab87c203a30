import { TIER_NAMES } from '@kinroom/core';
import {
  COUNT_AT,
  ID_AT,
  POSE_TIME_AT,
  TIER_AT,
  WEARER_ID,
  slotStart,
  type TrackingSample,
} from '@kinroom/solver-worker';
import type { BaseMemberList, BaseMemberState } from '../avatar/base-member.ts';
import type { BaseTracking } from '../input/base-tracking.ts';
import type { Features } from './features.ts';
import { FrameExchange, type PaletteOwner } from './frame-exchange.ts';
import { LocalPose } from './local-pose.ts';
import type { PersonalSpace } from './personal-space.ts';
import type { PoseHooks } from './pose-hooks.ts';
import type { BaseEmit } from './base-events.ts';
import { StatsMeter } from './stats.ts';
import { TrackingEvents } from './tracking-events.ts';
import type { WorkerClient } from '../worker/worker-client.ts';

/** A frame's time that is farther than this from `performance.now()` is on some other clock, and is not used. */
const MAX_FRAME_OFFSET_MS = 1000;
/** A longer frame, as after a hidden tab, counts as this long. */
const MAX_FRAME_MS = 100;

/** What draws the members. */
export interface FrameAvatars {
  readonly crowd: PaletteOwner;
  readonly hasIdleFaces: boolean;
  readonly uploads?: { readonly gpuBytes: number };
  readonly rows: { writeLocal(local: BaseMemberState, seconds: number): void };
  update(seconds: number): void;
}

export type FrameFeatures = Pick<Features, 'prepare' | 'get' | 'update'>;

interface FrameLoopOptions {
  worker: WorkerClient;
  avatars: FrameAvatars;
  tracking: BaseTracking;
  roster: BaseMemberList;
  space: PersonalSpace;
  features: FrameFeatures;
  emit: BaseEmit;
}

/** What the page does each frame, in order: read the trackers, trade buffers with the worker, and place everyone. */
export class FrameLoop {
  readonly meter = new StatsMeter(() => this.avatars.uploads?.gpuBytes ?? 0);
  private readonly avatars: FrameAvatars;
  private readonly tracking: BaseTracking;
  private readonly local: BaseMemberState;
  private readonly remotes: ReadonlyMap<number, BaseMemberState>;
  private readonly space: PersonalSpace;
  private readonly features: FrameFeatures;
  private readonly emitStatus: (member: BaseMemberState) => void;
  private readonly exchange: FrameExchange;
  private readonly localPose = new LocalPose();
  private readonly trackingEvents: TrackingEvents;
  private isStopped = false;

  constructor({ worker, avatars, tracking, roster, space, features, emit }: FrameLoopOptions) {
    this.avatars = avatars;
    this.tracking = tracking;
    this.local = roster.local;
    this.remotes = roster.remote;
    this.space = space;
    this.features = features;
    this.emitStatus = (member) => emit('status', member);
    this.exchange = new FrameExchange(worker, avatars.crowd, this.meter, (error) => emit('error', error));
    this.trackingEvents = new TrackingEvents(emit);
  }

  /** `time` is the animation loop's, in ms on the clock of `performance.now()`. */
  update(time?: number, xrFrame?: XRFrame): void {
    if (this.isStopped) return;
    const { tracking, exchange, local, remotes } = this;
    const now = performance.now();
    const frameTime =
      performance.timeOrigin + (Math.abs((time ?? NaN) - now) < MAX_FRAME_OFFSET_MS ? time! : now);
    const frameMs = Math.min(frameTime - tracking.sample.time, MAX_FRAME_MS);
    const seconds = Math.max(frameMs, 0) / 1000 || 0;

    this.features.prepare(xrFrame);
    const sample = tracking.read(frameTime, xrFrame, local.hasPose ? local.pose : undefined);
    // That ran the app's sources and `source` listeners, which may have left the room.
    if (this.isStopped) return;

    this.features.get('objects')?.read(sample, xrFrame);
    this.features.get('hands')?.pose(sample);
    const poses = exchange.receive();
    if (poses) this.readPoses(poses);
    const hooks = this.features.get('poseHooks');
    const edited = hooks?.editSent(sample, this.localPose);
    if (this.isStopped) return;
    exchange.send(sample, frameTime + frameMs, edited);

    // A platform moves on even in a frame that brings no new pose.
    for (const member of remotes.values()) if (member.isRiding) this.placeRemote(member);
    if (this.localPose.isSolved) this.placeLocal(sample, seconds, hooks);
    hooks?.editRemote(seconds);
    this.meter.addPoseAges(remotes, frameTime);

    this.space.update(local, remotes, this.emitStatus);
    // That ran the app's `status` listeners and pose hooks, which may have left the room too.
    if (this.isStopped) return;

    this.avatars.update(seconds);
    this.features.update(seconds, xrFrame);
    this.trackingEvents.update(tracking, local);
  }

  stop(): void {
    this.isStopped = true;
  }

  /** Drops the poses not yet shown, whose ids may be other people's after a reconnection. */
  forgetPoses(): void {
    this.exchange.discard();
  }

  private readPoses(poses: Float64Array): void {
    for (let slot = 0; slot < poses[COUNT_AT]; slot++) {
      const start = slotStart(slot);
      const id = poses[start + ID_AT];
      const member = this.remotes.get(id);
      if (member && !member.hidden) {
        member.slot.read(poses, start);
        member.tier = TIER_NAMES[poses[start + TIER_AT]];
        member.poseTime = poses[start + POSE_TIME_AT];
        member.isRiding = member.received.platform !== 0;
        if (!member.isRiding) this.placeRemote(member);
      } else if (id === WEARER_ID) this.localPose.read(poses, start);
    }
  }

  private placeRemote(member: BaseMemberState): void {
    member.pose.copy(member.received);
    member.place(this.tracking.platformPlacement(member.received.platform));
  }

  private placeLocal(sample: TrackingSample, seconds: number, hooks: PoseHooks | undefined): void {
    const { local } = this;
    if (!hooks?.copyEdited(local.pose)) this.localPose.compose(sample, local.pose);
    if (this.avatars.hasIdleFaces) this.localPose.addIdleFace(local.pose);
    hooks?.editLocal(local);
    local.poseTime = sample.time;
    local.place();
    this.avatars.rows.writeLocal(local, seconds);
  }
}
