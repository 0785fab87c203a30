import { WardrobeError } from './manifest.ts';

// Every engine has it, but core is checked without the DOM's types and Node's.
declare const URL: new (
  url: string,
) => Record<'href' | 'origin' | 'protocol' | 'username' | 'password', string>;

const MAX_URL_LENGTH = 1000;

function webAddress(text: string): InstanceType<typeof URL> | undefined {
  try {
    const url = new URL(text);
    return /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
  } catch {
    return undefined;
  }
}

/** An origin as a browser spells it. Throws for anything more, since a path would look like a limit and be none. */
export function readOrigin(text: string): string {
  const url = webAddress(text);
  if (!url || url.href !== `${url.origin}/` || text.includes('*')) {
    throw new WardrobeError(
      `an avatar origin must look like https://example.com, with no path or wildcard, not ${JSON.stringify(text)}`,
    );
  }
  return url.origin;
}

/** The URL as a browser spells it. Throws unless it is at one of `origins`. */
export function checkAvatarUrl(text: string, origins: readonly string[]): string {
  if (origins.length === 0) throw new WardrobeError('this room allows no avatars by URL');
  const url = webAddress(text);
  if (!url)
    throw new WardrobeError("an avatar's URL must start with https:// or http://, and hold no password");
  if (url.href.length > MAX_URL_LENGTH)
    throw new WardrobeError(`an avatar's URL must have at most ${MAX_URL_LENGTH} characters`);
  if (!origins.includes(url.origin))
    throw new WardrobeError(
      `this room allows avatars from ${origins.join(', ')}, and not from ${url.origin}`,
    );
  return url.href;
}
