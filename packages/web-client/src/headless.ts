// `kinroom/headless`. Neither its code nor its types may import three.js.
export { joinHeadless } from './headless/join.ts';
export type { HeadlessRoom } from './headless/room.ts';
export type {
  HeadlessBody,
  HeadlessEvents,
  HeadlessMember,
  HeadlessOptions,
  HeadlessView,
  Located,
} from './headless/types.ts';
export { XR_OPTIONAL_FEATURES } from './input/xr/optional-features.ts';

// The types that those name, which `kinroom/client` has too.
export type { Microphone, MicrophoneEvents, MicrophoneState } from './audio/microphone/microphone.ts';
export type { Falloff, FalloffOptions } from './audio/voice/falloff.ts';
export type { Voice, VoiceState } from './audio/voice/voice.ts';
export type { BaseMember } from './avatar/base-member.ts';
export type { Expressions, FadeOptions } from './input/sources/expressions.ts';
export type { SourcePreset } from './input/sources/preset.ts';
export type { Share, ShareOptions } from './input/sources/share.ts';
export type { LiveSource, Subject, TrackedPoint } from './input/sources/source.ts';
export type { Sources } from './input/sources/sources.ts';
export type { GripOffset } from './input/xr/grip-offset.ts';
export type { AvatarWish } from './room/base-options.ts';
export type { RoomBridge } from './room/room-bridge.ts';
export type { RoomStats } from './room/stats.ts';
export type {
  MicrophoneStatus,
  Move,
  ObjectSettings,
  PairingNotice,
  PairingOffer,
  PairingState,
  PlaceOptions,
  RotationLike,
  Seat,
  SeatOptions,
  SpawnOptions,
  VectorLike,
  VoiceReach,
} from '@kinroom/core';
export {
  RoomError,
  type BodySettings,
  type ConnectionState,
  type Data,
  type DataEvent,
  type EmoteOptions,
  type FingerPose,
  type GrabOptions,
  type HandName,
  type HandPose,
  type HandTarget,
  type MessageType,
  type Moderator,
  type MoveOptions,
  type ReleaseOptions,
  type RoomErrorReason,
  type SavedCalibration,
  type SharedObject,
  type SharedObjectEvents,
  type SharedObjects,
  type VoiceStats,
} from '@kinroom/solver-worker';
