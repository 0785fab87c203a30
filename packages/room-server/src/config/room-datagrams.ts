import type { DatagramChannel, DatagramTicket } from '@kinroom/core';

/** One connection of a participant that has asked for datagrams. */
export interface DatagramClient {
  readonly identity: string;
  /** False once that connection has ended. */
  readonly isConnected: boolean;
  /** How many of its acknowledgements have come late, as they do when TCP waits for a lost packet. */
  readonly lateAcks: number;
  /** The share of its datagrams that are lost. Undefined while the WebSocket carries its poses. */
  readonly loss: number | undefined;
  sendTicket(ticket: DatagramTicket): void;
  use(channel: DatagramChannel): void;
}

/** What a room uses of its server's UDP port. */
export interface RoomDatagrams {
  readonly isOpen: boolean;
  /** The client is sent a ticket when there is a place for it. Any channel that it has is ended. */
  request(client: DatagramClient): void;
}
