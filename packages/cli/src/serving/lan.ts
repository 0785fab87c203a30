// `serve --lan`: HTTPS for the headsets and phones on this machine's network.
import { isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import type { ServerOptions } from '@kinroom/room-server';
import type { Args } from '../command.ts';
import { certificateFile, certificateFor } from './certificate.ts';

const EVERY_ADDRESS = '0.0.0.0';
/** The interface names of containers, virtual machines and tunnels, which a headset is unlikely to reach. */
const VIRTUAL = /^(docker|br-|veth|virbr|vmnet|vboxnet|vethernet|utun|tun|tap|wg|tailscale|zt)/i;

/** This machine's IPv4 addresses, the likeliest to be the Wi-Fi's first. */
export function lanAddresses(interfaces = networkInterfaces()): string[] {
  const rank = (name: string, address: string): number =>
    2 * Number(VIRTUAL.test(name) || address.startsWith('169.254.')) +
    Number(!address.startsWith('192.168.'));
  return Object.entries(interfaces)
    .flatMap(([name, entries = []]) =>
      entries.map((entry) => ({ ...entry, rank: rank(name, entry.address) })),
    )
    .filter(({ family, internal }) => family === 'IPv4' && !internal)
    .sort((a, b) => a.rank - b.rank)
    .map(({ address }) => address);
}

export interface Lan {
  host: string;
  tls: ServerOptions['tls'];
  /** Where to go, once the server listens at `url`. Its first line is the usual one. */
  invitation(url: string): Promise<string>;
}

export async function openLan(args: Args, options: ServerOptions): Promise<Lan> {
  const host = args.text('host') ?? EVERY_ADDRESS;
  const isEverywhere = host === EVERY_ADDRESS || host === '::';
  if (!isEverywhere && isIPv6(host))
    throw new Error(`--lan needs an IPv4 address or a name as ${args.source('host')}`);
  const addresses = isEverywhere ? lanAddresses() : [host];
  const machine = hostname().split('.')[0].toLowerCase();
  const names = [
    ...addresses,
    'localhost',
    '127.0.0.1',
    ...(/^[a-z\d-]+$/.test(machine) ? [`${machine}.local`] : []),
  ];
  const own = options.tls ? undefined : await certificateFor(names, certificateFile());

  async function invitation(url: string): Promise<string> {
    const at = (address: string): string => `https://${address}:${url.split(':').at(-1)}`;
    const [first = at('127.0.0.1'), ...others] = addresses.map(at);
    const { default: qr } = await import('qrcode');
    return [
      `kinroom is serving at ${first}`,
      ...others.map((other) => `and at ${other}`),
      addresses.length > 0
        ? `\n${await qr.toString(first, { type: 'terminal', small: true, errorCorrectionLevel: 'L' })}`
        : 'This machine is on no network, so no other device can reach it.',
      options.secret && !options.guests
        ? 'Joining takes a token, which `kinroom token` makes.'
        : 'The server is open: anyone on this network can join any room.',
      ...(own
        ? [
            'A browser warns of the self-signed certificate: choose Advanced, then Proceed.',
            `Its SHA-256 fingerprint is ${own.fingerprint}.`,
          ]
        : []),
    ].join('\n');
  }
  return { host, tls: own ? { cert: own.pem, key: own.pem } : options.tls, invitation };
}
