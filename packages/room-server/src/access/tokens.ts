import { randomUUID } from 'node:crypto';
import type { Role } from '@kinroom/core';
import { SignJWT, decodeJwt, errors, jwtVerify, type JWTPayload } from 'jose';
import { LIMIT_RANGES } from '../config/limits.ts';
import { refusal } from '../colyseus/refusals.ts';
import { credentialsFault, hashedIdentity, isText } from './credentials.ts';
import { checkSecret, type Credentials } from '../config/room-settings.ts';

const DEFAULT_TOKEN_SECONDS = 3600;
const ALGORITHM = 'HS256';
const LONGEST_NAME = LIMIT_RANGES.nameLength[1];

/** The options of `createToken`: whom a token admits, where, and for how long. */
export interface TokenOptions {
  /** The server's `secret`. Never send it to a page. */
  secret: string;
  /** The name of the one room that it admits to. */
  room: string;
  /** Stable for a person: blocks and bans go by it. Random if not given. */
  identity?: string;
  /** Replaces the name that the client gives. */
  name?: string;
  /** Whether its holder may moderate. @default 'member' */
  role?: Role;
  /** How long it admits. Whoever is in by then stays in, and can rejoin after a restart. @default 3600 */
  seconds?: number;
}

/**
 * Signs a JWT that admits to one room. Call it in your back end, and give the result to `joinRoom` as
 * `token`. Rejects, naming the option, for a bad one.
 * @example
 * ```ts
 * import { createToken } from 'kinroom/server';
 *
 * const token = await createToken({ secret, room: 'lobby', identity: 'user-17', name: 'Ann', seconds: 600 });
 * ```
 */
export async function createToken(options: TokenOptions): Promise<string> {
  const { secret, room, identity = randomUUID(), name, role, seconds = DEFAULT_TOKEN_SECONDS } = options;
  checkSecret(secret);
  if (!isText(room, LONGEST_NAME) || room === '')
    throw new TypeError(`a token's room must be text of 1 to ${LONGEST_NAME} characters`);
  const fault = credentialsFault({ identity, name, role }, LONGEST_NAME);
  if (fault) throw new TypeError(`a token's ${fault}`);
  if (!Number.isFinite(seconds) || seconds <= 0)
    throw new RangeError(`a token's seconds must be a number above 0, not ${seconds}`);
  return new SignJWT({ room, name, role })
    .setProtectedHeader({ alg: ALGORITHM })
    .setSubject(identity)
    .setExpirationTime(Math.ceil(Date.now() / 1000 + seconds))
    .sign(Buffer.from(secret));
}

/** Rejects with a refusal that names the cause. With `mayHaveExpired`, all but its expiry is checked. */
export async function readToken(
  token: string | undefined,
  secret: string,
  room: string,
  nameLength: number,
  mayHaveExpired = false,
): Promise<Credentials> {
  if (!token) throw refusal('token', 'this server admits only with a token, and none was given');
  let claims: JWTPayload;
  try {
    const checks = { algorithms: [ALGORITHM], requiredClaims: ['exp'] };
    claims = (await jwtVerify(token, Buffer.from(secret), checks)).payload;
  } catch (error) {
    // The expiry is checked last, after the signature.
    if (mayHaveExpired && error instanceof errors.JWTExpired) claims = error.payload;
    else throw refusal('token', `the token ${problemOf(error)}`);
  }
  if (typeof claims.room !== 'string') throw refusal('token', 'the token names no room');
  if (claims.room !== room) throw refusal('token', 'the token is for another room');
  // With no `sub`, the identity is a hash of the claims only. A signature can be encoded in several ways, and each
  // would evade a ban.
  const { sub: identity = hashedIdentity('token', token.split('.')[1]), name, role } = claims;
  const credentials = { identity, name: name ?? undefined, role: role ?? undefined };
  const fault = credentialsFault(credentials, nameLength);
  if (fault) throw refusal('token', `the token's ${fault.replace(/^identity/, 'identity (sub)')}`);
  return credentials as Credentials;
}

/** The room that a token claims to be for, unchecked. */
export function roomOfToken(token = ''): string | undefined {
  try {
    const { room } = decodeJwt(token);
    return typeof room === 'string' ? room : undefined;
  } catch {
    return undefined;
  }
}

function problemOf(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'has expired';
  if (error instanceof errors.JWSSignatureVerificationFailed) return 'is wrongly signed';
  if (error instanceof errors.JOSEAlgNotAllowed) return `is unsigned, or not signed with ${ALGORITHM}`;
  if (!(error instanceof errors.JWTClaimValidationFailed)) return 'is not a well-formed JWT';
  if (error.reason === 'missing') return 'has no expiry time (exp)';
  return error.reason === 'invalid' ? `has an ${error.claim} that is not a number` : 'is not valid yet';
}
