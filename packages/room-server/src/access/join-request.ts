import { MAX_BLOCKS, PROTOCOL_VERSION, nestingFault, type JoinRequest } from '@kinroom/core';
import { refusal } from '../colyseus/refusals.ts';
import { isIdentity, isText } from './credentials.ts';

const MAX_KEY_LENGTH = 128;

/** Throws a refusal that names what is wrong. The room checks `appearance`. */
export function checkJoinRequest(options: unknown, nameLength: number): JoinRequest {
  const given = (options ?? {}) as Record<string, unknown>;
  const { protocol } = given;
  if (protocol !== PROTOCOL_VERSION) {
    const theirs = typeof protocol === 'number' ? `version ${protocol}` : 'no version';
    throw refusal(
      'protocol',
      `this server speaks kinroom protocol version ${PROTOCOL_VERSION}, and the client gave ${theirs}`,
    );
  }
  const fault = nestingFault(given, 'a join request');
  if (fault) throw refusal('request', fault);
  const room = checkRoomName(given.room, nameLength);
  const name = given.name ?? '';
  if (!isText(name, nameLength))
    throw refusal('request', `a member's name must be text of at most ${nameLength} characters`);
  const blocks = given.blocks ?? [];
  if (!Array.isArray(blocks) || blocks.length > MAX_BLOCKS || !blocks.every(isIdentity))
    throw refusal('request', `blocks must be a list of at most ${MAX_BLOCKS} identities`);
  return {
    protocol,
    room,
    name,
    observer: given.observer === true || given.spectator === true,
    spectator: given.spectator === true,
    pinAll: given.pinAll === true,
    appearance: given.appearance as JoinRequest['appearance'],
    guestKey: checkKey('guestKey', given.guestKey),
    seatKey: checkKey('seatKey', given.seatKey),
    rejoinPass: checkKey('rejoinPass', given.rejoinPass),
    blocks,
    topics: given.topics === true,
  };
}

export function checkRoomName(room: unknown, nameLength: number): string {
  if (isText(room, nameLength) && room !== '') return room;
  throw refusal('request', `a room's name must be text of 1 to ${nameLength} characters`);
}

function checkKey(option: string, key: unknown): string | undefined {
  if (key === undefined || key === null) return undefined;
  if (isText(key, MAX_KEY_LENGTH) && key !== '') return key;
  throw refusal('request', `${option} must be text of 1 to ${MAX_KEY_LENGTH} characters`);
}
