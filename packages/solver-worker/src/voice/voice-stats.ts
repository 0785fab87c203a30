/** How voice chat has fared since it was first enabled, as `room.voice.stats`. A packet is 20 ms of sound. */
export interface VoiceStats {
  /** Packets of the wearer's speech that were not sent, as the encoder or the connection was behind. */
  unsentPackets: number;
  /** Packets of others' speech that came, each counted once. */
  receivedPackets: number;
  /** Packets that did not come in time. A gap of over five counts as a pause, and not as loss. */
  lostPackets: number;
  /** Packets that came and were not played, as the decoder was behind or could not read them. */
  droppedPackets: number;
  /** Sound that was made up, to cover for packets that were lost or late. */
  concealedMs: number;
  /** For the voice heard last: the mean time from the start of a packet's capture to its arrival. */
  transitMs: number;
  /** For the voice heard last: the time from capture to playback, without that in the sound devices. */
  delayMs: number;
}

export function createVoiceStats(): VoiceStats {
  return {
    unsentPackets: 0,
    receivedPackets: 0,
    lostPackets: 0,
    droppedPackets: 0,
    concealedMs: 0,
    transitMs: 0,
    delayMs: 0,
  };
}
