// Up, a voice message is its level, the time and one Opus packet. Down, it is a bundle's entry under the id that no member has.
import { StreamError } from '../codec/codebook.ts';
import type { BundleReader } from './bundle.ts';
import { ByteReader, type ByteWriter } from '../codec/bytes.ts';

export const VOICE_ENTRY_ID = 0;
export const VOICE_PACKET_MS = 20;
export const VOICE_BITS_A_SECOND = 24_000;
export const USUAL_VOICE_BYTES = (VOICE_BITS_A_SECOND * VOICE_PACKET_MS) / 8000;
const MAX_VOICE_BYTES = 2 * USUAL_VOICE_BYTES;
/** Sound older than this is neither sent nor relayed. */
export const VOICE_STALE_MS = 600;

/** A bit for each of Opus's configurations that has frames of 20 ms (RFC 6716, 3.1). */
const CONFIGS_OF_20_MS = 0x8888_a222;

export interface VoicePacket {
  /** When its first sample was heard: whole milliseconds on the room's clock. */
  time: number;
  bytes: Uint8Array;
  /** As `voiceLevel` gives it. Only the room is told, and not by a client of the first release. */
  level?: number;
}

/** A message that states its level starts with this, which is no packet's time, and then the level. */
export const VOICE_LEVEL_MARK = 0;
export const SILENT_LEVEL = 127;

/** Whole decibels below full scale, from 0 to 127, as in RFC 6464. */
export function voiceLevel(samples: Float32Array): number {
  let energy = 0;
  for (let i = 0; i < samples.length; i++) energy += samples[i] * samples[i];
  const level = Math.round(-10 * Math.log10(energy / samples.length));
  return level < SILENT_LEVEL ? Math.max(0, level) : SILENT_LEVEL;
}

/** Whether its first bytes promise one mono frame of 20 ms, so that no packet is more work than another. */
function isOneFrame(bytes: Uint8Array): boolean {
  const isSingle = (bytes[0] & 7) === 0 || ((bytes[0] & 7) === 3 && (bytes[1] & 63) === 1);
  return bytes.length > 0 && isSingle && ((CONFIGS_OF_20_MS >>> (bytes[0] >> 3)) & 1) === 1;
}

export function writeVoiceMessage(out: ByteWriter, { time, bytes, level }: VoicePacket): Uint8Array {
  out.clear();
  if (level !== undefined) out.whole(VOICE_LEVEL_MARK).whole(level);
  return out.whole(time).bytes(bytes).view();
}

/** Undefined unless it is a time and a packet that a room relays. */
export function readVoiceMessage(message: Uint8Array): VoicePacket | undefined {
  const reader = new ByteReader(message);
  try {
    const first = reader.whole();
    const level = first === VOICE_LEVEL_MARK ? reader.whole() : undefined;
    const time = level === undefined ? first : reader.whole();
    const bytes = message.subarray(reader.at);
    return bytes.length <= MAX_VOICE_BYTES && isOneFrame(bytes) ? { time, bytes, level } : undefined;
  } catch (error) {
    if (error instanceof StreamError) return undefined;
    throw error;
  }
}

export function writeVoiceEntry(out: ByteWriter, id: number, age: number, bytes: Uint8Array): void {
  let idBytes = 1;
  while (id >= 128 ** idBytes) idBytes++;
  out.whole(VOICE_ENTRY_ID).signed(age);
  out.whole(8 * (idBytes + bytes.length));
  out.whole(id).bytes(bytes);
}

/** `id` is the speaker's. */
export function readVoiceEntry({ bytes, from, end, time }: BundleReader): VoicePacket & { id: number } {
  const reader = new ByteReader(bytes.subarray(from, end));
  return { id: reader.whole(), time, bytes: reader.buffer.subarray(reader.at) };
}

/**
 * A factor on how far a voice carries. It is the speaker's scale, or more for a larger listener, whose ears are far
 * above the speaker's head.
 */
export function voiceScale(speaker: number, listener: number): number {
  return speaker >= listener ? speaker : Math.sqrt(speaker * listener);
}
