// An invitation is a token with the claim `guests`. Each holder is a member, with an identity from their guest key.
import { Refused, type Invitation } from '@kinroom/core';
import { SignJWT, decodeJwt } from 'jose';

const DEFAULT_SECONDS = 3600;
const MOST_SECONDS = 7 * 86_400;

export async function createInvitation(
  secret: string | undefined,
  room: string,
  seconds: unknown = DEFAULT_SECONDS,
): Promise<Invitation> {
  if (secret === undefined) throw new Refused('only a server with a secret makes invitations');
  if (!(typeof seconds === 'number' && seconds > 0 && seconds <= MOST_SECONDS))
    throw new Refused(`an invitation's seconds must be a number above 0 and at most ${MOST_SECONDS}`);
  const exp = Math.ceil(Date.now() / 1000 + seconds);
  const token = await new SignJWT({ room, guests: true, exp })
    .setProtectedHeader({ alg: 'HS256' })
    .sign(Buffer.from(secret));
  return { token, endsAt: 1000 * exp };
}

/** Of a token whose signature has been checked. */
export function isInvitation(token: string): boolean {
  const { guests, sub } = decodeJwt(token);
  return guests === true && sub === undefined;
}
