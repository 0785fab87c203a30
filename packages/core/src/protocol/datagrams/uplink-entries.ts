// A client's messages may go up as a bundle whose time is 0. Each is an entry, whose bytes are the message. On a
// datagram path a bundle has one.
import type { ByteWriter } from '../../codec/bytes.ts';
import { BundleReader } from '../bundle.ts';
import { Message } from '../messages.ts';

/** The id of the entries that keep their order. Those with the id 0 are passed on as they come. */
export const UPLINK_POSES_ID = 1;

/** By an entry's id and kind: its message's type. */
const TYPES: readonly (readonly number[])[] = [
  [Message.voice, Message.ack, Message.objectMotion],
  [Message.pose, Message.scaledPose],
];

/** Undefined for a message that only the WebSocket carries. */
export function writeUplinkBundle(out: ByteWriter, type: number, bytes: Uint8Array): Uint8Array | undefined {
  return appendUplinkEntry(out.clear().whole(0), type, bytes) ? out.view() : undefined;
}

/** False for a message that no bundle carries. */
export function appendUplinkEntry(out: ByteWriter, type: number, bytes: Uint8Array): boolean {
  const id = TYPES[0].includes(type) ? 0 : UPLINK_POSES_ID;
  const kind = TYPES[id].indexOf(type);
  if (kind < 0) return false;
  out.whole(id).signed(0);
  out.whole(8 * bytes.length + kind).bytes(bytes);
  return true;
}

export function readUplinkBundle(
  bundle: Uint8Array,
  handle: (type: number, bytes: Uint8Array) => void,
): void {
  for (const entry = new BundleReader(bundle); entry.next();)
    handle(
      TYPES[entry.id][2 * entry.tier + Number(entry.isKeyframe)],
      bundle.subarray(entry.from, entry.end),
    );
}
