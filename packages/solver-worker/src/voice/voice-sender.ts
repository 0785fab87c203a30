import { ByteWriter, VOICE_STALE_MS, voiceLevel, writeVoiceMessage } from '@kinroom/core';
import type { Connection } from '../session/connection.ts';
import { CodecQueue } from './codec-queue.ts';
import type { OpusCodec } from './opus.ts';
import type { Sound } from './sound.ts';
import type { VoiceStats } from './voice-stats.ts';

/** Encodes the wearer's speech, and sends it to the room. */
export class VoiceSender {
  private readonly connection: Connection;
  private readonly stats: VoiceStats;
  /** Its notes are levels, and times of capture on the room's clock. An encoder's own timestamps ignore pauses. */
  private readonly encoder: CodecQueue<Sound['samples'], { time: number; level: number }>;
  private readonly message = new ByteWriter();

  constructor(codec: OpusCodec, connection: Connection, stats: VoiceStats, error: (error: Error) => void) {
    this.connection = connection;
    this.stats = stats;
    this.encoder = new CodecQueue(
      () => codec.openEncoder((bytes) => this.send(bytes), error),
      (count) => (stats.unsentPackets += count),
    );
  }

  handleSound({ samples, at }: Sound): void {
    const now = this.connection.clock.now();
    const time = Math.round(now + at - Date.now());
    if (this.canSend(time)) this.encoder.push(samples, { time, level: voiceLevel(samples) }, now);
    else this.stats.unsentPackets++;
  }

  close(): void {
    this.encoder.reset();
  }

  private canSend(time: number): boolean {
    const { clock, link } = this.connection;
    return time >= 0 && clock.now() - time < VOICE_STALE_MS && !link.isStalled;
  }

  private send(bytes: Uint8Array): void {
    const { time = NaN, level } = this.encoder.shift() ?? {};
    if (this.canSend(time))
      this.connection.sendVoice(writeVoiceMessage(this.message, { time, bytes, level }));
    else this.stats.unsentPackets++;
  }
}
