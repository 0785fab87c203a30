// Shared objects as a page's or a bot's app sees them. `Member` is the page's or the bot's kind of member.
import type {
  HandName,
  ObjectSettings,
  PlaceOptions,
  RotationLike,
  SpawnOptions,
  VectorLike,
} from '@kinroom/core';

/** The options of an object's `grab`. */
export interface GrabOptions {
  /**
   * Where the object sits in the palm's space, or `'keep'` to hold it just as it lies to the hand now. With none, or one
   * of zero, it is upright in the palm, and each page fits it there by the model that it has bound to it.
   */
  offset?: { position?: VectorLike; rotation?: RotationLike } | 'keep';
  /** If the other hand holds it, that keeps hold too, and this one aims it. Otherwise it changes hands. @default false */
  bothHands?: boolean;
}

/** The options of an object's `release`. */
export interface ReleaseOptions {
  /** Throws it, in metres a second along the world's axes. */
  velocity?: VectorLike;
  /** An axis in the world whose length is radians a second. */
  angularVelocity?: VectorLike;
  /** Lets go with this hand alone. If the other holds it too, that keeps it. */
  hand?: HandName;
  /** The platform that it rides from then on, or 0 for the world. By default, the one that the holder rides. */
  platform?: number;
}

/** What an app's own engine writes with an object's `move`. All of it is in the world. */
export interface MoveOptions {
  /** In metres. */
  position: VectorLike;
  /** A quaternion. It stays as it is if left out. */
  rotation?: RotationLike;
  /** In metres a second. It is worked out from the last position if left out. */
  velocity?: VectorLike;
}

/**
 * Something that everyone in a room sees, and that one member at a time may hold. A change shows at once. If the room
 * refuses it, it is undone and its promise rejects with the cause.
 */
export interface SharedObject<Member> {
  /** Its name in the room. */
  readonly id: string;
  /** What was fixed when it was made. */
  readonly settings: Readonly<ObjectSettings>;
  /** The app's own data. Change it with `setData`. */
  readonly data: unknown;
  /** Who holds it, even if a block hides them. */
  readonly holder: Member | undefined;
  /** The hands that hold it. The first carries it, and a second aims it. */
  readonly hands: readonly HandName[];
  /** Whether this page or bot holds it or moves it. */
  readonly isMine: boolean;
  /** Whether it is in flight, or being moved by someone's engine. */
  readonly isMoving: boolean;
  /** Whether `grab` could get it now, as far as this client knows. */
  readonly canGrab: boolean;
  /** Whether the server has locked it, so that members cannot grab, move or change it. */
  readonly locked: boolean;
  /** The platform that it rides while nobody holds it, or 0. */
  readonly platform: number;
  /** Where it is shown now, in metres in the world, as a new array. */
  readonly position: [x: number, y: number, z: number];
  /** How it is turned now, as a quaternion in a new array. */
  readonly rotation: [x: number, y: number, z: number, w: number];
  /** Its velocity as shown now, in metres a second along the world's axes. It is 0 while it is held. */
  readonly velocity: [x: number, y: number, z: number];
  /** Takes it in a hand, from any distance that the room allows. Rejects if the room gives it to someone else. */
  grab(hand?: HandName, options?: GrabOptions): Promise<void>;
  /** Puts it down where it is, or throws it. */
  release(options?: ReleaseOptions): Promise<void>;
  /** Lets a member take it from your hand, or by default anyone. `false` withdraws the offer. */
  offer(to?: Member | boolean): Promise<void>;
  /** Puts it at rest. What is left out stays as it is shown. Rejects while someone else holds or moves it. */
  place(options?: PlaceOptions): Promise<void>;
  /**
   * Moves it, for an app's own engine to call at each step. It takes over an object that is at rest or that you have
   * thrown, and else does nothing and returns false. The object rests at `place`, or a second after the last call.
   */
  move(options: MoveOptions): boolean;
  /** Replaces its data. It shows once the room has agreed. */
  setData(data: unknown): Promise<void>;
  /** Removes it for everyone. Only its maker and moderators may. */
  remove(): Promise<void>;
}

/** The events of `objects.on`. Each listener gets the object. */
export interface SharedObjectEvents<Member> {
  /** It has been made. Those from before the join are there already, with no event. */
  spawn: SharedObject<Member>;
  /** It has gone. */
  remove: SharedObject<Member>;
  /** It has a new holder, or other hands hold it. */
  grab: SharedObject<Member>;
  /** Nobody holds it any longer. */
  release: SharedObject<Member>;
  /** It has come to rest, or has been put somewhere. */
  rest: SharedObject<Member>;
  /** Its data, its lock or its holder's offer has changed. */
  change: SharedObject<Member>;
}

/** A room's shared objects. Iterate over it for all of them. */
export interface SharedObjects<Member> extends Iterable<SharedObject<Member>> {
  /** How many there are. */
  readonly size: number;
  /**
   * The height in the world of the surface under a point, for objects that fall on tables and steps. Return nothing
   * for the object's own `floor`.
   */
  floorHeight: ((x: number, y: number, z: number) => number | undefined) | undefined;
  /**
   * For walls. It is given each step of a falling object, in the world, and may change its position and velocity. Give
   * every page the same function.
   */
  collide:
    | ((
        position: Record<'x' | 'y' | 'z', number>,
        velocity: Record<'x' | 'y' | 'z', number>,
        object: SharedObject<Member>,
      ) => void)
    | undefined;
  /** Makes an object. If the room has one with that id, it resolves to that one, unchanged. */
  spawn(options?: SpawnOptions): Promise<SharedObject<Member>>;
  /** The object with this id. */
  get(id: string): SharedObject<Member> | undefined;
  /** Listens for an event. Returns a function that removes the listener. */
  on(type: keyof SharedObjectEvents<Member>, listener: (object: SharedObject<Member>) => void): () => void;
}
