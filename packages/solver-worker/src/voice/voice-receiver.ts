import { Tier, VOICE_PACKET_MS, type VoicePacket } from '@kinroom/core';
import type { RemoteMember } from '../session/remote-member.ts';
import { CodecQueue } from './codec-queue.ts';
import { lostPacket, type OpusCodec } from './opus.ts';
import { PACKET_SAMPLES, type PlaybackReport, type ReceivedSound } from './sound.ts';
import type { VoiceStats } from './voice-stats.ts';

/** How much later the mouth in a pose is than the sound that shaped it, less the codec's and the panner's own delay. */
const LIPS_LAG_MS = 30;
/** Sound may come this much before the lips, which nobody notices, rather than wait for them. */
const SOUND_LEAD_MS = 25;
const LONGEST_FACE_LAG_MS = 250;
/** Conversation matters more than keeping in step with a pose that is later than this. */
const LONGEST_WAIT_MS = 300;
/** A packet stops waiting for the one before it this long before it is due, to be decoded in time. */
const DECODING_MS = 10;
const LONGEST_HOLD_MS = 200;
/** A longer gap is a pause in the speech. */
const MOST_CONCEALED = 5;
const REMEMBERED_LOSSES = 16;
const TRANSIT_SMOOTHING = 0.02;

/** What all of a listener's receivers share. */
export interface Hearing {
  codec: OpusCodec;
  stats: VoiceStats;
  /** The room's. */
  clock: { now(): number };
  /** From the audio thread to the ear. */
  outputMs: number;
}

interface Arrival extends VoicePacket {
  arrivedAt: number;
}

type Timing = Omit<ReceivedSound, 'samples'>;

const isSameTime = (a: number, b: number): boolean => Math.abs(a - b) < VOICE_PACKET_MS / 2;

/** Puts one member's packets in order, decodes them, and hands the sound on to a jitter buffer. */
export class VoiceReceiver {
  /** On the room's clock. */
  receivedAt = -Infinity;
  private readonly member: Pick<RemoteMember, 'playout'>;
  private readonly hearing: Hearing;
  private readonly play: (sound: ReceivedSound) => void;
  private readonly decoder: CodecQueue<Uint8Array, Timing>;
  /** Packets that wait for an earlier one, in order. */
  private readonly held: Arrival[] = [];
  private readonly lostTimes: number[] = [];
  private last: VoicePacket | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private samples = new Float32Array(PACKET_SAMPLES);
  private filled = 0;
  private delayMs = 0;
  private transitMs = NaN;

  constructor(member: Pick<RemoteMember, 'playout'>, hearing: Hearing, play: (sound: ReceivedSound) => void) {
    this.member = member;
    this.hearing = hearing;
    this.play = play;
    this.decoder = new CodecQueue(
      () => {
        this.filled = 0;
        return hearing.codec.openDecoder(
          (samples) => this.collect(samples),
          () => this.decoder.reset(),
        );
      },
      (count) => (hearing.stats.droppedPackets += count),
    );
  }

  handlePacket({ time, bytes }: VoicePacket): void {
    const { held, hearing } = this;
    const now = (this.receivedAt = hearing.clock.now());
    if (this.last && time < this.last.time + VOICE_PACKET_MS / 2) return this.handleLate(time, now);
    if (held.some((other) => isSameTime(other.time, time))) return;
    hearing.stats.receivedPackets++;
    this.transitMs = this.transitMs + TRANSIT_SMOOTHING * (now - time - this.transitMs) || now - time;
    hearing.stats.transitMs = this.transitMs;
    held.splice(held.findLastIndex((other) => other.time < time) + 1, 0, { time, bytes, arrivedAt: now });
    this.release();
  }

  handleReport({ delayMs, concealedMs }: PlaybackReport): void {
    const { stats, outputMs } = this.hearing;
    const { playout } = this.member;
    stats.delayMs = this.delayMs = delayMs;
    stats.concealedMs += concealedMs;
    // The face follows the sound, before or after the body.
    const lag = playout?.tier === Tier.near ? delayMs + outputMs - LIPS_LAG_MS - playout.delay : 0;
    if (playout) playout.faceLag = Math.min(lag, LONGEST_FACE_LAG_MS) || 0;
  }

  close(): void {
    if (this.member.playout) this.member.playout.faceLag = 0;
    clearTimeout(this.timer);
    this.decoder.reset();
  }

  /** A repeat is ignored. The jitter buffer is told of one that was given up for lost, so that it allows for the next. */
  private handleLate(time: number, now: number): void {
    const index = this.lostTimes.findIndex((lost) => isSameTime(lost, time));
    if (index < 0) return;
    this.lostTimes.splice(index, 1);
    this.play({ ...this.timingOf(time, now, 0, false), samples: new Float32Array(0) });
  }

  private release(): void {
    const { held, decoder, lostTimes } = this;
    const now = this.hearing.clock.now();
    clearTimeout(this.timer);
    while (held.length > 0) {
      const { time, bytes, arrivedAt } = held[0];
      const last = this.last ?? held[0];
      const missing = Math.round((time - last.time) / VOICE_PACKET_MS) - 1;
      const wait = Math.min(time + this.delayMs - DECODING_MS, arrivedAt + LONGEST_HOLD_MS) - now;
      if (missing > 0 && wait >= 1) return void (this.timer = setTimeout(() => this.release(), wait));
      for (let i = 1; i <= missing && missing <= MOST_CONCEALED; i++) {
        const lost = last.time + (i * (time - last.time)) / (missing + 1);
        if (lostTimes.push(lost) > REMEMBERED_LOSSES) lostTimes.shift();
        this.hearing.stats.lostPackets++;
        decoder.push(lostPacket(last.bytes), this.timingOf(lost, now, 0, true), now);
      }
      decoder.push(bytes, this.timingOf(time, now, now - arrivedAt, false), now);
      this.last = held.shift();
    }
  }

  private timingOf(time: number, now: number, heldMs: number, isConcealed: boolean): Timing {
    const leastDelayMs = Math.min(this.lipsDelay(), LONGEST_WAIT_MS) - SOUND_LEAD_MS - this.hearing.outputMs;
    return { at: Date.now() + time - now, heldMs, isConcealed, leastDelayMs };
  }

  /** The least time from a sound to its showing on the lips, or 0: only the near tier has lips. */
  private lipsDelay(): number {
    const { playout } = this.member;
    return (playout?.tier === Tier.near && playout.leastFaceDelay + LIPS_LAG_MS) || 0;
  }

  /** Cuts the decoder's output into packets' worths, since some decoders join several. */
  private collect(decoded: Float32Array): void {
    for (let from = 0; from < decoded.length;) {
      const part = decoded.subarray(from, from + PACKET_SAMPLES - this.filled);
      this.samples.set(part, this.filled);
      from += part.length;
      this.filled = (this.filled + part.length) % PACKET_SAMPLES;
      if (this.filled > 0) return;
      const timing = this.decoder.shift();
      if (timing) this.play({ ...timing, samples: this.samples });
      this.samples = new Float32Array(PACKET_SAMPLES);
    }
  }
}
