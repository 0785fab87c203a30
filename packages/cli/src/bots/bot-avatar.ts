import { fileURLToPath } from 'node:url';
import { uploadIdOf, type AppearanceWish } from '@kinroom/core';
import type { AvatarFile, UploadedAvatar } from '@kinroom/solver-worker';

/**
 * What a bot wears: an outfit, the reference of an upload, the `http(s)` URL of a whole avatar, or a file to upload.
 * Any other text, or a `file:` URL, is a file's path.
 */
export type BotAvatar = AppearanceWish | string | URL | AvatarFile;

const plain = (avatar: BotAvatar): Exclude<BotAvatar, URL> =>
  avatar instanceof URL ? (avatar.protocol === 'file:' ? fileURLToPath(avatar) : avatar.href) : avatar;

const isWebUrl = (text: string): boolean => /^https?:\/\//i.test(text);

/** Whether it must be uploaded to be worn. */
export function isFile(avatar: BotAvatar): boolean {
  const given = plain(avatar);
  return typeof given === 'string'
    ? !isWebUrl(given) && uploadIdOf(given) === undefined
    : given instanceof Blob || given instanceof ArrayBuffer || given instanceof Uint8Array;
}

/** Uploads it first, if it is a file. */
export function wishOf(
  avatar: BotAvatar,
  send: (file: AvatarFile | string) => Promise<UploadedAvatar>,
): AppearanceWish | Promise<AppearanceWish> {
  const given = plain(avatar);
  if (isFile(given))
    return send(given as string | AvatarFile).then(({ reference }) => ({ upload: uploadIdOf(reference) }));
  return plainWish(given);
}

/** For what is no file. */
export function plainWish(avatar: BotAvatar): AppearanceWish {
  const given = plain(avatar);
  if (typeof given !== 'string') return given as AppearanceWish;
  return isWebUrl(given) ? { url: given } : { upload: uploadIdOf(given) };
}
