export { AvatarRoom } from './avatar-room.ts';
export { Roster } from './roster.ts';
export { DEFAULT_PORT, createServer, type RoomServer } from './create-server.ts';
export type { ServerOptions } from './host/options.ts';
export type { HostedWardrobe } from './dresser.ts';
export { createToken, type TokenOptions } from './tokens.ts';
export type { AuthRequest, Credentials, RoomSettings } from './room-settings.ts';
export type { Limits } from './limits.ts';
export type { Monitor } from './monitor.ts';
