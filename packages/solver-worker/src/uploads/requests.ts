// What the requests about uploads have in common.
import { UPLOADS_PATH, refusalReason } from '@kinroom/core';
import { checkOptions } from '../session/options.ts';
import { RoomError } from '../session/room-error.ts';
import type { UploadAccess } from './options.ts';

/** A member has a `pass` from their room, in place of the rest. Their `guestKey` is kept for deleting,
 * and `replaced` aborts at a later `wear` or a `leave`. */
export type Access = UploadAccess & { pass?: () => Promise<string>; replaced?: AbortSignal };

const ANSWER_MS = 10_000;

const unreachable = (): RoomError => new RoomError('unreachable', 'the server cannot be reached');
export const noUploads = (): RoomError => new RoomError('request', 'the server takes no uploaded avatars');

export function uploadsUrl(server: string, path = ''): URL {
  checkOptions({ url: server, room: '' });
  const { origin, pathname } = new URL(server.replace(/^ws/i, 'http'));
  return new URL(origin + pathname.replace(/\/+$/, '') + UPLOADS_PATH + path);
}

/** The URL and headers of a request that says who asks. Colyseus's own CORS answer allows no other header. */
export async function identified(
  { url: server, room, name, token, guestKey, pass }: Access,
  path = '',
): Promise<{ url: URL; headers: Record<string, string> }> {
  const url = uploadsUrl(server, path);
  if (pass) return { url, headers: { authorization: `Pass ${await pass()}` } };
  if (room !== undefined) url.searchParams.set('room', room);
  if (name) url.searchParams.set('name', name);
  const headers: Record<string, string> = {};
  const bearer = typeof token === 'function' ? await token() : token;
  const guest = guestKey && `Guest ${encodeURIComponent(guestKey)}`;
  if (bearer)
    headers.authorization = guest && isInvitation(bearer) ? `${guest} ${bearer}` : `Bearer ${bearer}`;
  else if (guest) headers.authorization = guest;
  return { url, headers };
}

/** Its holder's identity comes from their guest key. */
function isInvitation(token: string): boolean {
  try {
    const claims = atob(token.split('.')[1].replaceAll('-', '+').replaceAll('_', '/'));
    return (JSON.parse(claims) as { guests?: unknown }).guests === true;
  } catch {
    return false;
  }
}

/** For a request with no body. Rejects with a `RoomError` unless it succeeds. */
export async function ask(url: URL, { signal, ...init }: RequestInit): Promise<string> {
  const stop = AbortSignal.any([AbortSignal.timeout(ANSWER_MS), ...(signal ? [signal] : [])]);
  const { status, text } = await fetch(url, { ...init, signal: stop })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => {
      signal?.throwIfAborted();
      throw unreachable();
    });
  if (status >= 300) throw errorOf(status, text);
  return text;
}

export function jsonOf<Value>(text: string): Partial<Value> {
  try {
    return (JSON.parse(text) as Value | null) ?? {};
  } catch {
    return {};
  }
}

/** The server's own refusal, or what the status of something in front of it means. */
export function errorOf(status: number, text: string): RoomError {
  const { code, error } = jsonOf<{ code: number; error: string }>(text);
  const reason = refusalReason(code);
  if (reason && error) return new RoomError(reason, error);
  if (status === 404) return noUploads();
  if (status === 413) return new RoomError('request', 'the file is too large for a proxy before the server');
  if (status === 502 || status === 504) return unreachable();
  return new RoomError('unavailable', `the server answered with the status ${status}`);
}
