// How a client in the server's own process reaches a room. It speaks the whole protocol, with calls for a socket.
import type { JoinRequest, Role } from './messages.ts';

/** The method by which a room or a server takes such a client. A symbol cannot clash with a subclass's names. */
export const JOIN_LOCALLY: unique symbol = Symbol.for('kinroom.joinLocally');

/** What the server's own code says of the client, in place of a token. */
export interface LocalAccess {
  identity?: string;
  role?: Role;
  keepRoomOpen?: boolean;
}

/** The client's side. Neither function is called before the join's promise has resolved. */
export interface LocalJoin extends LocalAccess {
  request: JoinRequest;
  handleMessage(bytes: Uint8Array): void;
  handleClose(code: number, reason: string): void;
}

/** The room's side. */
export interface LocalConnection {
  readonly roomId: string;
  readonly sessionId: string;
  readonly isOpen: boolean;
  send(bytes: Uint8Array): void;
  close(): void;
}

export interface LocalHost {
  [JOIN_LOCALLY](join: LocalJoin): Promise<LocalConnection>;
}
