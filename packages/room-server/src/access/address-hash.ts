// A network address is stored only as `SALT.HMAC`. Each hash has its own salt, so that no two can be compared.
import { createHmac, randomBytes } from 'node:crypto';

/** The key is the server's secret, which is in no store, and the salt. */
export function hashNetwork(
  network: string,
  secret = '',
  salt = randomBytes(16).toString('base64url'),
): string {
  return `${salt}.${createHmac('sha256', `${salt}.${secret}`).update(network).digest('base64url')}`;
}

export function isHashOf(hash: string, network: string | undefined, secret: string | undefined): boolean {
  return network !== undefined && hashNetwork(network, secret, hash.split('.')[0]) === hash;
}
