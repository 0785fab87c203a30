/** How long a ticket admits. A client gives up its attempt then. */
export const DATAGRAM_TICKET_MS = 8000;

/** The room's answer to `Message.datagrams`: how to open a WebTransport session with it. */
export interface DatagramTicket {
  /** The path of the session's URL, which is a secret that admits once. */
  path: string;
  /** The SHA-256 of the server's certificate, in hexadecimal. */
  certificate: string;
  /** The `host:port` to connect to, if it is not that of the WebSocket. */
  address?: string;
  /** What to put for the host `localhost`. WebTransport tries only one of a name's addresses. */
  localhost: string;
}
