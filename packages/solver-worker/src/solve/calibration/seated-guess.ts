import { ARMS, easeAmount, quat, vec3 } from '@kinroom/core';
import type { BodyInput } from '../body-input.ts';
import { TrackerKind } from '../sample.ts';
import { SEATED_GUESS_WEIGHTS } from './seated-guess.generated.ts';

export const CUE_COUNT = 14;
/** A weight is stored as a byte, in steps this large about 128. */
export const WEIGHT_STEP = 1 / 32;
/** For each hidden unit: its weight for each cue, and then its share in the log odds and in the size. */
const WEIGHTS = Float32Array.from(
  atob(SEATED_GUESS_WEIGHTS),
  (byte) => (byte.charCodeAt(0) - 128) * WEIGHT_STEP,
);
/** The size output is in tenths, from the default body's. */
const SIZE_UNIT = 0.1;
/** In seconds of one wrist. */
const MEMORY_SECONDS = 40;
const SWAY_SECONDS = 1;

const facing = quat.create();
const reach = vec3.create();
const along = vec3.create();

const isReal = ({ kind }: { kind: TrackerKind }): boolean =>
  kind !== TrackerKind.lost && kind <= TrackerKind.hand;

/**
 * Tells an adult who sits from a child who stands with their eyes at the same height. A small fitted network judges
 * where each wrist is held and how the head sways, and its answers are averaged. tools/solver/fit_seated.py fits it.
 */
export class SeatedGuess {
  /** That the person sits. It is 0 until a wrist has been seen. */
  logOdds = 0;
  /** Their scale against the default body, if they do sit. */
  size = 1;
  /** What the network last saw. */
  readonly cues = new Float64Array(CUE_COUNT);
  private readonly trail = vec3.create();
  private seconds = 0;

  clear(): void {
    this.logOdds = this.seconds = 0;
    this.size = 1;
  }

  /** Takes in one wrist, if a device tracks it. `height` is the eyes', in metres. */
  observe({ eyes, wrists }: BodyInput, side: number, height: number, seconds: number): void {
    const { cues, trail } = this;
    const { position, rotation } = wrists[side];
    if (!isReal(wrists[side])) return;
    const other = wrists[isReal(wrists[1 - side]) ? 1 - side : side].position;
    const { sign } = ARMS[side];
    const scale = 4 / height;
    vec3.lerp(trail, trail, eyes.position, this.seconds ? easeAmount(seconds, SWAY_SECONDS) : 1);
    quat.fromAxisAngle(facing, vec3.Y, quat.heading(eyes.rotation));
    vec3.unrotate(reach, facing, vec3.subtract(reach, position, eyes.position));
    vec3.scale(reach, reach, scale)[0] *= sign;
    vec3.unrotate(along, facing, vec3.rotate(along, rotation, vec3.X));
    vec3.scale(along, along, sign)[0] *= sign;
    cues.set(reach);
    cues.set(along, 3);
    cues[6] = vec3.dot(reach, along);
    cues[7] = vec3.length(reach);
    cues[8] = vec3.distance(position, other) * scale;
    cues[9] = (other[1] - position[1]) * scale;
    cues[10] = vec3.rotate(along, eyes.rotation, vec3.Z)[1];
    cues[11] = Math.tanh(2 * scale * vec3.flatDistance(trail, eyes.position));
    cues[12] = 5 * (height - 1.2);
    cues[13] = 1;

    let logOdds = 0;
    let size = 1;
    for (let at = 0; at < WEIGHTS.length;) {
      let unit = 0;
      for (let cue = 0; cue < CUE_COUNT; cue++) unit += WEIGHTS[at++] * cues[cue];
      unit = Math.tanh(unit);
      logOdds += WEIGHTS[at++] * unit;
      size += WEIGHTS[at++] * unit * SIZE_UNIT;
    }
    const weight = seconds || 1e-3;
    this.seconds = Math.min(MEMORY_SECONDS, this.seconds + weight);
    this.logOdds += ((logOdds - this.logOdds) * weight) / this.seconds;
    this.size += ((size - this.size) * weight) / this.seconds;
  }
}
