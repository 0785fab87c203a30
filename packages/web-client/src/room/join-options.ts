import type { Object3D } from 'three';
import type { TrackingOptions } from '../input/tracking.ts';
import type { BaseOptions } from './base-options.ts';

/**
 * The options of `joinRoom`: where to join, as whom, and what to draw with.
 * @example
 * ```ts
 * import { joinRoom } from 'kinroom/client';
 *
 * const room = await joinRoom({
 *   url,
 *   room: 'lobby',
 *   renderer,
 *   scene,
 *   camera,
 *   token: async () => (await fetch('/rooms/lobby/token')).text(),
 *   avatar: { parts: { top: 'hoodie' } },
 *   voice: true,
 * });
 * ```
 */
export interface JoinOptions extends TrackingOptions, BaseOptions {
  /** The avatars are added to it, and its space is the room's. It may be moved, turned and evenly scaled. */
  scene: Object3D;
  /** How many others, the nearest, show their whole avatars. The rest show their outfits. @default 4 */
  wholeAvatars?: number;
  /** The identities of those whose avatars are hidden from the start: what `room.hiddenAvatars` gave. */
  hiddenAvatars?: readonly string[];
  /** Whether others' uploaded avatars are hidden from the start. @default false */
  hideUploads?: boolean;
}
