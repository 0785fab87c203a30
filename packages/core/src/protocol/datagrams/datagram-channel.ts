/** The most bytes in one datagram. With encryption and headers, it fits the smallest packet that IPv6 must carry. */
export const MAX_DATAGRAM_BYTES = 1100;

/** An encrypted way to one known peer. Datagrams may be lost, repeated or reordered, and the peer may send anything. */
export interface DatagramChannel {
  /** Never throws or queues: what cannot go now is dropped. The bytes may be reused once it returns. */
  send(bytes: Uint8Array): void;
  /** The bytes are the listener's to keep. */
  onDatagram: (bytes: Uint8Array) => void;
  /** It has ended by itself. A channel may also just fall silent. */
  onClose: () => void;
  close(): void;
}
