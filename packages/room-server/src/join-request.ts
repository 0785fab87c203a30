import { ServerError } from '@colyseus/core';
import { MAX_NAME_LENGTH, PROTOCOL_VERSION, type JoinRequest } from '@kinroom/core';

const BAD_REQUEST = 400;
const UPGRADE_REQUIRED = 426;

/** Throws an error for the client that names what is wrong. The room checks `appearance`. */
export function checkJoinRequest(options: unknown): JoinRequest {
  const {
    protocol,
    room,
    name = '',
    observer,
    pinAll,
    appearance,
  } = (options ?? {}) as Record<string, unknown>;
  if (protocol !== PROTOCOL_VERSION) {
    const theirs = typeof protocol === 'number' ? `version ${protocol}` : 'no version';
    throw new ServerError(
      UPGRADE_REQUIRED,
      `this server speaks kinroom protocol version ${PROTOCOL_VERSION}, and the client gave ${theirs}`,
    );
  }
  if (!isName(room) || room === '') {
    throw new ServerError(BAD_REQUEST, `a room's name must be text of 1 to ${MAX_NAME_LENGTH} characters`);
  }
  if (!isName(name)) {
    throw new ServerError(
      BAD_REQUEST,
      `a member's name must be text of at most ${MAX_NAME_LENGTH} characters`,
    );
  }
  return {
    protocol,
    room,
    name,
    observer: observer === true,
    pinAll: pinAll === true,
    appearance: appearance as JoinRequest['appearance'],
  };
}

function isName(value: unknown): value is string {
  return typeof value === 'string' && Array.from(value).length <= MAX_NAME_LENGTH && !/\p{Cs}/u.test(value);
}
