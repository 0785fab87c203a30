/** What a path needs of the end that it is at. */
export interface PathOwner {
  /** Sends a `Message.packet` on the WebSocket. */
  sendPacket(bytes: Uint8Array): void;
  /** Entries that are ready, as a bundle that is the owner's to keep. */
  handleBundle(bundle: Uint8Array): void;
  /** One of the peer's bundles counts as received. */
  countBundle?(): void;
  /** A datagram of this size has come. It is dropped unless this returns true. */
  admit(bytes: number): boolean;
  /** One of this size is sent. */
  noteSent(bytes: number): void;
  /** Whether a packet's entry, with this many before it, is of a sort that the peer may send. */
  allows?(id: number, index: number): boolean;
  /** Whether a member's next entry can be used yet. Call `release` when that changes. */
  isUsable?(id: number, isKeyframe: boolean): boolean;
  /** Datagrams are being lost because more is sent than the link carries. */
  handleOverflow?(): void;
  /** How long the peer's datagrams queue, if that is known. It is in every round trip, and not this end's doing. */
  incomingQueueMs?(): number;
  /** Nearer members' frames are repeated first. */
  distanceTo?(id: number): number;
}
