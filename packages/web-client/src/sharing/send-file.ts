// Loaded on use.
import { UPLOAD_PASS_REQUEST } from '@kinroom/core';
import type { AvatarFile, UploadedAvatar, WearOptions } from '@kinroom/solver-worker';
import { deleteUpload, upload, type Access, type Post } from '@kinroom/solver-worker/uploads';

interface JoinedRoom {
  request(type: string): Promise<string>;
}

const passFrom = (room: JoinedRoom) => (): Promise<string> => room.request(UPLOAD_PASS_REQUEST);

/** `fetch` does not say how much it has sent. */
const post: Post = ({ url, headers, body, signal, onSent, onText }) =>
  new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    let read = 0;
    const readOn = (): void => onText(request.responseText.slice(read, (read = request.responseText.length)));
    request.open('POST', url);
    // As at a join, for an app whose check reads cookies.
    request.withCredentials = true;
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.addEventListener('progress', ({ loaded }) => onSent(loaded));
    request.addEventListener('progress', readOn);
    request.addEventListener('loadend', () => {
      readOn();
      if (request.status) resolve(request.status);
      else reject(new Error('the request failed'));
    });
    signal.addEventListener('abort', () => request.abort());
    request.send(body);
  });

export function sendFile(file: AvatarFile, options: Access & WearOptions): Promise<UploadedAvatar> {
  return upload(post, file, options);
}

/** Uploads as a member of a room, and resolves to the reference. */
export async function sendAsMember(
  room: JoinedRoom,
  { url, guestKey }: Access,
  replaced: AbortSignal,
  file: AvatarFile,
  options?: WearOptions,
): Promise<string> {
  return (await sendFile(file, { ...options, url, guestKey, pass: passFrom(room), replaced })).reference;
}

export function deleteFile(
  reference: string,
  { joined, ...access }: Access & { joined?: JoinedRoom },
): Promise<void> {
  return deleteUpload(reference, { ...access, pass: joined && passFrom(joined) });
}
