import type { AvatarLicence } from '@kinroom/core';
import type { AvatarFile, UploadAccess, UploadOptions, UploadedAvatar } from '@kinroom/solver-worker';

/**
 * Sends an avatar's file to a server, which optimises and stores it. It needs no join. Rejects with a `RoomError`
 * that names the cause, such as a damaged file or a server that takes no uploads.
 * @example
 * ```ts
 * import { joinRoom, uploadAvatar } from 'kinroom/client';
 *
 * const file = await (await fetch('me.vrm')).blob();
 * const { reference } = await uploadAvatar(file, { url, onProgress: ({ text }) => (banner.textContent = text) });
 * await joinRoom({ url, room: 'lobby', renderer, scene, camera, avatar: reference });
 * ```
 */
export async function uploadAvatar(file: AvatarFile, options: UploadOptions): Promise<UploadedAvatar> {
  return (await import('./send-file.ts')).sendFile(file, options);
}

/**
 * Deletes an avatar that you uploaded with the same identity. Whoever wears it goes back to their outfit. If others
 * uploaded the same file too, it stays until they have deleted it. With `joined`, a `Room` that you are in, that room
 * vouches for you, and a token is not needed.
 */
export async function deleteAvatar(
  reference: string,
  options: UploadAccess & { joined?: { request(type: string): Promise<string> } },
): Promise<void> {
  return (await import('./send-file.ts')).deleteFile(reference, options);
}

/**
 * The terms that an avatar's file states, to show before it is shared. Nothing is sent anywhere. A file that states
 * none, or is damaged, gives only an empty list of authors.
 */
export async function readAvatarLicence(file: AvatarFile): Promise<AvatarLicence> {
  return (await import('./file-licence.ts')).licenceIn(file);
}
