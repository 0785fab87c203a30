// The `objects` topic: what the room keeps of each shared object, and what clients ask of it.

export const OBJECTS_TOPIC = 'objects';

/** The most objects that one member holds or moves at once. Their motion then fits the smallest `messageBytes`. */
export const MAX_OWNED_OBJECTS = 64;
/** A member's changes to objects: how many at once, and how many a second. The room allows a margin over it. */
export const OBJECT_CHANGES = { burst: 300, perSecond: 30 } as const;
export const MAX_OBJECT_METRES = 100_000;
/** In metres a second along an axis, or radians a second about it. */
export const MAX_OBJECT_SPEED = 300;
const DATA_BYTES_A_CHANGE = 128;

/** A hand, by the name of its joint. */
export type HandName = 'leftHand' | 'rightHand';

/** `[x, y, z]`, or anything with those three fields, such as a three.js `Vector3`. */
export type VectorLike = ArrayLike<number> | { x: number; y: number; z: number };
/** `[x, y, z, w]`, or anything with those four fields, such as a three.js `Quaternion`. */
export type RotationLike = ArrayLike<number> | { x: number; y: number; z: number; w: number };

export const LIFETIMES = ['maker', 'room', 'lasting'] as const;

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
