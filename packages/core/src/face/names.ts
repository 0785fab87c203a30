import type { FaceSet } from '../humanoid/face.ts';
import { ALL_FACE_CHANNELS, FIRST_FACE_CHANNEL } from './channels.ts';
import { ALIASES, PRESETS_AS_ARKIT } from './recipes.ts';

const SUFFIXES: Record<string, string> = { l: 'left', r: 'right', b: 'bottom', t: 'top' };

/** A name without its maker's prefixes and punctuation: `blendShape1.AK_09_EyeBlink_L` is `eyeblinkleft`. */
function spelling(name: string): string {
  return name
    .normalize('NFKC')
    .replace(/\.\d+$|_FB$/, '')
    .replace(/[._\- ]([lr][bt]?|[bt])$/i, (_, letters: string) =>
      letters.toLowerCase().replace(/./g, (letter) => SUFFIXES[letter]),
    )
    .replace(/^.*(?=Fcl_)|^.*[.:|]/, '')
    .replace(
      /^(?:t_)?([LR](?=[a-z]))?(.*)_h$/,
      (_, side = '', stem: string) => stem + (SUFFIXES[side.toLowerCase()] ?? ''),
    )
    .replace(/^(XR_FACE_EXPRESSION2?_|(AK|AA_VI|SR)_\d+_|viseme_?|vrc_(v_)?|v_)/i, '')
    .replace(/^ウィンク2?(右?)$/, (_, right: string) => (right ? 'winkright' : 'winkleft'))
    .replace(/[\s_-]/g, '')
    .toLowerCase();
}

const EXPRESSIONS = new Map([
  ...[...ALIASES].flatMap(([name, aliases]) =>
    aliases.map(([alias]) => [alias.toLowerCase(), name] as const),
  ),
  ...[...ALL_FACE_CHANNELS, ...PRESETS_AS_ARKIT.keys()].map((name) => [name.toLowerCase(), name] as const),
]);

/** Names come from files and packets, and no real one is longer. */
export const LONGEST_NAME = 200;

/** The expression that a morph target's or a blend shape's name means, in this library's own spelling. */
export function expressionNamed(name: string): string | undefined {
  return name.length > LONGEST_NAME ? undefined : EXPRESSIONS.get(spelling(name));
}

export type FaceRegion = 'mouth' | 'lids' | 'look' | 'other';

function regionOf(name: string): FaceRegion {
  if (/^eyes?Look/.test(name)) return 'look';
  if (/^(eyeBlink|eyesClosed)/.test(name)) return 'lids';
  return /^eye|lid|brow|^cheek(Squint|Raiser)|^nose/i.test(name) ? 'other' : 'mouth';
}

/** By place in `ALL_FACE_CHANNELS`. */
export const FACE_REGIONS: readonly FaceRegion[] = ALL_FACE_CHANNELS.map(regionOf);

/** `lids` are the two channels that close the eyes. `mouth` includes the jaw and the tongue. */
export function faceRegion(set: FaceSet, channel: number): FaceRegion {
  return FACE_REGIONS[FIRST_FACE_CHANNEL[set] + channel];
}
