// Shared objects as a page's app sees them.
import type { RotationLike, VectorLike } from '@kinroom/core';
import type { SharedObject, SharedObjects } from '@kinroom/solver-worker';
import type { Object3D } from 'three';
import type { Member } from '../avatar/member.ts';

/** The options of `room.objects.bind` and `bindKind`. */
export interface BindOptions {
  /**
   * Where the model sits in the right palm, however it was picked up. The left mirrors it. With the hand held out to
   * shake another, the palm's +Y is up and its -Z ahead. @default worked out from the model's size
   */
  grip?: { position?: VectorLike; rotation?: RotationLike };
  /** The radius of what the fingers close round, in metres. @default half the model's least width */
  radius?: number;
  /** Whether a second hand joins the first, and does not take it over. @default true if it is over 0.25 m long */
  bothHands?: boolean;
}

/** The options of `room.objects.enableGrabbing`. Distances grow with the wearer's scale. */
export interface GrabbingOptions {
  /** Which objects can be picked up. @default all */
  filter?: (object: SharedObject<Member>) => boolean;
  /** Metres from the palm to an object, for a controller or a bare hand. 0 turns these off. @default 0.1 */
  handReach?: number;
  /** Metres from the eyes, for mouse and touch. 0 turns these off. @default 3 */
  pointerReach?: number;
  /** What a click can put an object on, besides the player rig's floor. @default the scene's visible meshes */
  surfaces?: readonly Object3D[];
  /** The `code` of the key that throws, or an empty string for none. @default 'KeyF' */
  throwKey?: string;
  /** Metres a second, of a throw by key, mouse or touch. @default 6 */
  throwSpeed?: number;
}

/**
 * A room's shared objects, as `room.objects`. Places are in the space of the `scene` given to `joinRoom`.
 * @example
 * ```ts
 * import { Mesh, SphereGeometry } from 'three';
 *
 * await room.objects.bindKind('ball', () => new Mesh(new SphereGeometry(0.05)));
 * await room.objects.enableGrabbing();
 * const ball = await room.objects.spawn({ id: 'ball', position: [0, 1, -1], data: { kind: 'ball' } });
 * await ball.grab('rightHand');
 * await ball.release({ velocity: [0, 2, -3] });
 * ```
 */
export interface RoomObjects extends SharedObjects<Member> {
  /**
   * Moves a model with an object, and hides it while there is none with that id. A model with no parent is added to
   * the scene. Resolves to a function that undoes this.
   */
  bind(object: SharedObject<Member> | string, model: Object3D, options?: BindOptions): Promise<() => void>;
  /**
   * Gives a model of its own to each object whose `data.kind` is this, now and later. It is taken out of the scene when
   * its object goes. Resolves to a function that undoes this.
   */
  bindKind(
    kind: string,
    create: (object: SharedObject<Member>) => Object3D,
    options?: BindOptions,
  ): Promise<() => void>;
  /**
   * Lets the wearer pick up, pass, put down and throw objects by controller, bare hand, mouse or touch. It replaces any
   * earlier call. Resolves to a function that turns it off.
   */
  enableGrabbing(options?: GrabbingOptions): Promise<() => void>;
}
