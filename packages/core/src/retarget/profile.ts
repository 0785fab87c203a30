import { eyesFields, faceFields } from '../face/profile-checks.ts';
import type { FaceProfile } from '../face/profile.ts';
import { isBoneName, type BoneName } from '../humanoid/bones.ts';
import {
  faultIn,
  flag,
  listOf,
  mapOf,
  object,
  oneOf,
  record,
  rule,
  text,
  type Check,
} from '../util/json-checks.ts';
import { isNumbers } from '../motion/json-lines.ts';
import { AXES } from '../rig/axes.ts';
import type { Binding, BindingOptions } from '../rig/binding.ts';
import { nodeNamed } from '../rig/mapping/find-node.ts';
import { mapRig, type Mapping } from '../rig/mapping/map-rig.ts';
import { withRigidJoints } from '../rig/mapping/rigid-joints.ts';
import { RigError, type Rig } from '../rig/rig.ts';
import { guessAvatarUnit, unitNote } from '../rig/size.ts';
import { AdaptiveBinding } from './adaptive/adaptive-binding.ts';
import { findAllFollowers } from './attachments.ts';
import { IK_ENDS, RETARGET_MODES, type RetargetOptions } from './options.ts';

const PROFILE_VERSION = 1;

/** Where a node's translation comes from when a clip is retargeted. */
export const TRANSLATION_MODES = ['animation', 'skeleton', 'animation-scaled'] as const;
/**
 * Where a node's translation comes from when a clip is retargeted.
 * - `animation`: the clip's, unchanged in metres.
 * - `skeleton`: the target's own, at rest.
 * - `animation-scaled`: the clip's, times the bone's length in the target over that in the source.
 */
export type TranslationMode = (typeof TRANSLATION_MODES)[number];

/** Sets where one node's translation comes from when a clip is retargeted. */
export interface TranslationRule {
  /** The name of a node of the target, or of a humanoid bone. */
  node: string;
  /** What it takes in place of its default. */
  mode: TranslationMode;
  /** Whether it also holds for everything below the node. Later rules win. */
  branch?: boolean;
}

/** An extra bone that skins nothing, for use as an IK or look-at target. */
export interface VirtualBone {
  /** What `body.bone` finds it by. It may not be a humanoid bone's. */
  name: string;
  /** The node or humanoid bone that it is a child of. */
  parent: string;
  /** The node or humanoid bone that each update moves it to. */
  target: string;
}

/**
 * Overrides what kinroom finds in one model's rig. All of it is optional, and most rigs need none.
 * @example
 * ```ts
 * import { attachAvatar, type RigProfile } from 'kinroom/client';
 *
 * const profile: RigProfile = {
 *   bones: { chest: 'Spine2', jaw: null },
 *   corrections: { head: { rotation: [-10, 0, 0] } },
 *   mode: 'rotations-scaled',
 * };
 * const avatar = attachAvatar(model, { member, profile });
 * ```
 */
export interface RigProfile extends BindingOptions, RetargetOptions {
  /** Node names that override the automatic mapping; null leaves a bone unmapped. */
  bones?: Partial<Record<BoneName, string | null>>;
  /** Where nodes take their translations from, when a clip is retargeted to this rig. */
  translation?: TranslationRule[];
  /** Named proportions that clips for this skeleton were made on: rest translations by node name. */
  sources?: Record<string, Record<string, readonly [x: number, y: number, z: number]>>;
  /** Extra bones for a `BodyNode` to add. */
  virtualBones?: VirtualBone[];
  /** Which shapes show which expressions, and how strongly. */
  face?: FaceProfile;
}

const triple = rule('three numbers', (value) => isNumbers(value, 3));
const weight = rule('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1);
export const byBone = (check: Check): Check => mapOf((key) => (isBoneName(key) ? check : undefined));

const ikBlend = record({ position: weight, rotation: weight });
export const profileFields = record({
  bones: byBone(rule("a node's name or null", (value) => value === null || typeof value === 'string')),
  up: oneOf(Object.keys(AXES)),
  forward: oneOf(Object.keys(AXES)),
  metresPerUnit: rule('a number above 0', (value) => Number.isFinite(value) && (value as number) > 0),
  mode: oneOf(RETARGET_MODES),
  basePose: byBone(triple),
  corrections: byBone(record({ rotation: triple, position: triple })),
  ik: record(Object.fromEntries(IK_ENDS.map((end) => [end, ikBlend]))),
  translation: listOf(
    record(
      {
        node: text,
        mode: oneOf(TRANSLATION_MODES),
        branch: flag,
      },
      ['node', 'mode'],
    ),
  ),
  sources: mapOf(() => mapOf(() => triple)),
  virtualBones: listOf(record({ name: text, parent: text, target: text }, ['name', 'parent', 'target'])),
  face: faceFields,
  eyes: eyesFields,
});

/** Throws `RigError`, naming the field at fault. */
export function checkProfile(value: unknown, check = profileFields): void {
  const fault = faultIn(value, check);
  if (fault) throw new RigError(`in the profile, ${fault}`);
}

/** Reads a profile from its JSON text. Throws `RigError`, naming the field at fault. */
export function readProfile(json: string): RigProfile {
  if (json.length > 4e6) throw new RigError('the profile is too large: it is over 4 MB');
  let value: unknown;
  try {
    value = JSON.parse(json.trim());
  } catch (error) {
    throw new RigError(`the profile is not valid JSON: ${(error as Error).message}`);
  }
  checkProfile(value, object);
  const { version = PROFILE_VERSION, ...profile } = value as Record<string, unknown>;
  checkProfile({ version }, record({ version: rule('a number', Number.isFinite) }));
  if (version !== PROFILE_VERSION) {
    throw new RigError(
      `this is profile version ${JSON.stringify(version)}, and this kinroom reads version ${PROFILE_VERSION}`,
    );
  }
  checkProfile(profile);
  return profile;
}

/** Returns a profile as JSON text with a version, for `readProfile`. */
export function writeProfile(profile: RigProfile): string {
  return `${JSON.stringify({ version: PROFILE_VERSION, ...profile }, null, 2)}\n`;
}

/**
 * Finds a rig's humanoid bones (`mapping`), and measures it for a `Retargeter` (`binding`). Throws `RigError`
 * if it is no humanoid, or the profile does not fit it.
 */
export function bindRig(rig: Rig, profile: RigProfile = {}): { mapping: Mapping; binding: Binding } {
  checkProfile(profile);
  if (profile.up && profile.up[1] === profile.forward?.[1]) {
    throw new RigError('in the profile, up and forward must be different axes');
  }
  const mapping = mapRig(rig, profile.bones);
  rig = withRigidJoints(rig);
  const named = [
    ...(profile.translation ?? []).map(({ node }) => node),
    ...(profile.virtualBones ?? []).flatMap(({ parent, target }) => [parent, target]),
    ...Object.values(profile.sources ?? {}).flatMap((source) => Object.keys(source)),
  ];
  for (const name of named) nodeNamed(rig, mapping, name);
  let { metresPerUnit } = profile;
  if (metresPerUnit === undefined) {
    const guess = guessAvatarUnit(rig, mapping.nodes, profile);
    const note = unitNote(guess);
    if (note) mapping.notes.push(note);
    ({ metresPerUnit } = guess);
  }
  const binding = new AdaptiveBinding(rig, mapping.nodes, { ...profile, metresPerUnit });
  binding.followers = findAllFollowers(binding);
  return { mapping, binding };
}
