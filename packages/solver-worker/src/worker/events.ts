// What the worker tells the page.
import type { Appearance, PairingNotice, RoomWardrobe, Welcome } from '@kinroom/core';
import type { Connection } from '../net/connection.ts';
import type { MessageType } from '../net/inbox.ts';
import type { PeerEntry } from '../net/peer.ts';
import type { RoomErrorReason } from '../net/room-error.ts';
import type { StateBytes } from '../net/sdk.ts';
import type { SessionEvents } from '../net/session.ts';
import type { FeedFrame } from './bridge-events.ts';

export type WorkerEvent =
  | { type: 'join' | 'appearance' | 'status' | 'own'; member: PeerEntry }
  | { type: 'leave'; id: number }
  | { type: 'message'; messageType: MessageType; payload: unknown }
  | { type: 'state'; state: StateBytes }
  | { type: 'pairing'; notice: PairingNotice }
  | { type: 'feed'; frame: FeedFrame }
  /** A member's `Sound`s will come down the port. With none, they have ended. */
  | { type: 'voice'; id: number; port?: MessagePort }
  | { type: 'reconnecting' }
  | { type: 'reconnected'; appearance: Appearance; limits: Welcome['limits'] }
  | { type: 'lost'; cause: string; reason: RoomErrorReason }
  | { type: 'error'; cause: string };

export interface Joined {
  own: PeerEntry;
  wardrobe: RoomWardrobe;
  limits: Welcome['limits'];
  /** Those already there. */
  members: PeerEntry[];
  /** The app's state and messages so far. */
  early: WorkerEvent[];
}

/** A peer without its streams. */
export function entryOf(peer: PeerEntry): PeerEntry {
  const { id, sessionId, name, identity, role, away, muted, blocked, hidden, speaking, appearance } = peer;
  return { id, sessionId, name, identity, role, away, muted, blocked, hidden, speaking, appearance };
}

export function forwardEvents(
  notify: (event: WorkerEvent) => void,
  connection: () => Connection,
): SessionEvents {
  return {
    join: (peer) => notify({ type: 'join', member: entryOf(peer) }),
    appearance: (peer) => notify({ type: 'appearance', member: entryOf(peer) }),
    status: (peer) => notify({ type: 'status', member: entryOf(peer) }),
    own: (member) => notify({ type: 'own', member }),
    leave: ({ id }) => notify({ type: 'leave', id }),
    message: (messageType, payload) => notify({ type: 'message', messageType, payload }),
    state: (state) => notify({ type: 'state', state }),
    reconnecting: () => notify({ type: 'reconnecting' }),
    reconnected: () =>
      notify({ type: 'reconnected', appearance: connection().appearance, limits: connection().limits }),
    lost: (cause, reason) => notify({ type: 'lost', cause, reason }),
  };
}
