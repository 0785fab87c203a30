// The checks on single fields, which a manifest and the description that it is packed from share.
import { faultIn, flag, listOf, mapOf, object, record, rule, type Check } from '../util/json-checks.ts';
import { byBone } from '../retarget/profile.ts';
import { WARDROBE_VERSION, WardrobeError } from './manifest.ts';

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_. -]{0,63}$/u;
const isName = (value: unknown): boolean => typeof value === 'string' && NAME.test(value);

export const name = rule('a name of 1 to 64 letters, digits, spaces, dots, - and _', isName);
const byName = (check: Check): Check => mapOf((key) => (isName(key) ? check : undefined));

export const COLOUR = /^#[\da-f]{6}$/i;
const colour = rule('a colour like #aabbcc', (value) => typeof value === 'string' && COLOUR.test(value));

export const someOf =
  (check: Check): Check =>
  (value, path) => {
    listOf(check)(value, path);
    rule('a list of at least one', (list) => (list as unknown[]).length > 0)(value, path);
  };

export const slots = listOf(record({ name, optional: flag }, ['name']));
export const tints = byName(someOf(colour));
export const builds = byName(
  byBone(
    rule('a number from 0.25 to 4', (value) => typeof value === 'number' && value >= 0.25 && value <= 4),
  ),
);

/** Parses `json` unless that is done, and checks its version and then its fields. `what` names it in errors. */
export function readVersioned(json: unknown, what: string, fields: Check): Record<string, unknown> {
  let value = json;
  try {
    if (typeof json === 'string') value = JSON.parse(json.trim());
  } catch (error) {
    throw new WardrobeError(
      `the ${what} is not valid JSON: ${(error as Error).message}`.replace(/\s+/g, ' '),
    );
  }
  const expect = (subject: unknown, check: Check): void => {
    const fault = faultIn(subject, check);
    if (fault) throw new WardrobeError(`in the ${what}, ${fault}`);
  };
  expect(value, object);
  const { version = WARDROBE_VERSION, ...rest } = value as Record<string, unknown>;
  expect({ version }, record({ version: rule('a number', Number.isFinite) }));
  if (version !== WARDROBE_VERSION) {
    throw new WardrobeError(
      `this is ${what} version ${JSON.stringify(version)}, and this kinroom reads version ${WARDROBE_VERSION}`,
    );
  }
  expect(rest, fields);
  return rest;
}
