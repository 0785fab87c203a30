// What a feature is given, and what it does.
import type { TopicClient } from '@kinroom/solver-worker';
import type { AvatarManager } from '../avatar/avatar-manager.ts';
import type { BaseMemberState } from '../avatar/base-member.ts';
import type { BaseTracking } from '../input/base-tracking.ts';
import type { Tracking } from '../input/tracking.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { BaseEmit, BaseOn } from './base-events.ts';
import type { JoinOptions } from './join-options.ts';
import type { Members } from './members.ts';
import type { ObjectsFront } from './objects-front.ts';
import type { Pins } from './pins.ts';
import type { RoomAudio } from './room-audio.ts';
import type { Emit, On, RoomEvents } from './room-events.ts';

/** All that a feature is given if it works without three.js too. */
export interface BaseContext {
  options: { spectator?: boolean };
  topics: TopicClient;
  worker: WorkerClient;
  tracking: BaseTracking;
  roster: Members<BaseMemberState>;
  audio: RoomAudio;
  emit: BaseEmit;
  on: BaseOn;
}

export interface FeatureContext extends BaseContext {
  options: JoinOptions;
  avatars: AvatarManager;
  tracking: Tracking;
  roster: Members;
  pins: Pins;
  objects: ObjectsFront;
  /** The other features. The caller says what type a name has. */
  features: { get(name: string): unknown; load(name: string): Promise<unknown> };
  emit: Emit;
  on: On;
  hasListeners: (type: keyof RoomEvents) => boolean;
}

export interface Feature {
  /** Runs each frame, before the trackers are read. */
  prepare?(xrFrame: XRFrame | undefined): void;
  /** Runs each frame, once everyone is placed. */
  update?(seconds: number, xrFrame: XRFrame | undefined): void;
  dispose?(): void;
}
