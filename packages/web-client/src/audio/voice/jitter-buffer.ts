import type { ReceivedSound } from '@kinroom/solver-worker';
import { SOUND_RATE, SOUND_SAMPLES } from '../sound-format.ts';
import { ArrivalDelay } from './arrival-delay.ts';
import { SAMPLES_A_MS, SoundRing } from './sound-ring.ts';

const FADE_SAMPLES = 3 * SAMPLES_A_MS;
/** A sound must be here this long before it is due: a fade and a block ahead of the one before it running out. */
const MARGIN_MS = 7;
/** Speech that is later than this is skipped. */
const TOO_LATE_MS = 300;
/** Smaller errors are left alone. */
const QUIET_ERROR_MS = 3;
const SPEECH_ERROR_MS = 12;
/** The pitch periods of voices, in samples. */
const SHORTEST_PERIOD = 2.5 * SAMPLES_A_MS;
const LONGEST_PERIOD = 14 * SAMPLES_A_MS;
/** Speech plays for this many times the length of a jump before the next, so it is at most a quarter faster or slower. */
const JUMP_SPACING = 4;
/** When sound runs out, its last period is repeated: at full level at first, and fading to nothing by the end. */
const FULL_REPEAT_MS = 30;
const LONGEST_REPEAT_MS = 100;

/**
 * Plays a voice as soon after its capture as its arrivals allow. It catches up, waits and covers gaps by one means:
 * a cross-faded jump to where the waveform is alike, which keeps the pitch.
 */
export class JitterBuffer {
  /** Of sound that came, and of sound that was made up in the middle of it. Their reader resets them. */
  playedSeconds = 0;
  concealedMs = 0;
  private readonly step: number;
  private readonly ring = new SoundRing();
  private readonly arrivals = new ArrivalDelay();
  private leastDelayMs = 0;
  private isPlaying = false;
  private position = 0;
  /** The position that is fading out after a jump, and its weight. */
  private fading = 0;
  private fadingWeight = 0;
  private gain = 0;
  private samplesToNextJump = 0;
  /** Where the sound ran out, or -1, and for how long it has been repeated since. */
  private ranOutAt = -1;
  private repeatedMs = 0;

  constructor(sampleRate: number) {
    this.step = SOUND_RATE / sampleRate;
  }

  /** The time from capture to playback that it aims for. */
  get delayMs(): number {
    return Math.max(this.arrivals.value + MARGIN_MS, this.leastDelayMs);
  }

  /** `now` is the time of the next block to be rendered. */
  add(sound: ReceivedSound, now: number): void {
    if (!sound.isConcealed) this.arrivals.add(sound.at + sound.heldMs, now);
    this.leastDelayMs = sound.leastDelayMs;
    if (sound.samples.length === SOUND_SAMPLES && this.ring.hasRoom(this.position)) this.ring.add(sound);
  }

  /** `now` is the time of `out`'s first sample. */
  render(out: Float32Array, now: number): void {
    const { ring, step } = this;
    if (!this.isPlaying && !this.start(now)) return void out.fill(0);
    const length = out.length * step;
    const ms = length / SAMPLES_A_MS;
    if (this.fadingWeight <= 0) this.steer(now, length);
    if (this.ranOutAt >= 0) this.repeatedMs += ms;
    else if (ring.isConcealedAt(this.position)) this.concealedMs += ms;
    else this.playedSeconds += ms / 1000;
    const level = Math.min(1, (LONGEST_REPEAT_MS - this.repeatedMs) / (LONGEST_REPEAT_MS - FULL_REPEAT_MS));
    const fade = step / FADE_SAMPLES;
    for (let i = 0; i < out.length; i++) {
      let sample = ring.read(this.position);
      if (this.fadingWeight > 0) {
        sample += this.fadingWeight * (ring.read(this.fading) - sample);
        this.fading += step;
        this.fadingWeight -= fade;
      }
      this.gain += Math.max(-fade, Math.min(fade, Math.max(0, level) - this.gain));
      out[i] = this.gain * sample;
      this.position += step;
    }
    this.samplesToNextJump -= length;
    if ((level > 0 || this.gain > 0) && this.position < ring.end) return;
    this.isPlaying = false;
    this.position = this.ranOutAt < 0 ? ring.end : this.ranOutAt;
  }

  private start(now: number): boolean {
    if (this.position >= this.ring.end || this.lateness(this.position, now) < 0) return false;
    this.isPlaying = true;
    this.ranOutAt = -1;
    this.gain = this.fadingWeight = this.repeatedMs = this.samplesToNextJump = 0;
    return true;
  }

  /** Decides on a jump before a block of `length` samples. */
  private steer(now: number, length: number): void {
    const { ring, position } = this;
    const end = ring.unbrokenEnd(position);
    if (this.ranOutAt >= 0 && end > this.ranOutAt) {
      this.concealedMs += this.repeatedMs;
      this.repeatedMs = 0;
      this.ranOutAt = -1;
    }
    // After this block, there must still be enough to fade out of.
    const spare = end - position - length - FADE_SAMPLES - 2;
    if (spare < 0) return this.runOut(end, now, length);
    if (this.ranOutAt >= 0) return;
    const late = this.lateness(position, now);
    const quiet = ring.speechFrom(position) - position;
    const isQuiet = quiet > FADE_SAMPLES;
    const reach = Math.min(late * SAMPLES_A_MS, spare - length - FADE_SAMPLES);
    if (Math.abs(late) < (isQuiet ? QUIET_ERROR_MS : SPEECH_ERROR_MS)) return;
    if (late < 0) {
      if (!isQuiet && this.samplesToNextJump > 0) return;
      this.jumpBack(SHORTEST_PERIOD, Math.min(-late * SAMPLES_A_MS, LONGEST_PERIOD));
    } else if (late > TOO_LATE_MS) {
      if (reach > LONGEST_PERIOD) this.jump(reach - LONGEST_PERIOD, reach);
    } else if (quiet > FADE_SAMPLES + SHORTEST_PERIOD) {
      const most = Math.min(reach, quiet - FADE_SAMPLES);
      if (most >= SHORTEST_PERIOD) this.jump(Math.max(SHORTEST_PERIOD, most - LONGEST_PERIOD), most);
      this.samplesToNextJump = 0;
    } else if (this.samplesToNextJump <= 0 && reach >= SPEECH_ERROR_MS * SAMPLES_A_MS)
      this.jump(SHORTEST_PERIOD, Math.min(reach, LONGEST_PERIOD));
  }

  /** Goes on to the sound after a gap if that is due, and otherwise repeats. */
  private runOut(end: number, now: number, length: number): void {
    if (end < this.ring.end && this.lateness(end, now) >= 0) {
      this.moveTo(end);
      this.ranOutAt = -1;
      this.repeatedMs = 0;
    } else {
      this.ranOutAt = end;
      this.jumpBack(length + FADE_SAMPLES + SHORTEST_PERIOD / 4, LONGEST_PERIOD);
    }
  }

  private jumpBack(least: number, most: number): void {
    const reach = Math.min(most, this.ring.unbrokenBefore(this.position));
    if (reach >= least) this.jump(-reach, -least);
  }

  private jump(least: number, most: number): void {
    const offset = this.ring.bestOffset(this.position, least, most);
    this.samplesToNextJump = JUMP_SPACING * Math.min(Math.abs(offset), LONGEST_PERIOD);
    this.moveTo(this.position + offset);
  }

  private moveTo(position: number): void {
    this.fading = this.position;
    this.fadingWeight = 1;
    this.position = position;
  }

  /** Milliseconds by which a sample is overdue. */
  private lateness(position: number, now: number): number {
    return now - this.ring.timeAt(position) - this.delayMs;
  }
}
