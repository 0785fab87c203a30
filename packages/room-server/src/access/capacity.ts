// The limits on how many clients a room takes, in all, of one identity, and as guests of one address.
import { admissionOfClient, type Admission } from './admission.ts';
import { refusal } from '../colyseus/refusals.ts';
import type { Limits } from '../config/limits.ts';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';

/**
 * Throws a refusal if a client does not fit. Otherwise returns the client of the same identity that it is to replace,
 * if any: its own old connection or, at a limit, one that has dropped.
 */
export function checkCapacity(
  participants: Participants,
  limits: Limits,
  admission: Admission,
  clientKey: string | undefined,
): Participant | undefined {
  const { identity, role, isExempt } = admission;
  const own = participants.blocks.participantsOf(identity);
  const old = own.find((participant) => clientKey && participant.clientKey === clientKey);
  if (old) return old;
  const { members, identityClients, addressGuests } = limits;
  const most =
    identityClients === 0
      ? Infinity
      : Math.min(isExempt ? Infinity : identityClients, Math.ceil(members / 2));
  const hasMost = own.length >= most;
  const isFull = participants.size >= members;
  const isCrowded = hasMostGuests(participants, admission, addressGuests);
  if (!hasMost && !isFull && !isCrowded) return undefined;
  const dropped = own.find(({ isDropped }) => isDropped);
  if (dropped) return dropped;
  // A moderator is never refused. Their own oldest client makes way, so that they too have a bound.
  if (role === 'moderator') return hasMost ? own[0] : undefined;
  if (isFull) throw refusal('full', `the room is full: it takes ${members} members`, 'members');
  if (isCrowded)
    throw refusal(
      'rate',
      `too many guests from this address are in the room; its limit is ${addressGuests}`,
      'addressGuests',
    );
  throw refusal(
    'rate',
    `too many clients of one identity are in the room; its limit is ${most}`,
    'identityClients',
  );
}

function hasMostGuests(
  participants: Participants,
  { isGuest, clientNetwork }: Admission,
  most: number,
): boolean {
  if (!isGuest || clientNetwork === undefined || most === 0 || participants.size < most) return false;
  const others = participants.all().map(({ client }) => admissionOfClient(client));
  return others.filter((other) => other.isGuest && other.clientNetwork === clientNetwork).length >= most;
}
