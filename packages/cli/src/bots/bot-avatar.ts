import { fileURLToPath } from 'node:url';
import { uploadIdOf, type AppearanceWish } from '@kinroom/core';
import type { AvatarFile, UploadedAvatar } from '@kinroom/solver-worker';

/**
 * What a bot wears: an outfit, the reference of an upload, the `http(s)` URL of a whole avatar, or a file to upload.
 * Any other text, or a `file:` URL, is a file's path.
 */
export type BotAvatar = AppearanceWish | string | URL | AvatarFile;

/** Uploads it first, if it is a file. */
export function wishOf(
  avatar: BotAvatar,
  send: (file: AvatarFile | string) => Promise<UploadedAvatar>,
): AppearanceWish | Promise<AppearanceWish> {
  const given =
    avatar instanceof URL ? (avatar.protocol === 'file:' ? fileURLToPath(avatar) : avatar.href) : avatar;
  if (typeof given === 'string') {
    if (/^https?:\/\//i.test(given)) return { url: given };
    if (uploadIdOf(given) !== undefined) return { upload: uploadIdOf(given) };
  } else if (!(given instanceof Blob || given instanceof ArrayBuffer || given instanceof Uint8Array))
    return given;
  return send(given).then(({ reference }) => ({ upload: uploadIdOf(reference) }));
}
