import type { StreamTables } from '../codec/codebook.ts';

export const PROTOCOL_VERSION = 1;

/** The Colyseus room type that clients ask for. The room's own name is a join option. */
export const ROOM_TYPE = 'kinroom';

export const MAX_NAME_LENGTH = 64;

export interface JoinRequest {
  protocol: number;
  room: string;
  name: string;
  /** Hears the room without appearing in it. */
  observer?: boolean;
}

/** Colyseus message types. They are numbers, which cost one byte, and leave all strings to the app. */
export const Message = {
  /** Down, once: a `Welcome`. */
  welcome: 100,
  /** Up, bytes: one frame of the sender's stream. */
  pose: 101,
  /** Down, bytes: everyone's frames for one tick. */
  bundle: 102,
  /** Up: how many bundles the client has heard. The first one, 0, starts them. */
  heard: 103,
  /** Up: the client's time. Down: that time and the room's. */
  clock: 104,
  /** Down: a pose message was refused, with the cause. The sender goes on from a snapshot. */
  restart: 105,
} as const;

export interface Welcome {
  /** The client's own id, as in the roster and in bundles. */
  id: number;
  near: StreamTables;
}

/** One entry of the room's Colyseus state `members`, a map by session id. */
export interface RosterEntry {
  /** Never reused within a room. */
  id: number;
  name: string;
}
