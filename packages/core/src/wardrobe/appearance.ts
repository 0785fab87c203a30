import { faultIn, mapOf, oneOf, record, rule, text } from '../util/json-checks.ts';
import { RETARGET_MODES } from '../retarget/options.ts';
import { UPLOAD_ID } from '../uploads/reference.ts';
import { COLOUR } from './fields.ts';
import { WardrobeError, type Appearance, type AppearanceWish, type Manifest } from './manifest.ts';
import { checkAvatarUrl } from './origins.ts';

/** The options of `checkAppearance`. */
export interface AppearanceOptions {
  /** Varies what is chosen where the wish is silent. The same seed gives the same choices. @default 0 */
  seed?: number;
  /** Where whole avatars may be worn from by URL. */
  origins?: readonly string[];
  /** Whether uploaded avatars may be worn. */
  uploads?: boolean;
  /** What is worn now, which fills what the wish leaves out. */
  current?: Appearance;
}

const MAX_CHOICES_NAMED = 12;

const textOrNull = rule('text or null', (value) => value === null || typeof value === 'string');
const wishFields = record({
  parts: mapOf(() => textOrNull),
  tints: mapOf(() => text),
  build: text,
  mode: oneOf(RETARGET_MODES),
  avatar: textOrNull,
  url: textOrNull,
  upload: textOrNull,
});

/**
 * Checks an `AppearanceWish` against a manifest, and fills in what it leaves out. Throws `WardrobeError`,
 * naming what the wardrobe does not have.
 */
export function checkAppearance(
  manifest: Manifest,
  wish: unknown = {},
  { seed = 0, origins = [], uploads = false, current }: AppearanceOptions = {},
): Appearance {
  const fault = faultIn(wish, wishFields);
  if (fault) throw new WardrobeError(`in the appearance, ${fault}`);
  const asked = wish as AppearanceWish;
  const pick = (topic: string, choices: readonly string[]): string =>
    choices[hash(seed, topic) % choices.length];

  const slotNames = manifest.slots.map(({ name }) => name);
  for (const slot of Object.keys(asked.parts ?? {})) expectAmong(slot, slotNames, 'slot');
  const parts = manifest.slots.map(({ name, optional }) => {
    const ids = manifest.parts.filter(({ slot }) => slot === name).map(({ id }) => id);
    const named = own(asked.parts, name);
    if (named === undefined)
      return [name, own(current?.parts, name) ?? pick(`slot ${name}`, optional ? [...ids, ''] : ids)];
    if (!named && !optional) throw new WardrobeError(`the slot "${name}" cannot be empty`);
    return [name, named ? expectAmong(named, ids, `"${name}" part`) : ''];
  });

  for (const tint of Object.keys(asked.tints ?? {})) expectAmong(tint, Object.keys(manifest.tints), 'tint');
  const tints = Object.entries(manifest.tints).map(([name, offered]) => {
    const colours = offered.map((colour) => colour.toLowerCase());
    const colour = own(asked.tints, name) ?? own(current?.tints, name) ?? pick(`tint ${name}`, colours);
    // The server may have given a colour that the wardrobe does not offer.
    if (colour === own(current?.tints, name) && COLOUR.test(colour)) return [name, colour.toLowerCase()];
    return [name, expectAmong(colour.toLowerCase(), colours, `"${name}" colour`)];
  });
  const appearance: Appearance = { parts: Object.fromEntries(parts), tints: Object.fromEntries(tints) };

  const builds = Object.keys(manifest.builds);
  const build = asked.build ?? current?.build ?? (builds.length > 0 ? pick('build', builds) : undefined);
  if (build !== undefined) appearance.build = expectAmong(build, builds, 'build');
  const mode = asked.mode ?? current?.mode;
  if (mode) appearance.mode = mode;

  const avatars = manifest.avatars.map(({ id }) => id);
  const isChosen = [asked.parts, asked.avatar, asked.url, asked.upload].some((field) => field !== undefined);
  const unchosen: AppearanceWish =
    current ?? (manifest.wholeByDefault ? { avatar: pick('avatar', avatars) } : {});
  const { avatar, url, upload } = isChosen ? asked : unchosen;
  if (avatar && url) throw new WardrobeError('an appearance can have an avatar or a url, but not both');
  if (upload && (avatar || url))
    throw new WardrobeError('an appearance can have an upload or another whole avatar, but not both');
  if (upload && !uploads) throw new WardrobeError('the server takes no uploaded avatars');
  if (upload && !UPLOAD_ID.test(upload))
    throw new WardrobeError(`${JSON.stringify(upload.slice(0, 64))} is not the id of an upload`);
  if (upload) appearance.upload = upload;
  if (avatar) appearance.avatar = expectAmong(avatar, avatars, 'avatar');
  if (url) appearance.url = checkAvatarUrl(url, origins);
  return appearance;
}

function own<Value>(fields: Record<string, Value> | undefined, key: string): Value | undefined {
  return fields && Object.hasOwn(fields, key) ? fields[key] : undefined;
}

function expectAmong(name: string, choices: readonly string[], kind: string): string {
  if (choices.includes(name)) return name;
  const listed = choices.slice(0, MAX_CHOICES_NAMED).join(', ') || 'none';
  const more = choices.length > MAX_CHOICES_NAMED ? ' and more' : '';
  throw new WardrobeError(
    `the wardrobe has no ${kind} ${JSON.stringify(name.slice(0, 64))}; it has ${listed}${more}`,
  );
}

/** Mixed well enough that neighbouring seeds, and one seed's topics, choose independently. */
function hash(seed: number, topic: string): number {
  let bits = seed | 0;
  for (let at = 0; at < topic.length; at++) {
    bits = Math.imul(bits + topic.charCodeAt(at), 0x9e3779b1);
    bits ^= bits >>> 15;
  }
  return bits >>> 0;
}
