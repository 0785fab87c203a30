// Shared objects as a room class sees them.
import type { Client } from '@colyseus/core';
import type {
  HandName,
  ObjectSettings,
  PlaceOptions,
  RotationLike,
  SpawnOptions,
  VectorLike,
} from '@kinroom/core';

/** `move` is a `place`, or the start of a run of `move` calls. Letting go is never refused. */
export type ObjectAction = 'spawn' | 'grab' | 'move' | 'data' | 'remove';

/** What a member asks to do to an object, for `objects.allow`. */
export interface ObjectAttempt {
  /** What they ask for. */
  action: ObjectAction;
  /** Who asks. */
  client: Client;
  /** The object's id. A spawn may have none. */
  id?: string;
  /** Of a grab. */
  hand?: HandName;
  /** Of a spawn, or the new data. */
  data?: unknown;
  /** Of a spawn. */
  position?: [x: number, y: number, z: number];
  /** Of a spawn. */
  lifetime?: ObjectSettings['lifetime'];
}

/** What an app sets, to limit what members do to objects. */
export interface ObjectRules {
  /** How far from the palm an object can be grabbed, in metres, times the member's scale. @default Infinity */
  reach: number;
  /** Is asked about each change that the room's own rules permit. To refuse, return false or the cause as text. */
  allow: ((attempt: ObjectAttempt) => boolean | string | void) | undefined;
}

/** One shared object, for a room class. Its methods throw at bad input, and once it has been removed. */
export interface ServerObject {
  /** Its name in the room. */
  readonly id: string;
  /** What was fixed when it was made. */
  readonly settings: Readonly<ObjectSettings>;
  /** A copy of the app's own data. */
  readonly data: unknown;
  /** Who holds it. */
  readonly holder: Client | undefined;
  /** The hand that carries it. */
  readonly hand: HandName | undefined;
  /** Whether it is in flight, or being moved by a member's engine. */
  readonly isMoving: boolean;
  /** Whether it is locked. */
  readonly locked: boolean;
  /** In metres, in the space of `platform`. While it is held, this is by the holder's latest frame. */
  readonly position: [x: number, y: number, z: number];
  /** A quaternion, in the same space. */
  readonly rotation: [x: number, y: number, z: number, w: number];
  /** The platform that it or its holder rides; 0 for the world. */
  readonly platform: number;
  /** Puts it at rest, out of any hand. What is left out stays as it is. */
  place(options: PlaceOptions): void;
  /** Puts it in a member's hand, whoever has it. Returns false if there is no such member, or their connection has dropped. */
  give(
    who: Pick<Client, 'sessionId'> | string,
    hand?: HandName,
    offset?: { position?: VectorLike; rotation?: RotationLike },
  ): boolean;
  /** Takes it from whoever holds or moves it. With a velocity, the room throws it from where it is. */
  release(options?: { velocity?: VectorLike; angularVelocity?: VectorLike }): void;
  /** Keeps members from grabbing, moving, changing or removing it. A holder keeps it until they let go. */
  lock(isLocked?: boolean): void;
  /** Replaces its data. */
  setData(data: unknown): void;
  /** Removes it for everyone. */
  remove(): void;
}

/** A room's shared objects, for its room class. Iterate over it for all of them. */
export interface ServerObjects extends ObjectRules, Iterable<ServerObject> {
  /** How many there are. */
  readonly size: number;
  /** Makes an object. If the room has one with that id, such as one that was saved, it returns that one, unchanged. */
  spawn(options?: SpawnOptions): ServerObject;
  /** The object with this id. */
  get(id: string): ServerObject | undefined;
}
