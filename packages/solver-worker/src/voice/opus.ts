/** An encoder or a decoder. Its results come later, in order, and none after `close` or an error. */
export interface Coder<Input> {
  push(input: Input): void;
  close(): void;
}

/**
 * Mono Opus at 48 kHz, in packets of 20 ms. The rate is constant, so that the room knows what a voice costs, and sizes
 * tell nothing of the words.
 */
export interface OpusCodec {
  /** Takes one packet's samples at a time. */
  openEncoder(
    output: (packet: Uint8Array) => void,
    error: (error: Error) => void,
  ): Coder<Float32Array<ArrayBuffer>>;
  /** Its output may come in blocks of any length. */
  openDecoder(output: (samples: Float32Array) => void, error: (error: Error) => void): Coder<Uint8Array>;
}

/** A packet like `other` with an empty frame, which a decoder conceals as lost (RFC 6716, 3.2.1). WebCodecs has no other way. */
export function lostPacket(other: Uint8Array): Uint8Array {
  return Uint8Array.of(other[0] & ~3);
}
