// The index of bans in Colyseus's presence. With it any process refuses a join before a room is found or made. It
// is all that the first release keeps. A room's `ModerationRecord` has the last word, and fills the index again.
import { matchMaker } from '@colyseus/core';
import { Refused, dismissalText, withTimeout } from '@kinroom/core';
import { refusal } from '../colyseus/refusals.ts';

const PRESENCE_TIMEOUT_MS = 2000;
const UNREACHABLE = 'the server cannot reach its list of bans';
/** Needed because the local presence keeps a hash as a plain object, where `__proto__` is no key. */
const PREFIX = 'id:';

const endsKey = (room: string): string => `kinroom:bans:${room}`;
const reasonsKey = (room: string): string => `kinroom:ban-reasons:${room}`;

/** Rejects with `Refused` if the presence fails or does not answer in time. */
export async function inPresence<T>(work: (presence: typeof matchMaker.presence) => Promise<T>): Promise<T> {
  try {
    return await withTimeout(work(matchMaker.presence), PRESENCE_TIMEOUT_MS);
  } catch (cause) {
    throw new Refused(UNREACHABLE, { cause });
  }
}

/** Throws a refusal unless the ban is over. `endsAt` is in milliseconds since 1970. */
export function checkBanIsOver(endsAt: number, reason: string | undefined): void {
  const seconds = (endsAt - Date.now()) / 1000;
  if (seconds > 0) throw refusal('banned', dismissalText({ seconds, reason }));
}

/** Rejects with a refusal if the identity is banned, or if that cannot be known. */
export async function checkStoredBan(room: string, identity: string): Promise<void> {
  const [endsAt, reason] = await inPresence(async (presence) => {
    const end = await presence.hget(endsKey(room), PREFIX + identity);
    return [end, end && (await presence.hget(reasonsKey(room), PREFIX + identity))];
  }).catch(() => {
    throw refusal('unavailable', UNREACHABLE);
  });
  checkBanIsOver(Number(endsAt ?? 0), reason ?? undefined);
}

export interface IndexedBan {
  /** In milliseconds since 1970, or `Infinity`. */
  end: number;
  /** False for one of the first release, which keeps no record, and no reason. */
  isRecorded: boolean;
}

/** By identity. */
export async function indexedBans(room: string): Promise<Map<string, IndexedBan>> {
  const [ends, reasons] = await inPresence((presence) =>
    Promise.all([presence.hgetall(endsKey(room)), presence.hgetall(reasonsKey(room))]),
  );
  return new Map(
    Object.entries(ends).map(([field, end]) => [
      field.slice(PREFIX.length),
      { end: Number(end), isRecorded: field in reasons },
    ]),
  );
}

export async function indexBan(
  room: string,
  identity: string,
  endsAt = Infinity,
  reason = '',
): Promise<void> {
  await inPresence((presence) =>
    Promise.all([
      presence.hset(reasonsKey(room), PREFIX + identity, reason),
      presence.hset(endsKey(room), PREFIX + identity, String(endsAt)),
    ]),
  );
}

export async function unindexBan(room: string, identity: string): Promise<void> {
  await inPresence((presence) =>
    Promise.all([endsKey(room), reasonsKey(room)].map((key) => presence.hdel(key, PREFIX + identity))),
  );
}
