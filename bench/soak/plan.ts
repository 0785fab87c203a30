// Who is in the soak, and on what terms.
import { createToken } from '@kinroom/room-server';
import type { Destination } from '../../packages/cli/src/loadtest/matchmaking.ts';

export const MEMBERS = 100;
/** One floods, one sends malformed messages, and the others are restless. */
const UNRULY = 40;
export const STEADY = MEMBERS - UNRULY;
/** Shorter than a server's default, so that many kept seats run out in a run. */
export const GRACE_SECONDS = 10;
/** A server's pings find a silent connection within this. */
export const SILENCE_NOTICED_MS = 15_000;

export function destinationAt(url: string, secret: string): Destination {
  const room = 'soak';
  return { url, room, tokenFor: (identity) => createToken({ secret, room, identity }) };
}
