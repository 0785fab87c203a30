import type { BaseMember } from '../../avatar/base-member.ts';

/** How a voice fades with distance, by the formulas of Web Audio's `PannerNode`. */
export interface FalloffOptions {
  /** @default 'inverse' */
  model?: 'inverse' | 'linear' | 'exponential';
  /** Metres within which a voice is at full level. @default 1.5 */
  refDistance?: number;
  /** How fast it fades beyond that. With 0 it does not. @default 1 */
  rolloffFactor?: number;
  /** Metres at which the `linear` model has faded wholly. @default 20 */
  maxDistance?: number;
}

/** One of Web Audio's models, or a function that gives a speaker's level from 0 to 1, each frame. */
export type Falloff = FalloffOptions | ((metres: number, speaker: BaseMember) => number);

export function checkedFalloff(given: Falloff = {}): Falloff {
  if (typeof given === 'function') return given;
  const { model = 'inverse', refDistance = 1.5, rolloffFactor = 1, maxDistance = 20, ...rest } = given;
  const isValid =
    typeof given === 'object' &&
    Object.keys(rest).length === 0 &&
    ['inverse', 'linear', 'exponential'].includes(model) &&
    [refDistance, rolloffFactor, maxDistance].every(Number.isFinite) &&
    refDistance > 0 &&
    rolloffFactor >= 0 &&
    (model !== 'linear' || maxDistance > refDistance);
  if (isValid) return Object.freeze({ model, refDistance, rolloffFactor, maxDistance });
  throw new RangeError(
    'a falloff is a function, or { model: inverse | linear | exponential, 0 < refDistance < maxDistance, rolloffFactor >= 0 }',
  );
}
