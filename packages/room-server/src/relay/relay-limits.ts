import { MAX_PINS, USUAL_VOICE_BYTES, VOICE_PACKET_MS } from '@kinroom/core';

/** Bytes a second of poses for one listener. With message and socket framing it stays under 256 kbit/s. */
export const DEFAULT_LISTENER_BUDGET = 29_000;

/** Each sender has a slot, which indexes the relay's arrays. */
export const SLOT_BITS = 14;
export const MAX_SLOTS = 1 << SLOT_BITS;

/** A usual entry at the place tier. */
export const PLACE_BYTES = 14;

const VOICE_HEADER_BYTES = 7;
/** What one voice costs a listener, in bytes a second. */
export const VOICE_COST = ((USUAL_VOICE_BYTES + VOICE_HEADER_BYTES) * 1000) / VOICE_PACKET_MS;
/** How many voices that reach the whole room are heard besides the limit on voices. More take the others' places. */
export const EXTRA_HOST_VOICES = 4;

/** Those of a room's limits that the relay enforces. */
export interface RelayLimits {
  /** How many seconds' worth of a sender's frames may come at once, as they do after a stall. */
  burstSeconds: number;
  /** Senders that one listener may pin to the near tier. */
  pins: number;
  /** Speakers that one listener hears at once. */
  voices: number;
  /** How far a voice is relayed. */
  voiceMetres: number;
}

export const DEFAULT_RELAY_LIMITS: Readonly<RelayLimits> = {
  burstSeconds: 10,
  pins: MAX_PINS,
  voices: 4,
  voiceMetres: 20,
};
