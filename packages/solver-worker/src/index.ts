export {
  CALIBRATION_VERSION,
  checkedSettings,
  type BodySettings,
  type SavedCalibration,
} from './calibration/settings.ts';
export * from './learned/engine.ts';
export * from './learned/weights.ts';
export { Liveliness } from './life/liveliness.ts';
export { SocialLife } from './life/social-life.ts';
export * from './sample.ts';
export * from './solver/body-solver.ts';
export { packEmote } from './solver/emote.ts';
export * from './solver/finger-poses.ts';
export { blendBodies } from './solver/given-body.ts';
export * from './solver/given-face.ts';
export * from './solver/late-latch.ts';
export * from './solver/solve-tracking.ts';

export { Connection, type ConnectionState } from './net/connection.ts';
export * from './net/deadline.ts';
export { Inbox, type MessageType } from './net/inbox.ts';
export * from './net/moderation.ts';
export type { AccessOptions, ConnectOptions } from './net/options.ts';
export type { Peer, PeerEntry } from './net/peer.ts';
export { isSameAppearance } from './net/same-appearance.ts';
export { RoomError, type RoomErrorReason } from './net/room-error.ts';
export type { StateBytes } from './net/sdk.ts';
export * from './net/room-clock.ts';
export * from './net/sender.ts';
export * from './net/session.ts';

export type { Sound } from './voice/sound.ts';
export * from './worker/exchange.ts';
export type { RoomSkeleton, Seat } from './worker/crowd-poser.ts';
export * from './worker/heard-lips.ts';
export * from './worker/palette-row.ts';
export type { FeedFrame } from './worker/bridge-events.ts';
export type { Joined, WorkerEvent } from './worker/events.ts';
export { unwrap } from './worker/outcome.ts';
export { Wearer } from './worker/wearer.ts';
export type { RoomWorker } from './worker/room-worker.ts';
