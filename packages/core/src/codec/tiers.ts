import { JOINT_NAMES } from '../humanoid/bones.ts';
import { DEGREE } from '../math/scalar.ts';
import { CHANNEL_COUNT, FACE_AT, ROTATIONS_AT, STRETCH_AT } from './channels.ts';
import { CONTEXT_COUNT, Codebook } from './codebook.ts';
import { classStart } from './integers.ts';
import { ACTIVITY_UNIT } from './stream-state.ts';

/** The longer the lever from a bone to the head, a wrist or a foot, the finer its step. */
const STEP_DEGREES: readonly (readonly [RegExp, number])[] = [
  [/^(hips|spine|chest|upperChest)$/, 0.3],
  [/Shoulder|Arm|neck/, 0.35],
  [/Leg/, 0.5],
  [/head/, 0.6],
  [/Hand|Foot|Eye/, 1],
  [/./, 2],
];

function step(channel: number): number {
  if (channel < STRETCH_AT) return 0.001;
  if (channel < ROTATIONS_AT) return 0.002;
  if (channel >= FACE_AT) return 1 / 32;
  const bone = JOINT_NAMES[Math.floor((channel - ROTATIONS_AT) / 3)];
  return Number(((STEP_DEGREES.find(([pattern]) => pattern.test(bone))![1] * DEGREE) / 4).toPrecision(3));
}

/** A heavy-tailed spread whose mean follows the channel's recent residuals. */
function frequencies(context: number): number[] {
  const mean =
    0.01 + Math.sqrt(classStart(context) / ACTIVITY_UNIT) * 0.4 + (classStart(context) / ACTIVITY_UNIT) * 0.7;
  const beyond = (magnitude: number): number => (1 + (magnitude - 0.5) / (4 * mean)) ** -5;
  return Array.from({ length: 20 }, (_, i) =>
    Math.max(1, Math.floor(32_000 * (beyond(classStart(i + 1)) - beyond(classStart(i + 2))))),
  );
}

const byChannel = (value: (channel: number) => number): number[] =>
  Array.from({ length: CHANNEL_COUNT }, (_, channel) => value(channel));

const tier = (rate: number, coarseness: number): Codebook =>
  new Codebook({
    rate,
    detailed: coarseness === 1,
    steps: byChannel((channel) => step(channel) * coarseness),
    momentum: byChannel((channel) => (channel < STRETCH_AT ? 64 : channel < FACE_AT ? 48 : 16)),
    earlierMomentum: byChannel((channel) => (channel < STRETCH_AT || channel >= FACE_AT ? 0 : 6)),
    frequencies: Array.from({ length: CONTEXT_COUNT }, (_, context) => frequencies(context)),
  });

export const NEAR = tier(30, 1);
export const MID = tier(15, 4);
export const FAR = tier(5, 12);
