import { DEGREE } from '../math/scalar.ts';
import { ALL_FACE_CHANNELS } from './channels.ts';
import { expressionNamed } from './names.ts';
import { DEFAULT_JAW_ANGLE, type EyesProfile, type FaceProfile } from './profile.ts';
import { META_PARTS, PRESETS_AS_ARKIT } from './recipes.ts';
import { META_AS_ARKIT, resolve } from './resolve.ts';

/** A profile's face with every name resolved. It is plain data, so the worker needs no names or recipes. */
export interface FaceSettings {
  eyes: EyesProfile | undefined;
  /** Radians that the jaw bone opens in full. */
  fullJaw: number;
  /** By channel: min, max and multiplier. */
  modifiers: Float64Array;
  /** By channel: how far it opens a jaw bone. */
  jawGains: Float64Array;
}

/** Lips that close over an open jaw count against it. */
const JAW_GAINS = Float64Array.from(ALL_FACE_CHANNELS, (channel) => {
  const [shape, gain] = resolve(channel, (name) => name === 'jawOpen' || name === 'mouthClose').shapes.at(
    0,
  ) ?? ['', 0];
  return shape === 'jawOpen' ? gain : -gain;
});

export function faceSettings({
  face = {},
  eyes,
}: { face?: FaceProfile; eyes?: EyesProfile } = {}): FaceSettings {
  const modifiers = Float64Array.from(ALL_FACE_CHANNELS.flatMap(() => [0, 1, 1]));
  const entries = Object.entries(face.modifiers ?? {}).flatMap(([key, modifier]) =>
    modifier ? { name: expressionNamed(key) ?? key, modifier } : [],
  );
  // A channel's own entry wins over one that reaches it from another set.
  for (const reach of [counterparts, (name: string) => [name]]) {
    for (const { name, modifier } of entries) {
      const { min = 0, max = 1, multiplier = 1 } = modifier;
      const names = reach(name);
      ALL_FACE_CHANNELS.forEach((channel, at) => {
        if (names.includes(channel)) modifiers.set([min, max, multiplier], 3 * at);
      });
    }
  }
  return { eyes, fullJaw: (face.jawAngle ?? DEFAULT_JAW_ANGLE) * DEGREE, modifiers, jawGains: JAW_GAINS };
}

/** The channels of ARKit and of Meta that are the same movement as an expression. */
function counterparts(name: string): string[] {
  const whole = PRESETS_AS_ARKIT.get(name) ?? META_AS_ARKIT.get(name) ?? [[name, 1] as const];
  const arkit = whole.filter(([, gain]) => gain === 1).map(([channel]) => channel);
  return [...arkit, ...arkit.flatMap((channel) => (META_PARTS.get(channel) ?? []).map(([part]) => part))];
}
