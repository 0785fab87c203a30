import { FACE_CHANNELS, easeAmount, lerp, type Pose } from '@kinroom/core';

const { visemes } = FACE_CHANNELS;
const FIRST_VOWEL = visemes.indexOf('aa');
const PAUSE_CHANCE = 0.12;

/** Mouths made-up syllables, with no sound. */
export class Lips {
  isTalking = false;
  /** How far the mouth is open, from 0 to 1. It is 0 once the lips are at rest. */
  opening = 0;
  private readonly weights = new Float64Array(visemes.length);
  private readonly random: () => number;
  private viseme = 0;
  private strength = 0;
  private secondsLeft = 0;

  constructor(random: () => number) {
    this.random = random;
  }

  advance(seconds: number): void {
    const { weights } = this;
    if (!this.isTalking && this.opening === 0) return;
    if ((this.secondsLeft -= seconds) <= 0) this.pickNext();
    const amount = easeAmount(seconds, 0.045);
    let total = 0;
    for (let at = 1; at < weights.length; at++)
      total += weights[at] = lerp(
        weights[at],
        this.isTalking && at === this.viseme ? this.strength : 0,
        amount,
      );
    this.opening = total < 0.01 ? 0 : total;
  }

  apply(pose: Pose): void {
    pose.faceSet = this.opening > 0 ? 'visemes' : 'none';
    pose.face.fill(0);
    if (this.opening > 0) pose.face.set(this.weights);
  }

  private pickNext(): void {
    const { random } = this;
    const wasVowel = this.viseme >= FIRST_VOWEL;
    const pauses = wasVowel && random() < PAUSE_CHANCE;
    this.viseme = pauses
      ? 0
      : Math.floor(wasVowel ? lerp(1, FIRST_VOWEL, random()) : lerp(FIRST_VOWEL, visemes.length, random()));
    this.strength = lerp(0.5, 0.95, random());
    this.secondsLeft = pauses ? 0.35 : wasVowel ? 0.08 : lerp(0.1, 0.2, random());
  }
}
