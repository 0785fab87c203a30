// A headless room as its app sees it.
import type { Joints, Move, RotationLike, VectorLike } from '@kinroom/core';
import type { BaseMember } from '../avatar/base-member.ts';
import type { ShareOptions } from '../input/sources/share.ts';
import type { GripOffset } from '../input/xr/grip-offset.ts';
import type { BaseBody } from '../room/base-body.ts';
import type { BaseEvents } from '../room/base-events.ts';
import type { BaseOptions } from '../room/base-options.ts';

/** The options of `joinHeadless`: those of `joinRoom` that need no renderer. */
export interface HeadlessOptions extends BaseOptions {
  /** Where the wrist is, relative to a held controller. @default that of a Touch controller */
  gripOffset?: GripOffset;
  /** Which of microphone, face and gaze are on from the start. @default none */
  share?: ShareOptions;
}

/** Where something is in the room's space, which is glTF's and WebXR's: right-handed, with +Y up, in metres. */
export interface Located {
  /** Of its origin. */
  position: VectorLike;
  /** A quaternion. */
  rotation: RotationLike;
}

/** What tracks the wearer in one frame: a `camera`, or an `xrFrame` and its `referenceSpace`. */
export interface HeadlessView {
  /** Outside XR it stands for the wearer's head. It looks along its -Z. */
  camera?: Located;
  /** This frame of an XR session. Head, hands, controllers and any body and face are read from it. */
  xrFrame?: XRFrame | null;
  /** The session's `local-floor` space, with no offset. */
  referenceSpace?: XRReferenceSpace | null;
  /** The player rig, whose origin is on the floor. In XR it is where `referenceSpace` is. @default the room's origin */
  rig?: Located;
  /** How many times their own size the wearer is, within the room's `scaleRange`. @default 1 */
  scale?: number;
  /** When the frame began, on the clock of `performance.now()`. @default now */
  time?: number;
}

/** One person in a headless room, as plain numbers in the room's space. */
export interface HeadlessMember extends BaseMember {
  /** Where the joints of `pose` are. They are worked out when this is read, and overwritten later. */
  readonly joints: Joints;
}

/** The wearer's body, as a headless room's `body`. */
export interface HeadlessBody extends BaseBody {
  /** While true, moving the player rig carries the person instead of making them walk. @default false */
  riding: boolean;
  /** The key in `room.platforms` of what the wearer stands on, or 0. */
  platform: number;
}

/** The events of a headless room's `on`, each with the value that its listener gets. */
export interface HeadlessEvents extends BaseEvents<HeadlessMember> {
  /** The server asks that the wearer stand somewhere. Move your player rig or camera there. */
  move: Move;
  /** The server asks that the wearer have this scale. Scale your player rig, and give it to `update`. */
  scale: number;
}
