import type { LipFrame } from '@kinroom/solver-worker';
import { Framer, HOP_SECONDS } from './framer.ts';
import { Loudness } from './loudness.ts';
import { VISEMES, VisemeModel } from './viseme-model.ts';
import { VoiceDetector } from './voice-detector.ts';

const easing = (seconds: number): number => 1 - Math.exp(-HOP_SECONDS / seconds);
const OPENING = easing(0.02);
const CLOSING = easing(0.035);
const RESHAPING = easing(0.035);
/** Below this level the mouth is shut. */
const SHUT = 0.03;
/** For this long after a voice, any sound counts as speech: the consonants and the fading end of a word. */
const TAIL_BLOCKS = Math.round(0.5 / HOP_SECONDS);
/** A gap that the first sounds of a word may have in them, as between the "s" and the vowel of "stop". */
const CLOSURE_BLOCKS = Math.round(0.15 / HOP_SECONDS);
/** Quiet blocks in a row that end speech: longer than the gaps between words. */
const HANG_OVER_BLOCKS = Math.round(0.25 / HOP_SECONDS);

/** Turns sound into a smooth mouth, 62.5 times a second. */
export class LipReader {
  isMuted = false;
  private readonly frame: LipFrame = { visemes: new Float32Array(VISEMES.length), level: 0, speaking: false };
  private readonly framer: Framer;
  private readonly loudness = new Loudness();
  private readonly model: VisemeModel;
  private readonly heard = new Float32Array(VISEMES.length);
  private readonly shape = new Float32Array(VISEMES.length);
  private readonly detector = new VoiceDetector();
  private tail = 0;
  private quietBlocks = Infinity;
  /** Since the sound began, gaps of a closure included. */
  private soundBlocks = 0;
  private hangOver = 0;

  /** `onFrame` is given the same object each time. */
  constructor(model: ArrayBuffer, sampleRate: number, onFrame: (frame: LipFrame) => void) {
    this.model = new VisemeModel(model);
    this.framer = new Framer(sampleRate, (block) => {
      this.read(block);
      onFrame(this.frame);
    });
  }

  push(samples: Float32Array): void {
    this.framer.push(samples);
  }

  /** While someone speaks: how long ago their sound began, which is before it was known for speech. Otherwise 0. */
  get speechMs(): number {
    return this.frame.speaking ? 1000 * HOP_SECONDS * Math.max(1, this.soundBlocks) : 0;
  }

  private read(block: Float32Array): void {
    const { frame, heard, shape } = this;
    const loudness = this.speechLoudness(block);
    if (loudness > 0) {
      this.model.classify(block, heard);
      const amount = frame.level === 0 ? 1 : RESHAPING;
      for (let i = 0; i < shape.length; i++) shape[i] += (heard[i] - shape[i]) * amount;
    }
    frame.level += (loudness - frame.level) * (loudness > frame.level ? OPENING : CLOSING);
    // A mute shuts the mouth at once, as the network alone takes most of the time in which others should see it.
    if (frame.level < SHUT || this.isMuted) frame.level = 0;
    for (let i = 0; i < shape.length; i++) frame.visemes[i] = shape[i] * frame.level;

    if (loudness > SHUT) this.hangOver = HANG_OVER_BLOCKS;
    else this.hangOver = this.isMuted ? 0 : Math.max(0, this.hangOver - 1);
    frame.speaking = this.hangOver > 0;
  }

  /** From 0 to 1, and 0 for a sound that is not speech. */
  private speechLoudness(block: Float32Array): number {
    if (this.isMuted) return (this.tail = this.soundBlocks = 0);
    const isVoice = this.detector.hears(block);
    const loudness = this.loudness.measure(block, isVoice || this.tail > 0, this.detector.isPitched);
    this.quietBlocks = this.loudness.isAboveNoise ? 0 : this.quietBlocks + 1;
    this.soundBlocks = this.quietBlocks > CLOSURE_BLOCKS ? 0 : this.soundBlocks + 1;
    this.tail = isVoice && loudness > 0 ? TAIL_BLOCKS : Math.max(0, this.tail - 1);
    return this.tail > 0 ? loudness : 0;
  }
}
