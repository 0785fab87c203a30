export { AvatarRoom } from './avatar-room.ts';
export { DEFAULT_PORT, createServer, type RoomServer, type ServerOptions } from './create-server.ts';
export type { HostedWardrobe } from './dresser.ts';
