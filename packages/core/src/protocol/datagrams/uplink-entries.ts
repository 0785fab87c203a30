// On a datagram path, a client's message goes up as a bundle with one entry, whose bytes are the message.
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
  const id = TYPES[0].includes(type) ? 0 : UPLINK_POSES_ID;
  const kind = TYPES[id].indexOf(type);
  if (kind < 0) return undefined;
  out.clear().whole(0).whole(id).signed(0);
  return out
    .whole(8 * bytes.length + kind)
    .bytes(bytes)
    .view();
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
