// A network address is stored only as `SALT.HMAC`. Each hash has its own salt, so that no two can be compared.
import { createHmac, randomBytes } from 'node:crypto';
import { Refused } from '@kinroom/core';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';
import { admissionOfClient } from './admission.ts';

const MOST_SECONDS = 30 * 86_400;

export interface AddressBan {
  hash: string;
  /** The identities that were in the room at that address when it was banned. */
  spared: string[];
}

/** The key is the server's secret, which is in no store, and the salt. */
function hashNetwork(network: string, secret = '', salt = randomBytes(16).toString('base64url')): string {
  return `${salt}.${createHmac('sha256', `${salt}.${secret}`).update(network).digest('base64url')}`;
}

export function isHashOf(hash: string, network: string | undefined, secret: string | undefined): boolean {
  return network !== undefined && hashNetwork(network, secret, hash.split('.')[0]) === hash;
}

export function addressHashOf({ client }: Participant, secret: string | undefined): string | undefined {
  const { clientNetwork } = admissionOfClient(client);
  return clientNetwork && hashNetwork(clientNetwork, secret);
}

/** `knownHash` serves for someone who has left. Throws for a bad length, or if the address is not known. */
export function addressBanOf(
  identity: string,
  seconds: unknown,
  knownHash: string | undefined,
  participants: Participants,
  secret: string | undefined,
): AddressBan {
  if (!(typeof seconds === 'number' && seconds > 0 && seconds <= MOST_SECONDS))
    throw new RangeError(`a ban's addressSeconds must be a number above 0 and at most ${MOST_SECONDS}`);
  const own = participants.blocks.participantsOf(identity).map((each) => addressHashOf(each, secret));
  const hash = own.findLast(Boolean) ?? knownHash;
  if (!hash)
    throw new Refused(
      "nobody was banned: the server does not know their address, or it is a proxy's or the server's own, so ban them without it",
    );
  const spared = participants
    .all()
    .filter(
      (other) =>
        other.identity !== identity && isHashOf(hash, admissionOfClient(other.client).clientNetwork, secret),
    )
    .map((other) => other.identity);
  return { hash, spared: [...new Set(spared)] };
}
