// A pass shows that a client was in a room with a token until lately. It is signed, so a server that has just started
// can check it with nothing but its secret.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';

/** A pass is renewed this many times in its life. */
const RENEWALS = 10;

export const passRenewalMs = (rejoinSeconds: number): number => (1000 * rejoinSeconds) / RENEWALS;

/** Whom a pass is for: one client with one token. Clients with one `seatKey` replace each other, so it is not shared. */
export function passHolder(token: string, seatKey: string): string {
  return createHash('sha256')
    .update(JSON.stringify([token, seatKey]))
    .digest('base64url');
}

/** `now` is in milliseconds since 1970. */
export function createRejoinPass(secret: string, holder: string, now: number): string {
  // No token is signed over text with spaces, so neither can stand for the other.
  return `${now}.${createHmac('sha256', secret).update(`rejoin ${holder} ${now}`).digest('base64url')}`;
}

/** A pass may be one renewal old when its client drops, so it lasts that much longer than `rejoinSeconds`. */
export function isLivePass(
  pass: string,
  secret: string,
  holder: string,
  rejoinSeconds: number,
  now: number,
): boolean {
  const madeAt = Number(pass.split('.')[0]);
  const [given, wanted] = [pass, createRejoinPass(secret, holder, madeAt)].map((text) => Buffer.from(text));
  const isSigned = given.length === wanted.length && timingSafeEqual(given, wanted);
  return isSigned && Math.abs(now - madeAt) < 1000 * rejoinSeconds + passRenewalMs(rejoinSeconds);
}
