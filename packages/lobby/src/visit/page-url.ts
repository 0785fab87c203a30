import { randomKey } from './settings.ts';

const DEFAULT_ROOM = 'lobby';

/** What the page's address asks for. */
export interface PageUrl {
  room: string;
  name?: string;
  /** The URL of a whole avatar. */
  avatar?: string;
  token?: string;
  /** The name in the token, which the server uses in place of any other. */
  tokenName?: string;
  /** Watches, with no body. */
  spectator?: boolean;
}

/**
 * Reads the page's URL. A token moves from the address bar into this tab's storage, so that copying the address gives
 * none away.
 */
export function readPageUrl(): PageUrl {
  const url = new URL(location.href);
  const [room = DEFAULT_ROOM, name, avatar, given] = ['room', 'name', 'avatar', 'token'].map(
    (key) => url.searchParams.get(key) || undefined,
  );
  const spectator = !['0', 'false', null].includes(url.searchParams.get('spectator')) || undefined;
  const key = `kinroom.token.${room}`;
  url.searchParams.delete('token');
  if (given) history.replaceState(null, '', url);
  let token = given;
  try {
    if (given) sessionStorage.setItem(key, given);
    token = sessionStorage.getItem(key) ?? undefined;
  } catch {
    // Storage is forbidden.
  }
  return { room, name, avatar, spectator, token, tokenName: nameIn(token) };
}

/** Undefined if it has none, or is no JWT. */
function nameIn(token = ''): string | undefined {
  try {
    const bytes = atob(token.split('.')[1].replaceAll('-', '+').replaceAll('_', '/'));
    const claims = new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
    const { name } = JSON.parse(claims) as { name?: unknown };
    return typeof name === 'string' ? name : undefined;
  } catch {
    return undefined;
  }
}

/** The room server, which serves this page. A proxy may have put it under a path. */
export const serverUrl = (): string => new URL('.', location.href).href.slice(0, -1);

/** A link to a room. It holds no token or setting of the visitor's own. */
export function linkTo(room: string, invitation?: string): string {
  return `${location.origin}${location.pathname}?${new URLSearchParams({ room, ...(invitation && { token: invitation }) })}`;
}

/** What to tell someone who is about to send the link. */
export function invitationAdvice(): string {
  if (/^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname))
    return 'It opens only on this computer. For others, start the server with --lan and use the address that it prints.';
  return 'Send it to whoever should come.';
}

/** No server lists its rooms, so one with a name that cannot be guessed is private. */
export const privateRoomLink = (): string => linkTo(`private-${randomKey(16)}`);
