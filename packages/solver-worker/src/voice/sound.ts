export const SAMPLE_RATE = 48_000;
export const PACKET_SAMPLES = 960;

/** One packet's worth of mono sound at 48 kHz, between the worker and the audio thread. */
export interface Sound {
  samples: Float32Array<ArrayBuffer>;
  /** When its first sample was captured, by `Date.now()`: the only clock that a worklet shares. */
  at: number;
}

/** From the worker to a jitter buffer. One with no samples tells of a packet that came too late to decode. */
export interface ReceivedSound extends Sound {
  /** The decoder made it up, in place of a packet that did not come. */
  isConcealed: boolean;
  /** How long it waited for the packet before it, which says nothing of its own way. */
  heldMs: number;
  /** The least time from capture to playback that keeps it in step with the lips. */
  leastDelayMs: number;
}

/** From a jitter buffer to the worker. */
export interface PlaybackReport {
  /** From capture to playback, as the buffer now aims for. */
  delayMs: number;
  /** Since the last report. */
  concealedMs: number;
}
