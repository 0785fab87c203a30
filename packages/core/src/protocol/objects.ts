// The `objects` topic: what the room keeps of each shared object, what clients ask of it, and the checks on both.
import { isObject } from '../util/is-object.ts';
import { Refused } from './topics.ts';

export const OBJECTS_TOPIC = 'objects';

/** The most objects that one member holds or moves at once. Their motion then fits the smallest `messageBytes`. */
export const MAX_OWNED_OBJECTS = 64;
/** A member's changes to objects: how many at once, and how many a second. The room allows a margin over it. */
export const OBJECT_CHANGES = { burst: 300, perSecond: 30 } as const;
export const MAX_OBJECT_METRES = 100_000;
/** In metres a second along an axis, or radians a second about it. */
export const MAX_OBJECT_SPEED = 300;
/** How far from the palm an object may be held, along an axis. */
const MAX_OFFSET_METRES = 100;
const MAX_ID_LENGTH = 64;
const DATA_BYTES_A_CHANGE = 128;

/** A hand, by the name of its joint. */
export type HandName = 'leftHand' | 'rightHand';

/** `[x, y, z]`, or anything with those three fields, such as a three.js `Vector3`. */
export type VectorLike = ArrayLike<number> | { x: number; y: number; z: number };
/** `[x, y, z, w]`, or anything with those four fields, such as a three.js `Quaternion`. */
export type RotationLike = ArrayLike<number> | { x: number; y: number; z: number; w: number };

const LIFETIMES = ['maker', 'room', 'lasting'] as const;

/** What is fixed about an object when it is made. */
export interface ObjectSettings {
  /**
   * It goes when its `maker` leaves, stays while the `room` is open, or is `lasting`: saved with the room's state.
   * @default 'room'
   */
  lifetime: (typeof LIFETIMES)[number];
  /** Whether others may take it from its holder's hand without an offer. @default false */
  takeable: boolean;
  /** Whether it falls when it is let go with no velocity. Otherwise it stays there. @default false */
  falls: boolean;
  /** The height of the floor that it falls to, in metres. @default 0 */
  floor: number;
  /** How far above the floor its origin rests, in metres. It rolls as a ball of this radius. @default 0 */
  radius: number;
  /** The share of its speed that it keeps in a bounce, from 0 to 0.95. @default 0.4 */
  bounce: number;
}

/** Where an object is put. */
export interface PlaceOptions {
  /** In metres. */
  position?: VectorLike;
  /** A quaternion. */
  rotation?: RotationLike;
  /** The number of a platform for it to ride. `position` and `rotation` are then in that platform's space. */
  platform?: number;
}

/** The options of `objects.spawn`. */
export interface SpawnOptions extends PlaceOptions, Partial<ObjectSettings> {
  /** Any text of up to 64 characters. The room makes one up if it is left out. */
  id?: string;
  /** A little of the app's own, such as which model to draw: anything that JSON can hold. */
  data?: unknown;
}

export const DEFAULT_OBJECT_SETTINGS: Readonly<ObjectSettings> = {
  lifetime: 'room',
  takeable: false,
  falls: false,
  floor: 0,
  radius: 0,
  bounce: 0.4,
};

export interface Transform {
  position: number[];
  rotation: number[];
}

/** In the world, or in its platform's space. */
export interface Location extends Transform {
  platform: number;
}

/** The transform is the object's in the palm's space. */
export interface Grip extends Transform {
  hand: HandName;
  /** The point of the object that the other hand holds. */
  second?: number[];
}

export interface Flight {
  velocity: number[];
  /** An axis whose length is radians a second. */
  spin: number[];
  /** Whether it is in a plain fall, which watchers can continue between samples. */
  falls: boolean;
}

/** With a grip it is held, and the location is where it was taken from. With neither grip nor flight it is at rest. */
export interface Placement extends Location {
  /** On the room's clock. */
  time: number;
  /** The member who holds it, moves it or put it there, on whose playout delay it shows. 0 is the server. */
  by: number;
  grip?: Grip;
  flight?: Flight;
}

export interface ObjectState {
  id: string;
  /** Stands for the id in motion records. It is never reused within a room. */
  number: number;
  /** Only those that differ from the defaults. */
  settings: Partial<ObjectSettings>;
  /** JSON, or empty for none. */
  data: string;
  locked: boolean;
  /** Who may take it from its holder: a member's id, `true` for anyone, or `false`. */
  offer: number | boolean;
  placement: Placement;
}

export type ObjectChange = Partial<Pick<ObjectState, 'data' | 'locked' | 'offer' | 'placement'>>;

export type ObjectNotice =
  | [type: 'spawn', state: ObjectState]
  | [type: 'change', id: string, change: ObjectChange]
  | [type: 'remove', id: string];

export interface Spawn extends Location {
  id?: string;
  settings: Partial<ObjectSettings>;
  data: string;
}

export type ObjectRequest =
  | ({ action: 'spawn' } & Spawn)
  | { action: 'remove'; id: string }
  | { action: 'data'; id: string; data: string }
  | { action: 'offer'; id: string; to: number | boolean }
  /** `from` is the holder that the client saw, or 0, so that of many who take it at once only the first does. */
  | { action: 'grab'; id: string; time: number; from: number; grip: Grip }
  /** `release` is for its holder or mover. `move` is for anyone, while it has no other. */
  | ({ action: 'release' | 'move'; id: string; time: number; flight?: Flight } & Location);

/** How many changes a request counts as. Everyone is sent its data. */
export function costOfChange(data: unknown): number {
  return 1 + (typeof data === 'string' ? Math.floor(utf8Length(data) / DATA_BYTES_A_CHANGE) : 0);
}

export function utf8Length(text: string): number {
  let bytes = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    bytes += unit < 0x80 ? 1 : unit < 0x800 || unit >> 11 === 0x1b ? 2 : 3;
  }
  return bytes;
}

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
