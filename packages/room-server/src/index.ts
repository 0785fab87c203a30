export { AvatarRoom, type Point, type Who } from './room/avatar-room.ts';
export type { ServerModeration } from './room/server-moderation.ts';
export type {
  BanOptions,
  Invitation,
  ListedPerson,
  ModerationEntry,
  ModerationLists,
  MuteOptions,
} from '@kinroom/core';
export type { Seat, SeatOptions } from '@kinroom/core';
export type { SeatListener, SeatRule } from './participants/seats.ts';
export { Roster } from './participants/roster.ts';
export { DEFAULT_PORT, createServer, type RoomServer } from './create-server.ts';
export type { ServerOptions } from './http/options.ts';
export { createToken, type TokenOptions } from './access/tokens.ts';
export type { AuthRequest, Credentials, HostedWardrobe, RoomSettings } from './config/room-settings.ts';
export type { Limits } from './config/limits.ts';
export type { LogLevel, Monitor } from './config/monitor.ts';
export { hostUploads, type HostedUploads } from './host-uploads.ts';
export { withSavedState } from './host-saved-state.ts';
export type { StoreOptions } from './http/upload-options.ts';
export type { S3Options } from './store/s3-store.ts';
export type { UploadRequest } from './uploads/approval.ts';
export type { AvatarLicence, UploadCost, UploadReport } from '@kinroom/core';
export type {
  ObjectAction,
  ObjectAttempt,
  ObjectRules,
  ServerObject,
  ServerObjects,
} from './objects/types.ts';
export type {
  HandName,
  ObjectSettings,
  PlaceOptions,
  RotationLike,
  SpawnOptions,
  VectorLike,
} from '@kinroom/core';
export type { DataOptions, DataRule, DataWrite, ServerData } from './directing/data-api.ts';
export type { VoiceAudience } from './participants/voices.ts';
export type { MicrophoneStatus, VoiceReach } from '@kinroom/core';
export type { Destination } from './directing/moves-topic.ts';
export type { AppRoute, AppRoutes, RouteRequest } from './http/route-options.ts';
