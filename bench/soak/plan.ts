// The soak's numbers of members, and its time limits.
import { createToken } from '@kinroom/room-server';
import type { Destination } from '../../packages/cli/src/loadtest/matchmaking.ts';

export interface Plan {
  /** They only move. */
  steady: number;
  /** One floods, one sends malformed messages, and the others come, go and stall. */
  scripted: number;
  /** Shorter than a server's default, so that many reservations expire in a run. */
  graceSeconds: number;
  /** The mean time between one member's actions, and the longest of their stalls. */
  restMs: number;
}

/** A stall stays short of the six seconds after which a server may take a connection for dead. */
export const FULL_PLAN: Plan = { steady: 55, scripted: 35, graceSeconds: 10, restMs: 4000 };
export const QUICK_PLAN: Plan = { steady: 3, scripted: 4, graceSeconds: 2, restMs: 500 };

/** A server's pings find a silent connection within this. */
export const SILENCE_NOTICED_MS = 15_000;

/** The longest run, and its tokens outlast it. */
export const MOST_SECONDS = 86_400;

export function destinationAt(url: string, secret: string): Destination {
  const room = 'soak';
  return {
    url,
    room,
    tokenFor: (identity) => createToken({ secret, room, identity, seconds: 2 * MOST_SECONDS }),
  };
}
