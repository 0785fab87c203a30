import { LIVE_LINK_CHANNELS } from '@kinroom/core';
import type { DropCause } from './input.ts';

export interface LiveLinkPacket {
  device: string;
  subject: string;
  /** By `LIVE_LINK_CHANNELS`. Absent while the phone sees no face. */
  values?: number[];
}

const VERSION = 6;
const MAX_TEXT_BYTES = 1024;
/** The frame, the sub-frame and the two numbers of the rate. */
const TIME_BYTES = 16;

const decoder = new TextDecoder();

/** Big-endian: a version, two texts with their lengths, a time, a count and that many floats. */
export function readLiveLinkPacket(bytes: Uint8Array): LiveLinkPacket | DropCause {
  if (bytes.length === 0) return 'short';
  if (bytes[0] !== VERSION) return 'unknown';
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const texts: string[] = [];
  let at = 1;
  while (texts.length < 2) {
    if (at + 4 > bytes.length) return 'short';
    const length = view.getUint32(at);
    if (length > MAX_TEXT_BYTES) return 'malformed';
    at += 4 + length;
    texts.push(decoder.decode(bytes.subarray(at - length, at)));
  }
  const [device, subject] = texts;
  at += TIME_BYTES;
  if (at > bytes.length) return 'short';
  if (at + 1 >= bytes.length) return { device, subject };
  const count = bytes[at++];
  if (count !== LIVE_LINK_CHANNELS.length) return 'unknown';
  if (at + 4 * count > bytes.length) return 'short';
  const values = Array.from({ length: count }, (_, channel) => view.getFloat32(at + 4 * channel));
  return values.every(Number.isFinite) ? { device, subject, values } : 'non-finite';
}
