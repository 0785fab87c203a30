// A pose message: a 16-bit check, a byte holding the sequence number and the keyframe flag, the count of bundles
// received, the time, the frame. In a `scaledPose` message the frame's scaling comes before it.
import { StreamError } from '../codec/codebook.ts';
import type { Frame } from '../codec/frame.ts';
import { MAX_FRAME_BYTES } from '../codec/keyframe.ts';
import { readScaling, writeScaling } from '../codec/scaling.ts';
import { ByteReader, type ByteWriter } from '../codec/bytes.ts';

/** Sequence numbers count modulo this. */
export const SEQUENCE_COUNT = 128;

export interface PoseMessage extends Frame {
  sequence: number;
  /** How many bundles the sender has received, modulo 256. */
  ack: number;
  /** When the pose was true: whole milliseconds on the room's clock. */
  time: number;
}

/** A 16-bit checksum (FNV-1a, folded). A range decoder accepts nearly any bytes, so damage has to be caught here. */
function checkOf(message: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let i = 2; i < message.length; i++) hash = Math.imul(hash ^ message[i], 0x01000193);
  return (hash ^ (hash >>> 16)) & 0xffff;
}

export function writePoseMessage(
  out: ByteWriter,
  frame: Frame,
  sequence: number,
  time: number,
  ack = 0,
): Uint8Array {
  out.clear().byte(0).byte(0);
  out.byte(((sequence % SEQUENCE_COUNT) << 1) | Number(frame.isKeyframe)).byte(ack & 255);
  out.whole(time);
  if (frame.scaling) writeScaling(out, frame.scaling);
  const message = out.bytes(frame.bytes).view();
  const check = checkOf(message);
  message[0] = check & 255;
  message[1] = check >> 8;
  return message;
}

export function readPoseMessage(message: Uint8Array, isScaled = false): PoseMessage {
  const reader = new ByteReader(message);
  if ((reader.byte() | (reader.byte() << 8)) !== checkOf(message))
    throw new StreamError('its check is wrong');
  const flags = reader.byte();
  const ack = reader.byte();
  const time = reader.whole();
  const scaling = isScaled ? readScaling(reader) : undefined;
  const bytes = message.subarray(reader.at);
  if (bytes.length > MAX_FRAME_BYTES) throw new StreamError(`it is over ${MAX_FRAME_BYTES} bytes`);
  return { isKeyframe: (flags & 1) === 1, sequence: flags >> 1, ack, time, bytes, scaling };
}
