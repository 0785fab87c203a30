import { DatagramPath, UPLINK_POSES_ID, readUplinkBundle, type Clock, type PathOwner } from '@kinroom/core';
import type { Relay, RelayPort } from './relay.ts';

interface Connection extends Pick<PathOwner, 'sendPacket' | 'admit' | 'noteSent'> {
  /** Each message comes once. An `ack` is one byte. */
  handleMessage: (type: number, bytes: Uint8Array) => void;
}

/** The server's end of one connection's datagram path. */
export function createPortPath(
  relay: Relay,
  port: RelayPort,
  clock: Clock,
  connection: Connection,
): DatagramPath {
  const { handleMessage, ...rest } = connection;
  return new DatagramPath(clock, {
    ...rest,
    handleBundle: (bundle) => readUplinkBundle(bundle, handleMessage),
    // One message to a packet, and one stream, so that a client can make the server hold little.
    allows: (id, index) => index === 0 && id <= UPLINK_POSES_ID,
    handleOverflow() {
      if (port.downlink.congestion.noteOverflow(clock.now())) port.downlink.planNow();
    },
    distanceTo: (id) => relay.distanceTo(port, id),
  });
}
