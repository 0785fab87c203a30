// The `spectators` topic. Its snapshot is a list of everyone else who watches.
import type { Role } from './messages.ts';

/** Someone who watches a room and has no body in it: a spectator's page, an observing bot or `kinroom record`. */
export interface Spectator {
  /** Their number in the room, which no member has. It changes if they join afresh. */
  readonly id: number;
  /** Their Colyseus session id. */
  readonly sessionId: string;
  /** Any text, and not unique. Show it as text, never as markup. */
  readonly name: string;
  /** Stays the same for a person from join to join. Blocks and bans go by it. */
  readonly identity: string;
  /** Whether they may moderate. */
  readonly role: Role;
}

/** Down: someone who has begun to watch, or the id of someone who has gone. */
export type SpectatorNotice = Spectator | number;

/** Up: where the camera is in the room, the way that it looks, and the scale of its player rig. */
export type ViewMessage = [
  x: number,
  y: number,
  z: number,
  aheadX: number,
  aheadY: number,
  aheadZ: number,
  scale: number,
];
