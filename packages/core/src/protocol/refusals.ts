/**
 * Why a room would not admit a client, or sent one away. Each has the code that a refused join carries as its
 * status; a socket that is closed for it gets that code plus `CLOSE_CODE_BASE`.
 */
export const REFUSAL_CODES = {
  /** The join request or a message was malformed or too large. */
  request: 400,
  /** The token was absent, expired, for another room or wrongly signed, or the app's own check said no. */
  token: 401,
  banned: 403,
  /** The page's origin is not allowed. */
  origin: 406,
  /** The room has as many members as it takes. */
  full: 409,
  kicked: 410,
  /** A moderator has locked the room, and the client was not in it then. */
  locked: 412,
  /** The same client has joined again, and this was its old connection. */
  replaced: 423,
  protocol: 426,
  /** Too many joins or messages, clients of one identity, or rooms from one address. */
  rate: 429,
  /** The server has no space for another room, is shutting down or cannot reach its Redis. */
  unavailable: 503,
} as const;

/**
 * Why a server refused a join, or sent a client away.
 * - `token`, `origin`: the token or the page's origin is not admitted.
 * - `kicked`, `banned`: by a moderator, or by the app's server code.
 * - `locked`: a moderator has locked the room to newcomers.
 * - `full`, `unavailable`: the room or the server cannot take the client now.
 * - `rate`: too many joins or messages, clients of one identity, or rooms from one address.
 * - `replaced`: the same client has joined again.
 * - `request`, `protocol`: a bad option or message, or a server of another version.
 */
export type RefusalReason = keyof typeof REFUSAL_CODES;

export const CLOSE_CODE_BASE = 4000;

/** From a refused join's status or a socket's close code. */
export function refusalReason(code: unknown): RefusalReason | undefined {
  const reasons = Object.keys(REFUSAL_CODES) as RefusalReason[];
  return reasons.find((reason) => [0, CLOSE_CODE_BASE].some((base) => base + REFUSAL_CODES[reason] === code));
}
