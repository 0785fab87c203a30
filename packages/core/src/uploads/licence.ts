// What a file says of its own terms.
import { isObject } from '../util/is-object.ts';
import type { AvatarLicence } from './manifest.ts';

// Every engine has it, but core is checked without the DOM's types and Node's.
declare const URL: new (url: string) => { searchParams: { get(name: string): string | null } };

const fields = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});

const MOST_CHARACTERS = 500;
const MOST_AUTHORS = 10;

function text(value: unknown): string | undefined {
  return (typeof value === 'string' && value.trim().slice(0, MOST_CHARACTERS)) || undefined;
}
const texts = (values: unknown): string[] =>
  [values]
    .flat()
    .flatMap((each) => text(each) ?? [])
    .slice(0, MOST_AUTHORS);

/** A value that is none of them counts as the first, the strictest, as VRM 1.0 has it. */
const oneOf = <const Value>(value: unknown, ...values: Value[]): Value =>
  values.find((each) => each === value) ?? values[0];

/** From a glTF's JSON, whatever that holds. */
export function licenceOf(gltf: unknown): AvatarLicence {
  const [extensions, asset] = [fields(fields(gltf).extensions), fields(fields(gltf).asset)];
  const licence = extensions.VRMC_vrm
    ? version1(fields(fields(extensions.VRMC_vrm).meta))
    : extensions.VRM
      ? version0(fields(fields(extensions.VRM).meta))
      : plainGltf(fields(asset.extras));
  licence.copyright ??= text(asset.copyright);
  const stated = Object.entries(licence).filter(([, value]) => value !== undefined);
  return { authors: [], ...Object.fromEntries(stated) };
}

function version1(meta: Record<string, unknown>): AvatarLicence {
  return {
    title: text(meta.name),
    authors: texts(meta.authors),
    copyright: text(meta.copyrightInformation),
    url: text(meta.otherLicenseUrl) ?? text(meta.licenseUrl),
    avatarPermission: oneOf(meta.avatarPermission, 'onlyAuthor', 'onlySeparatelyLicensedPerson', 'everyone'),
    allowRedistribution: meta.allowRedistribution === true,
    modification: oneOf(
      meta.modification,
      'prohibited',
      'allowModification',
      'allowModificationRedistribution',
    ),
    commercialUsage: oneOf(meta.commercialUsage, 'personalNonProfit', 'personalProfit', 'corporation'),
    isCreditRequired: meta.creditNotation !== 'unnecessary',
  };
}

const WEARERS = new Map<unknown, AvatarLicence['avatarPermission']>([
  ['OnlyAuthor', 'onlyAuthor'],
  ['ExplicitlyLicensedPerson', 'onlySeparatelyLicensedPerson'],
  ['Everyone', 'everyone'],
]);

function version0(meta: Record<string, unknown>): AvatarLicence {
  const name = text(meta.licenseName);
  // VRM 0.x spells it so.
  const commercial = meta.commercialUssageName ?? meta.commercialUsageName;
  const url = [meta.otherLicenseUrl, meta.otherPermissionUrl]
    .map(text)
    .find((each) => each && each !== 'undefined');
  return {
    title: text(meta.title),
    authors: texts(meta.author),
    name: name === 'Other' ? undefined : name?.replaceAll('_', ' '),
    url,
    avatarPermission: WEARERS.get(meta.allowedUserName),
    commercialUsage:
      commercial === 'Allow' ? 'corporation' : commercial === 'Disallow' ? 'personalNonProfit' : undefined,
    ...(name === 'Redistribution_Prohibited' && { allowRedistribution: false }),
    ...creativeCommons(name),
    ...(name === 'Other' && hubTerms(url)),
  };
}

/** The terms of a name such as `CC_BY_NC` or `CC-BY-4.0`. */
function creativeCommons(name = ''): Partial<AvatarLicence> {
  const parts = name.split(/[-_ ]/);
  if (parts[0] !== 'CC0' && parts[0] !== 'CC') return {};
  return {
    allowRedistribution: true,
    modification: parts.includes('ND') ? 'prohibited' : 'allowModificationRedistribution',
    isCreditRequired: parts.includes('BY'),
    ...(parts.includes('NC') && { commercialUsage: 'personalNonProfit' }),
  };
}

/** VRoid Hub writes the terms that VRM 0.x has no field for into the query of its licence's address. */
function hubTerms(url = ''): Partial<AvatarLicence> {
  if (!url.startsWith('https://hub.vroid.com/license?')) return {};
  const query = new URL(url).searchParams;
  const [redistribution, modification, credit] = ['redistribution', 'modification', 'credit'].map((key) =>
    query.get(key),
  );
  const whenAllowed = redistribution === 'allow' ? 'allowModificationRedistribution' : 'allowModification';
  return {
    ...(redistribution && { allowRedistribution: redistribution === 'allow' }),
    ...(modification && { modification: modification === 'allow' ? whenAllowed : 'prohibited' }),
    ...(credit && { isCreditRequired: credit === 'necessary' }),
  };
}

/** Sketchfab's downloads have these extras, with a licence such as `CC-BY-4.0 (http://…)`. */
function plainGltf({ title, author, license }: Record<string, unknown>): AvatarLicence {
  const [name, url] = text(license)?.split(/ \((?=http)|\)$/) ?? [];
  return { title: text(title), authors: texts(author), name, url: text(url), ...creativeCommons(name) };
}
