import { uploadIdOf, type AppearanceWish } from '@kinroom/core';
import type { AccessOptions, AvatarFile, BodySettings } from '@kinroom/solver-worker';

/**
 * What to wear: an outfit from the room's wardrobe, the reference of an upload, or the URL of a whole glTF or VRM
 * avatar. The server must allow the URL's origin.
 * @example
 * ```ts
 * await room.wear({ parts: { top: 'hoodie' }, tints: { top: '#ee6f5c' } });
 * await room.wear('https://avatars.example.com/me.vrm');
 * ```
 */
export type AvatarWish = AppearanceWish | string | URL;

/** The options of a join with any renderer, or none. */
export interface BaseOptions extends AccessOptions {
  /** The server, like `http://127.0.0.1:2567`. */
  url: string;
  /** The room's name, of 1 to 64 characters by default. The first join opens the room. */
  room: string;
  /** The wearer's name, as others see it. It need not be unique, and is empty if left out. */
  name?: string;
  /** Joins with no body, to see and hear from the camera. `avatar` is then ignored. @default false */
  spectator?: boolean;
  /** An outfit from the room's wardrobe, an upload's reference or an avatar's URL. The room chooses the rest. */
  avatar?: AvatarWish;
  /** Metres around the wearer's head and torso. Whoever comes inside is not drawn. 0 is off. @default 0 */
  personalSpace?: number;
  /** Whether blinks and gaze are made up for those who do not track their own. @default true */
  lively?: boolean;
  /** Whether others are heard, and the microphone is sent once it is on. @default false */
  voice?: boolean;
  /** Where the app serves kinroom's worker script, if its bundler does not find it. */
  workerUrl?: string | URL;
  /** What is known of the wearer's body, or what `room.body.save()` gave. */
  calibration?: BodySettings;
}

export const isFile = (avatar: unknown): avatar is AvatarFile =>
  [Blob, ArrayBuffer, Uint8Array].some((kind) => avatar instanceof kind);

export function wishOf(avatar: AvatarWish): AppearanceWish {
  const upload = typeof avatar === 'string' ? uploadIdOf(avatar) : undefined;
  if (upload !== undefined) return { upload };
  const isUrl = typeof avatar === 'string' || avatar instanceof URL;
  return isUrl ? { url: new URL(avatar, location.href).href } : avatar;
}
