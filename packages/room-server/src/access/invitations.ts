// An invitation is a token with the claim `guests`. Each holder is a member, with an identity from their guest key.
import { Refused, type Invitation } from '@kinroom/core';
import { SignJWT, decodeJwt } from 'jose';

const DEFAULT_SECONDS = 3600;
const MOST_SECONDS = 7 * 86_400;

/** It ends no later than `latest`, in milliseconds since 1970. */
export async function createInvitation(
  secret: string | undefined,
  room: string,
  seconds: unknown = DEFAULT_SECONDS,
  latest = Infinity,
): Promise<Invitation> {
  if (secret === undefined) throw new Refused('only a server with a secret makes invitations');
  if (!(typeof seconds === 'number' && seconds > 0 && seconds <= MOST_SECONDS))
    throw new Refused(`an invitation's seconds must be a number above 0 and at most ${MOST_SECONDS}`);
  const exp = Math.min(Math.ceil(Date.now() / 1000 + seconds), Math.floor(latest / 1000));
  if (1000 * exp <= Date.now())
    throw new Refused('an invitation cannot outlast your own token, which has expired: join with a new one');
  const token = await new SignJWT({ room, guests: true, exp })
    .setProtectedHeader({ alg: 'HS256' })
    .sign(Buffer.from(secret));
  return { token, endsAt: 1000 * exp };
}

/** Of a token whose signature has been checked. */
export function termsOf(token: string): { isInvitation: boolean; endsAt: number } {
  const { guests, sub, exp } = decodeJwt(token);
  return { isInvitation: guests === true && sub === undefined, endsAt: 1000 * exp! };
}
