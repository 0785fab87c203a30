import {
  TokenBucket,
  USUAL_VOICE_BYTES,
  VOICE_PACKET_MS,
  VOICE_STALE_MS,
  writeVoiceEntry,
  type ByteWriter,
  type VoicePacket,
} from '@kinroom/core';
import { VoiceLoudness } from './voice-loudness.ts';

/** A speaker's rate limit: a tenth over the usual rate, since their clock may run fast. */
const BYTES_A_SECOND = (1.1 * 1000 * USUAL_VOICE_BYTES) / VOICE_PACKET_MS;
/** All the packets that a stall can hold back before they are stale. */
const BURST_BYTES = (VOICE_STALE_MS / VOICE_PACKET_MS) * USUAL_VOICE_BYTES;
const LEAST_STEP_MS = 0.75 * VOICE_PACKET_MS;
const MOST_PACKETS_A_SECOND = 1000 / LEAST_STEP_MS;
/** Enough that a packet is stale before it is forgotten. */
const REMEMBERED = 64;
const MAX_AHEAD_MS = 200;
/** A speaker keeps their listeners through a pause this long. */
const PAUSE_MS = 500;

/** One sender's incoming voice packets: checked, rate-limited, and written as entries once a tick. */
export class VoiceUplink {
  /** Where this tick's entries start and end in the tick's buffer. */
  from = 0;
  end = 0;
  isActive = false;
  readonly loudness = new VoiceLoudness();
  /** Sound from before this time was meant for other listeners. */
  private audienceSince = -Infinity;
  private readonly arrived: VoicePacket[] = [];
  private readonly longestStallMs: number;
  /** The times of the latest packets. Datagrams come out of order, and some twice. */
  private readonly times = new Float64Array(REMEMBERED).fill(-Infinity);
  private count = 0;
  private spokeAt = -Infinity;
  private readonly rate = new TokenBucket(BURST_BYTES, BYTES_A_SECOND);
  /** Times need not rise, so they alone do not limit how many packets are plausible. */
  private readonly packets: TokenBucket;

  constructor(burstSeconds: number) {
    this.packets = new TokenBucket(burstSeconds * MOST_PACKETS_A_SECOND, MOST_PACKETS_A_SECOND);
    this.longestStallMs = 1000 * burstSeconds;
  }

  /** Returns whether the packet's time is plausible. It is still dropped if it is stale or over the rate limit. */
  accept(packet: VoicePacket, now: number): boolean {
    const { time, bytes } = packet;
    const { times } = this;
    const oldest = this.count % REMEMBERED;
    if (time > now + MAX_AHEAD_MS || time < now - this.longestStallMs || time < times[oldest]) return false;
    for (const other of times) if (Math.abs(time - other) < LEAST_STEP_MS) return false;
    if (!this.packets.take(now)) return false;
    times[oldest] = time;
    this.count++;
    if (time < this.audienceSince) return true;
    this.loudness.add(time, packet.level);
    const cost = Math.max(bytes.length, USUAL_VOICE_BYTES);
    if (now - time <= VOICE_STALE_MS && this.rate.take(now, cost)) this.arrived.push(packet);
    return true;
  }

  /** Drops what has been said so far, also if it has yet to arrive. */
  dropUntil(now: number): void {
    this.audienceSince = now;
    this.arrived.length = 0;
  }

  /** Call once a tick. Without `mayBeHeard`, the packets that have arrived are dropped. */
  writeEntries(out: ByteWriter, id: number, tickTime: number, mayBeHeard: boolean): void {
    const { arrived } = this;
    this.from = out.length;
    if (!mayBeHeard) this.spokeAt = -Infinity;
    else if (arrived.length > 0) {
      this.spokeAt = tickTime;
      for (const { time, bytes } of arrived) writeVoiceEntry(out, id, tickTime - time, bytes);
    }
    if (arrived.length > 0) arrived.length = 0;
    this.end = out.length;
    this.isActive = tickTime - this.spokeAt < PAUSE_MS;
  }
}
