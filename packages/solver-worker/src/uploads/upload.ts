import {
  tooLargeText,
  uploadReference,
  writeProfile,
  type UploadLimits,
  type UploadLine,
  type UploadProgress,
} from '@kinroom/core';
import { randomKey } from '../session/random-key.ts';
import { RoomError } from '../session/room-error.ts';
import { guestKeysOf } from './guest-keys.ts';
import type { AvatarFile, UploadedAvatar, WearOptions } from './options.ts';
import { ask, errorOf, identified, jsonOf, noUploads, uploadsUrl, type Access } from './requests.ts';

export interface PostRequest {
  url: URL;
  headers: Record<string, string>;
  body: Blob;
  signal: AbortSignal;
  /** With the bytes sent so far. */
  onSent: (bytes: number) => void;
  /** With each new piece of the answer. */
  onText: (text: string) => void;
}

/** Resolves to the status once the answer has ended. A page and Node each have their own way to see progress. */
export type Post = (request: PostRequest) => Promise<number>;

/** The server repeats its last line every second, so a longer silence means that the link is dead. */
const SILENCE_MS = 60_000;

export function blobOf(file: AvatarFile): Blob {
  if (file instanceof Blob) return file;
  if (file instanceof ArrayBuffer || file instanceof Uint8Array) return new Blob([file as ArrayBuffer]);
  throw new TypeError("an avatar's file must be a File, a Blob, an ArrayBuffer or a Uint8Array");
}

export function upload(post: Post, file: AvatarFile, options: Access & WearOptions): Promise<UploadedAvatar> {
  const { signal, replaced } = options;
  if (!replaced) return send(post, file, options);
  const either = AbortSignal.any([replaced, signal ?? replaced]);
  return send(post, file, { ...options, signal: either }).catch((error: unknown) => {
    throw replaced.aborted
      ? new DOMException('a later wear or leave stopped the upload', 'AbortError')
      : error;
  });
}

async function send(post: Post, file: AvatarFile, options: Access & WearOptions): Promise<UploadedAvatar> {
  const { signal, profile, onProgress } = options;
  const model = blobOf(file);
  // Asked first, as a browser reads a refusal only once it has sent the whole file.
  const limits = uploadsUrl(options.url, '/limits?optional');
  const { fileBytes } = jsonOf<UploadLimits>(await ask(limits, { signal }));
  if (fileBytes === undefined) throw noUploads();
  if (model.size > fileBytes) throw new RoomError('request', tooLargeText(fileBytes, model.size));

  const guestKey = options.guestKey || randomKey();
  const { url, headers } = await identified({ ...options, guestKey });
  const profileText = new Blob(profile ? [writeProfile(profile)] : []);
  if (profile) url.searchParams.set('profileBytes', String(profileText.size));
  const body = new Blob([profileText, model]);
  const silence = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const watch = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), SILENCE_MS);
  };
  let told = '';
  const tell = ({ stage, share, text }: UploadProgress): void => {
    const news = [stage, share, text].join();
    if (news !== told && !signal?.aborted) onProgress?.({ stage, share, text });
    told = news;
  };
  const onSent = (bytes: number): void => {
    watch();
    tell({ stage: 'sending', share: bytes / (body.size || 1), text: 'Sending the file' });
  };
  let unread = '';
  let last: Partial<UploadLine> = {};
  const onText = (text: string): void => {
    watch();
    const lines = (unread + text).split('\n');
    unread = lines.pop()!;
    for (const line of lines) {
      last = jsonOf<UploadLine>(line);
      if (last.stage === 'queued' || last.stage === 'optimising') tell(last as UploadProgress);
    }
  };

  let status;
  try {
    onSent(0);
    const stop = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
    stop.throwIfAborted();
    status = await post({ url, headers, body, signal: stop, onSent, onText });
  } catch {
    signal?.throwIfAborted();
  } finally {
    clearTimeout(timer);
  }
  if (status !== undefined && status !== 200) throw errorOf(status, unread);
  const end = last as UploadLine;
  if (end.stage === 'failed') throw new RoomError(end.reason, end.error);
  if (end.stage !== 'done')
    throw new RoomError('unreachable', 'the connection to the server ended in mid-upload; try again');
  const { id, thumbnail, licence, report } = end;
  if (!options.token) guestKeysOf(options.url, id).add(guestKey);
  signal?.throwIfAborted();
  return {
    reference: uploadReference(id),
    thumbnail: uploadsUrl(options.url, `/${id}/${thumbnail}`).href,
    licence,
    report,
  };
}
