export {
  CALIBRATION_VERSION,
  checkedSettings,
  type BodySettings,
  type SavedCalibration,
} from './solve/calibration/settings.ts';
export * from './solve/prior/engine.ts';
export * from './solve/prior/weights.ts';
export { weightsUrl } from './solve/prior/weights-url.ts';
export { IdleFace } from './idle-face/idle-face.ts';
export { copyIdleFace } from './idle-face/copy-idle-face.ts';
export * from './solve/sample.ts';
export * from './solve/body-solver.ts';
export { EmoteLayer } from './solve/layers/emote.ts';
export { SourceBody } from './solve/layers/source-body.ts';
export { packEmote, type EmoteOptions } from './solve/layers/packed-emote.ts';
export * from './solve/finger-poses.ts';
export { TouchDetector, type HandTouch } from './solve/hands/touch-detector.ts';
export { HandPoser } from './solve/hands/hand-poser.ts';
export type { FingerPose, HandName, HandPose, HandTarget } from './solve/hands/hand-pose.ts';
export { blendBodies } from './solve/layers/blend-bodies.ts';
export * from './solve/layers/source-face.ts';
export * from './solve/ik/late-latch.ts';
export { poleOf } from './solve/ik/limb-ik.ts';
export { placeHand } from './solve/ik/reach.ts';
export * from './solve/solve-tracking.ts';
export * from './solve/seat/seat-sample.ts';
export * from './solve/seat/seated-body.ts';
export * from './solve/seat/seated-view.ts';
export { RemoteSeat } from './playout/remote-seat.ts';
export { SeatsModel } from './shared/seats.ts';

export { localEnvironment } from './colyseus/local-transport.ts';
export { upgradeToDatagrams, type WebTransportClass } from './datagrams/upgrade.ts';
export { openSession } from './open-session.ts';
export type { Connection, ConnectionState } from './session/connection.ts';
export type { JoinedEvent, MemberInfo, SessionEvent } from './session/events.ts';
export { Inbox } from './session/inbox.ts';
export type { AccessOptions, ConnectOptions } from './session/options.ts';
export type { RemoteMember } from './session/remote-member.ts';
export {
  createModerator,
  followModeration,
  identityOf,
  type Moderator,
} from './session/requests/moderation.ts';
export type { RoomClock } from './session/room-clock.ts';
export { RoomError, type RoomErrorReason } from './session/room-error.ts';
export type { Session } from './session/session.ts';
export { dataOf, type Data, type DataEvent, type DataSource } from './shared/data.ts';
export { DataModel } from './shared/data-model.ts';
export { followMoves } from './shared/moves.ts';
export { TopicClient, type TopicFollower } from './session/topic-client.ts';
export type { Environment, MessageType, StateBytes } from './session/transport.ts';

export type {
  AvatarFile,
  UploadAccess,
  UploadOptions,
  UploadedAvatar,
  WearOptions,
} from './uploads/options.ts';
export type { PlaybackReport, ReceivedSound, Sound } from './voice/sound.ts';
export type { VoiceStats } from './voice/voice-stats.ts';
export { WorkerVoice } from './worker/worker-voice.ts';
export * from './worker/exchange.ts';
export type { RoomSkeleton, RowAssignment } from './worker/crowd-poser.ts';
export * from './worker/attached-lips.ts';
export * from './worker/palette-row.ts';
export * from './worker/upload-rows.ts';
export type { Admitted, BridgeFrame, WorkerEvent } from './worker/events.ts';
export { importScript } from './worker/import-script.ts';
export { unwrap } from './worker/outcome.ts';
export { LocalBody } from './worker/local-body.ts';
export type { RoomWorker } from './worker/room-worker.ts';
export { randomKey } from './session/random-key.ts';
export { WearOrder } from './session/wear-order.ts';
export { spectatorFollower } from './shared/spectators.ts';
export type * from './shared/objects/types.ts';
