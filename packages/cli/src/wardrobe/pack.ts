import { costOf } from '@kinroom/avatar-pipeline/read';
import {
  MANIFEST_FILE,
  WARDROBE_VERSION,
  bindRig,
  licenceOf,
  readManifest,
  type Description,
  type Manifest,
  type Slot,
} from '@kinroom/core';
import { AVATAR_LIMITS, checkWholeAvatar, createPartChecker } from '@kinroom/web-client/fitting';
import { about, safeFileStem } from '../files.ts';
import { trianglesOf } from './detail.ts';
import { matchesFile, stemOf } from './inputs.ts';
import { checkPartLimits, checkTextures, expectWithin } from './limits.ts';
import { extractPart, withoutTextures, writePart, writeSkeleton } from './part-file.ts';
import { planParts, ruleFits, slugOf, type PlannedPart } from './plan.ts';
import { misfitText, type Misfit, type PackReport } from './report.ts';
import { chooseSkeleton, pinnedProfile } from './skeleton.ts';
import { KNOWN_SLOTS } from './slots.ts';
import { gatherSprings } from './springs.ts';
import { readInputFile, type InputFile } from './input-file.ts';
import { selfContained } from './whole-avatar.ts';

const SKELETON_FILE = 'skeleton.glb';

export interface PackOptions {
  description?: Description;
  /** For one part. */
  maxTriangles?: number;
}

export interface PackedWardrobe {
  manifest: Manifest;
  /** By path in the wardrobe's folder, the manifest among them. */
  files: Map<string, Uint8Array>;
  report: PackReport;
}

/** Builds a wardrobe in memory. What does not fit is left out and reported; it throws if nothing does. */
export async function packWardrobe(
  paths: readonly string[],
  { description = {}, maxTriangles }: PackOptions = {},
): Promise<PackedWardrobe> {
  const { tints = {}, builds = {}, wholeByDefault } = description;
  const packed: PackedWardrobe = {
    manifest: { version: WARDROBE_VERSION, slots: [], parts: [], tints, builds, avatars: [], wholeByDefault },
    files: new Map(),
    report: {
      skeleton: null,
      parts: [],
      avatars: [],
      misfits: [],
      warnings: [],
      heaviestOutfit: 0,
      bytes: 0,
    },
  };
  const { manifest, files, report } = packed;
  const sources: InputFile[] = [];
  for (const path of paths)
    await orLeaveOut(
      report,
      { file: path },
      async () => void sources.push(await readInputFile(path, description.profile)),
    );
  checkRulesApply(description, paths, sources);

  const planned: PlannedPart[] = [];
  for (const source of sources.filter(({ holders }) => holders.length > 0)) {
    const parts = planParts(source, description);
    if (parts) planned.push(...parts);
    else await orLeaveOut(report, { file: source.path }, () => addAvatar(packed, source, description));
  }
  makeIdsUnique(planned, description);
  const skeleton = planned.length > 0 ? chooseSkeleton(planned, sources, description) : undefined;
  if (skeleton) await addParts(packed, skeleton, planned, { description, maxTriangles });
  else
    for (const { source, id } of planned)
      report.misfits.push({
        file: source.path,
        part: id,
        cause: 'no input has a humanoid skeleton for it to follow',
      });
  for (const source of sources.filter((each) => each.holders.length === 0 && each !== skeleton))
    report.misfits.push({ file: source.path, cause: 'it has no mesh' });
  if (files.size === 0)
    throw new Error(
      `nothing could be packed: ${report.misfits.length > 0 ? misfitText(report.misfits[0]) : 'every part is skipped'}`,
    );

  const used = new Set([...report.parts, ...report.avatars].map(({ source }) => source));
  for (const { path, json } of sources) {
    if (used.has(path) && licenceOf(json).allowRedistribution === false)
      report.warnings.push(
        `${path}: its licence forbids redistribution, and everyone in a room downloads a wardrobe`,
      );
  }
  manifest.slots = slotsOf(manifest, description);
  forgetMisfits(manifest, planned);
  for (const { name } of manifest.slots) {
    const weights = manifest.parts
      .filter(({ slot }) => slot === name)
      .map(({ levels }) => levels[0].triangles);
    report.heaviestOutfit += Math.max(0, ...weights);
  }
  const json = `${JSON.stringify(manifest, null, 2)}\n`;
  files.set(MANIFEST_FILE, Buffer.from(json));
  for (const { length } of files.values()) report.bytes += length;
  return {
    ...packed,
    manifest: await about('the description does not fit the parts', () => readManifest(json)),
  };
}

async function orLeaveOut(
  report: PackReport,
  subject: Omit<Misfit, 'cause'>,
  work: () => Promise<void>,
): Promise<void> {
  try {
    await work();
  } catch (error) {
    report.misfits.push({ ...subject, cause: (error as Error).message.replace(`${subject.file}: `, '') });
  }
}

/** Checks that each rule matches something, since one that does not is probably a typing mistake. */
function checkRulesApply(
  { parts = [], avatars = [] }: Description,
  paths: readonly string[],
  sources: readonly InputFile[],
): void {
  const unread = paths.filter((path) => !sources.some((source) => source.path === path));
  parts.forEach((rule, index) => {
    const { file, node } = rule;
    if (file !== undefined && unread.some((path) => matchesFile(file, path))) return;
    if (sources.some((source) => source.holders.some((holder) => ruleFits(rule, source, holder)))) return;
    throw new Error(`in the description, parts[${index}] matches no mesh: ${JSON.stringify({ file, node })}`);
  });
  const absent = avatars.find(({ file }) => !paths.some((path) => matchesFile(file, path)));
  if (absent) throw new Error(`in the description, the avatar ${absent.file} is not among the input files`);
}

async function addAvatar(
  { manifest, files, report }: PackedWardrobe,
  source: InputFile,
  { avatars = [] }: Description,
): Promise<void> {
  const described = avatars.findLast(({ file }) => matchesFile(file, source.path));
  bindRig(source.rig, described?.profile);
  const { bytes, extension } = await selfContained(source.path);
  checkWholeAvatar(bytes);
  checkTextures(source.document, AVATAR_LIMITS.textureSize);
  const { triangles } = costOf(source);
  const id = unusedName(
    described?.id ?? slugOf(stemOf(source.path)),
    manifest.avatars.map((avatar) => avatar.id),
  );
  const file = `avatars/${safeFileStem(id)}.${extension}`;
  files.set(file, bytes);
  manifest.avatars.push({ id, label: described?.label, file, profile: described?.profile });
  report.avatars.push({ id, source: source.path, triangles, bytes: bytes.length });
}

async function addParts(
  { manifest, files, report }: PackedWardrobe,
  skeleton: InputFile,
  planned: readonly PlannedPart[],
  { description, maxTriangles }: PackOptions,
): Promise<void> {
  const profile = pinnedProfile(skeleton, description?.profile);
  const springs = gatherSprings(skeleton, new Set(planned.map(({ source }) => source)));
  const skeletonBytes = await about(skeleton.path, () => writeSkeleton(skeleton, springs));
  const tryOn = await about(skeleton.path, () => createPartChecker(skeletonBytes, profile));
  for (const part of planned) {
    const { id, slot, slotFrom, label, tint, hides, attach, source } = part;
    await orLeaveOut(report, { file: source.path, part: id }, async () => {
      if (!slot) throw new Error('its names do not tell its slot; give one in a description');
      const cut = await extractPart(part);
      checkPartLimits(
        cut.document,
        trianglesOf(cut.holders.map((holder) => holder.getMesh()!)),
        maxTriangles,
      );
      const { lacks, refusal } = await tryOn(await withoutTextures(cut), attach);
      if (refusal)
        return void report.misfits.push({
          file: source.path,
          part: id,
          cause: refusal,
          ...(lacks.length > 0 && { lacks }),
        });
      const { bytes, levels } = await writePart(cut);
      // Pages load a part as they do a whole avatar.
      expectWithin(bytes.length / 1e6, AVATAR_LIMITS.bytes / 1e6, 'MB once it is packed');
      const file = `parts/${safeFileStem(id)}.glb`;
      files.set(file, bytes);
      manifest.parts.push({ id, slot, label, file, levels, tint, hides, attach });
      const triangles = levels.map((level) => level.triangles);
      report.parts.push({
        id,
        slot,
        slotFrom,
        source: source.path,
        triangles,
        bytes: bytes.length,
        attach,
        extraJoints: lacks,
      });
    });
  }
  if (manifest.parts.length === 0) return;
  files.set(SKELETON_FILE, skeletonBytes);
  Object.assign(manifest, { skeleton: SKELETON_FILE, profile });
  report.skeleton = skeleton.path;
}

/**
 * Makes ids unique in any letter case, since they name files. Ids from the description come first, so that they stay
 * as they are.
 */
function makeIdsUnique(parts: readonly PlannedPart[], { parts: rules = [], slots = [] }: Description): void {
  const isDescribed = ({ id }: PlannedPart): number => Number(rules.some((rule) => rule.id === id));
  const slotNames = [...slots.map(({ name }) => name), ...parts.flatMap(({ slot }) => slot ?? [])];
  const taken: string[] = [];
  for (const part of parts.toSorted((a, b) => isDescribed(b) - isDescribed(a))) {
    part.id = unusedName(part.id, [...taken, ...slotNames.filter((name) => name !== part.slot)]);
    taken.push(part.id);
  }
}

function unusedName(name: string, taken: readonly string[]): string {
  const used = new Set(taken.map((each) => each.toLowerCase()));
  let free = name;
  for (let number = 2; used.has(free.toLowerCase()); number++) free = `${name}-${number}`;
  return free;
}

/** The slots: those in the description, in its order, and then the others that have parts. */
function slotsOf({ parts }: Manifest, { slots = [] }: Description): Slot[] {
  const filled = parts.map(({ slot }) => slot);
  const others = [...new Set([...KNOWN_SLOTS.keys(), ...filled])]
    .filter((name) => filled.includes(name) && !slots.some((slot) => slot.name === name))
    .map((name) => ({ name, optional: KNOWN_SLOTS.get(name)?.optional }));
  return [...slots, ...others];
}

/** Removes from each `hides` list the parts that were left out, and the slots that went with them. */
function forgetMisfits({ parts, slots }: Manifest, planned: readonly PlannedPart[]): void {
  const gone = new Set(planned.flatMap(({ id, slot }) => [id, slot]));
  for (const name of [...parts.map(({ id }) => id), ...slots.map((slot) => slot.name)]) gone.delete(name);
  for (const part of parts) part.hides &&= part.hides.filter((name) => !gone.has(name));
}
