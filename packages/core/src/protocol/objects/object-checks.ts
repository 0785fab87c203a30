// Checks what apps, clients and the store say of shared objects. A bad value throws `Refused`.
import { isObject } from '../../util/is-object.ts';
import { Refused } from '../topics.ts';
import {
  DEFAULT_OBJECT_SETTINGS,
  LIFETIMES,
  MAX_OBJECT_METRES,
  MAX_OBJECT_SPEED,
  type Flight,
  type Grip,
  type Location,
  type ObjectSettings,
  type Spawn,
  type SpawnOptions,
} from './objects.ts';

/** How far from the palm an object may be held, along an axis. */
const MAX_OFFSET_METRES = 100;
const MAX_ID_LENGTH = 64;

const AXES = ['x', 'y', 'z', 'w'] as const;

/** Fills `out` from a list of its length or from x, y, z and w. False unless each is a number within `most`. */
function readNumbers(out: number[] | Float64Array, value: unknown, most: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const fields = value as Record<string, unknown>;
  // A three.js vector has a method of that name.
  const isList = typeof fields.length === 'number';
  if (isList && fields.length !== out.length) return false;
  for (let i = 0; i < out.length; i++) {
    const number = fields[isList ? i : AXES[i]];
    if (typeof number !== 'number' || !(Math.abs(number) <= most)) return false;
    out[i] = number;
  }
  return true;
}

export function readVector(value: unknown, name: string, most: number, out = [0, 0, 0]): number[] {
  if (readNumbers(out, value, most)) return out;
  throw new Refused(`${name} must be three numbers, each from -${most} to ${most}`);
}

export function readRotation(value: unknown, out = [0, 0, 0, 1]): number[] {
  const length = readNumbers(out, value, 1000) ? Math.hypot(out[0], out[1], out[2], out[3]) : 0;
  if (length < 1e-6) throw new Refused('rotation must be a quaternion: four numbers, not all 0');
  for (let i = 0; i < 4; i++) out[i] /= length;
  return out;
}

function fieldsOf(value: unknown, name: string): Record<string, unknown> {
  if (isObject(value)) return value;
  throw new Refused(`${name} must be an object`);
}

const ORIGIN: Location = { position: [0, 0, 0], rotation: [0, 0, 0, 1], platform: 0 };

/** What is left out is as in `base`. */
export function readLocation(value: unknown, base = ORIGIN): Location {
  const fields = fieldsOf(value, 'the options');
  const { position = base.position, rotation = base.rotation, platform = base.platform } = fields;
  if (typeof platform !== 'number' || !Number.isInteger(platform) || platform < 0 || platform >= 2 ** 32)
    throw new Refused("platform must be a platform's number, or 0 for the world");
  return {
    position: readVector(position, 'position', MAX_OBJECT_METRES),
    rotation: readRotation(rotation),
    platform,
  };
}

export function readGrip(value: unknown): Grip {
  const { hand, position = ORIGIN.position, rotation = ORIGIN.rotation, second } = fieldsOf(value, 'a grip');
  if (hand !== 'leftHand' && hand !== 'rightHand')
    throw new Refused("the hand must be 'leftHand' or 'rightHand'");
  return {
    hand,
    position: readVector(position, 'the offset', MAX_OFFSET_METRES),
    rotation: readRotation(rotation),
    ...(second !== undefined && { second: readVector(second, 'the second grip', MAX_OFFSET_METRES) }),
  };
}

export function readFlight(value: unknown): Flight {
  const { velocity = ORIGIN.position, spin = ORIGIN.position, falls } = fieldsOf(value, 'a flight');
  return {
    velocity: readVector(velocity, 'velocity', MAX_OBJECT_SPEED),
    spin: readVector(spin, 'angularVelocity', MAX_OBJECT_SPEED),
    falls: falls === true,
  };
}

type Rule = [wanted: string, holds: (value: unknown) => boolean];
const FLAG: Rule = ['true or false', (value) => typeof value === 'boolean'];
const range = (least: number, most: number): Rule => [
  `a number from ${least} to ${most}`,
  (value) => typeof value === 'number' && value >= least && value <= most,
];
const SETTING_RULES: Record<keyof ObjectSettings, Rule> = {
  lifetime: [`one of ${LIFETIMES.join(', ')}`, (value) => LIFETIMES.some((known) => known === value)],
  takeable: FLAG,
  falls: FLAG,
  floor: range(-MAX_OBJECT_METRES / 2, MAX_OBJECT_METRES / 2),
  radius: range(0, MAX_OFFSET_METRES),
  bounce: range(0, 0.95),
};

function readSettings(value: unknown): Partial<ObjectSettings> {
  const given = fieldsOf(value, 'the settings');
  const settings: Record<string, unknown> = {};
  for (const [name, [wanted, holds]] of Object.entries(SETTING_RULES)) {
    const setting = given[name];
    if (setting === undefined || setting === DEFAULT_OBJECT_SETTINGS[name as keyof ObjectSettings]) continue;
    if (!holds(setting)) throw new Refused(`${name} must be ${wanted}`);
    settings[name] = setting;
  }
  return settings;
}

export function writeObjectData(data: unknown): string {
  if (data === undefined) return '';
  try {
    const text = JSON.stringify(data) as string | undefined;
    if (text !== undefined) return text;
  } catch {
    // It has a circle or a BigInt.
  }
  throw new Refused("an object's data must be something that JSON can hold");
}

export function parseObjectData(text: string): unknown {
  return text === '' ? undefined : JSON.parse(text);
}

export function readObjectData(text: unknown): string {
  try {
    if (typeof text === 'string') return (parseObjectData(text), text);
  } catch {
    // It is not JSON.
  }
  throw new Refused("an object's data must be JSON");
}

/** Checks a spawn as it travels or is stored. */
export function readSpawn(value: unknown): Spawn {
  const { id, settings = {}, data = '' } = fieldsOf(value, 'the options');
  // Half of a surrogate pair would not come back from the wire as it was sent.
  const isId = typeof id === 'string' && id !== '' && id.length <= MAX_ID_LENGTH && !/\p{Cs}/u.test(id);
  if (id !== undefined && !isId)
    throw new Refused(`an object's id must be text of 1 to ${MAX_ID_LENGTH} characters`);
  return {
    ...(isId && { id }),
    ...readLocation(value),
    settings: readSettings(settings),
    data: readObjectData(data),
  };
}

/** Checks an app's options. */
export function spawnOf(options: SpawnOptions): Spawn {
  const { data } = fieldsOf(options, 'the options');
  return readSpawn({ ...options, settings: options, data: writeObjectData(data) });
}
