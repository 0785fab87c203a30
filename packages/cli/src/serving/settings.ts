import { DEFAULT_MAX_HEIGHT } from '@kinroom/core';
import { DEFAULT_PORT, type ServerOptions } from '@kinroom/room-server';
import {
  AVATAR_HEIGHT_RANGE,
  DEFAULT_LISTENER_BUDGET,
  DEFAULT_LIMITS,
  LIMIT_RANGES,
  LOG_LEVELS,
  SCALE_SETTING_RANGES,
  VOICE_COST,
  type Limits,
} from '@kinroom/room-server/settings';
import { variableOf, type Args, type Flag } from '../command.ts';
import { fileText, readSecret, secretFlags, secretSource } from './secrets.ts';

export const DEFAULT_DRAIN_SECONDS = 2;

const LIMIT_FLAGS: Record<keyof Limits, readonly [flag: string, help: string]> = {
  messageBytes: ['max-message-bytes', 'the largest message from a client'],
  messagesPerSecond: ['max-messages-per-second', 'from one client, sustained'],
  burstSeconds: ['burst-seconds', "how many seconds' worth of messages may come at once"],
  joinsPerMinute: ['max-joins-per-minute', 'from one address; loopback is exempt without --trust-proxy'],
  members: ['max-members', 'in one room'],
  identityClients: [
    'max-identity-clients',
    'of one identity in a room, up to half of --max-members; 0 lifts the limit',
  ],
  addressGuests: ['max-address-guests', 'of one address in a room; 0 lifts the limit'],
  pins: ['max-pins', 'members that one listener may pin to near'],
  rooms: ['max-rooms', 'in this process'],
  busyPercent: ['max-busy-percent', 'a process that is busier opens no new room; 100 lifts the limit'],
  addressRooms: ['max-address-rooms', 'opened by one address, up to half of --max-rooms; 0 lifts the limit'],
  nameLength: ['max-name-length', "characters in a room's or a member's name"],
  graceSeconds: ['grace-seconds', "how long a dropped member's place is kept"],
  rejoinSeconds: ['rejoin-seconds', 'how long someone who was in may come back with an expired token'],
  pairingSeconds: ['pairing-seconds', 'how long a code for pairing a bridge works'],
  voices: ['voices', 'speakers that one listener hears at once; 0 turns voice off'],
  voiceMetres: ['voice-metres', 'how far a voice is relayed'],
  uploadMegabytes: ['max-upload-megabytes', 'the largest avatar file'],
  uploadQueue: ['max-upload-queue', 'uploads that this process optimises or keeps waiting'],
  uploadsPerHour: ['max-uploads-per-hour', 'by one identity'],
  addressUploadsPerHour: [
    'max-address-uploads-per-hour',
    'from one address; loopback is exempt without --trust-proxy',
  ],
  storeMegabytes: ['max-store-megabytes', 'of all uploaded avatars, with their originals'],
  keepDays: ['keep-days', 'how long an avatar is kept after it was last worn or uploaded'],
  savedRooms: ['max-saved-rooms', 'rooms whose state the store keeps'],
  addressSavedRooms: ['max-address-saved-rooms', 'those that one address opened; 0 lifts the limit'],
  savedKilobytes: ['max-saved-kilobytes', "the size of each part of a room's saved state"],
  objects: ['max-objects', 'shared objects in one room'],
  memberObjects: ['max-member-objects', 'shared objects that one identity has made in a room'],
  objectDataBytes: ['max-object-data-bytes', "the size of one object's data"],
  memberDataBytes: ['max-member-data-bytes', "the size of one member's data"],
  sharedDataBytes: ['max-shared-data-bytes', "the size of a room's data"],
  dataWritesPerSecond: ['max-data-writes-per-second', "one client's changes to data"],
  datagramClients: ['max-datagram-clients', 'that this process carries by datagrams, lossy links first'],
};
const LIMITS = Object.entries(LIMIT_FLAGS) as [keyof Limits, (typeof LIMIT_FLAGS)[keyof Limits]][];

const FLAGS: Record<string, Flag> = {
  port: { value: 'N', help: `${DEFAULT_PORT} by default; 0 picks a free one` },
  host: {
    value: 'H',
    help: 'the address to listen on; by default 127.0.0.1, which only this machine reaches',
  },
  lan: { help: 'serves HTTPS to the local network with a self-signed certificate, and prints a QR code' },
  ...secretFlags('secret', 'S', 'only tokens signed with it admit; without one, anyone may join'),
  guests: { help: 'with a secret, also admits those who have no token; tokens then make moderators' },
  origin: {
    value: 'O',
    help: "an origin whose pages may join, beside the server's own; once for each; by default any",
    repeats: true,
  },
  wardrobe: { value: 'DIR', help: 'a folder from kinroom pack, in place of the built-in wardrobe' },
  'face-model': {
    value: 'FILE',
    help: "a copy of MediaPipe's face_landmarker.task, which webcams then load from this server",
  },
  data: {
    value: 'DIR',
    help: "a folder for uploaded avatars and rooms' saved state; without it or --s3, both are off",
  },
  s3: {
    value: 'URL',
    help: 'an S3-compatible bucket in place of --data, like https://s3.example.com/BUCKET',
  },
  's3-region': { value: 'R', help: "the bucket's region; by default from its URL, or else us-east-1" },
  's3-access-key': { value: 'K', help: 'the id of a key to the bucket' },
  ...secretFlags('s3-secret-key', 'S', "that key's secret"),
  'avatar-origin': {
    value: 'O',
    help: 'lets members wear avatars by URL from an origin, like https://example.com; once for each',
    repeats: true,
  },
  'max-avatar-height': {
    value: 'M',
    help: `the tallest avatar on a person of 1.7 m, from ${AVATAR_HEIGHT_RANGE.join(' to ')} metres; ${DEFAULT_MAX_HEIGHT} by default`,
  },
  'min-scale': {
    value: 'N',
    help: 'the least that a member may be scaled by, from 0.1 to 1; 0.1 by default',
  },
  'max-scale': { value: 'N', help: 'the most that a member may be scaled by, from 1 to 10; 10 by default' },
  'no-spectators': { help: 'refuses spectators, observing bots and kinroom record' },
  bots: { value: 'N', help: 'how many bots keep the room "lobby" company; none by default' },
  ...secretFlags('redis', 'URL', 'shares rooms with the other processes that use this Redis'),
  'public-address': {
    value: 'A',
    help: 'with --redis, the host[:port][/path] at which clients reach this process',
  },
  'no-datagrams': { help: 'opens no UDP port, so that the WebSocket carries poses and voice' },
  'datagram-address': {
    value: 'A',
    help: 'the host[:port] at which clients reach the UDP port; by default that of their WebSocket',
  },
  'tls-cert': { value: 'FILE', help: 'serves HTTPS with this PEM certificate chain' },
  'tls-key': { value: 'FILE', help: 'its PEM private key' },
  'trust-proxy': {
    value: 'A',
    help: 'a proxy whose X-Forwarded-For is believed: an address, a subnet, loopback or uniquelocal; once for each',
    repeats: true,
  },
  ...secretFlags('metrics-token', 'T', 'a bearer token that opens /metrics beyond loopback'),
  'public-metrics': { help: 'opens /metrics to everyone' },
  'log-level': { value: 'L', help: `${LOG_LEVELS.join(', ')}; info by default` },
  'drain-seconds': {
    value: 'N',
    help: `how long members may stay after SIGTERM; ${DEFAULT_DRAIN_SECONDS} by default`,
  },
  'request-seconds': { value: 'N', help: 'how long an HTTP request may take to arrive; 10 by default' },
  ...Object.fromEntries(
    LIMITS.map(([limit, [flag, help]]) => [
      flag,
      { value: 'N', help: `${help}; ${DEFAULT_LIMITS[limit]} by default` },
    ]),
  ),
  'listener-budget': {
    value: 'N',
    help: `bytes a second of poses for one listener, pinned members aside; ${DEFAULT_LISTENER_BUDGET} by default`,
  },
  'voice-budget': {
    value: 'N',
    help: `bytes a second of voices for one listener, at ${VOICE_COST} each; by default enough for all that it may hear`,
  },
};

export const SERVE_FLAGS = Object.fromEntries(
  Object.entries(FLAGS).map(([name, flag]) => [name, { ...flag, environment: true }]),
);

/**
 * The KINROOM_ variables that mean nothing. They are reported, since a misspelt KINROOM_SECRET would leave a server
 * open.
 */
export function unknownVariables(): string[] {
  const known = Object.keys(FLAGS).map(variableOf);
  return Object.keys(process.env).filter((name) => name.startsWith('KINROOM_') && !known.includes(name));
}

/** The flag or variable behind one of `createServer`'s options. */
export function sourceOf(args: Args, option: string): string {
  const flag = option
    .replace(/\.|(?=[A-Z])/g, '-')
    .toLowerCase()
    .replace('origins', 'origin')
    .replace('data-dir', 'data');
  return args.source(secretSource(args, flag));
}

export function readOptions(args: Args): ServerOptions {
  for (const name of Object.keys(FLAGS)) {
    if (args.text(name) === '') throw new Error(`${args.source(name)} is empty`);
  }
  if (args.has('tls-cert') !== args.has('tls-key')) {
    const [given, missing] = args.has('tls-cert') ? ['tls-cert', 'tls-key'] : ['tls-key', 'tls-cert'];
    throw new Error(`${args.source(given)} needs --${missing} too`);
  }
  const stray = Object.keys(FLAGS).find((name) => name.startsWith('s3-') && args.has(name));
  if (stray && !args.has('s3')) throw new Error(`${args.source(stray)} needs --s3 too`);
  const list = (name: string): string[] | undefined =>
    args.has(name) ? args.texts(name).flatMap((text) => text.split(/\s*,\s*/)) : undefined;
  return {
    secret: readSecret(args, 'secret'),
    guests: args.has('guests'),
    origins: list('origin'),
    wardrobeDir: args.text('wardrobe'),
    faceModel: args.text('face-model'),
    dataDir: args.text('data'),
    s3: args.has('s3')
      ? {
          url: args.text('s3')!,
          region: args.text('s3-region'),
          accessKey: args.text('s3-access-key') ?? '',
          secretKey: readSecret(args, 's3-secret-key') ?? '',
        }
      : undefined,
    avatarOrigins: list('avatar-origin'),
    maxAvatarHeight: args.between('max-avatar-height', ...AVATAR_HEIGHT_RANGE),
    minScale: args.between('min-scale', ...SCALE_SETTING_RANGES.minScale),
    maxScale: args.between('max-scale', ...SCALE_SETTING_RANGES.maxScale),
    spectators: !args.has('no-spectators'),
    redis: readSecret(args, 'redis'),
    publicAddress: args.text('public-address'),
    datagrams: !args.has('no-datagrams'),
    datagramAddress: args.text('datagram-address'),
    tls: args.has('tls-cert')
      ? { cert: fileText(args, 'tls-cert')!, key: fileText(args, 'tls-key')! }
      : undefined,
    trustProxy: list('trust-proxy'),
    metricsToken: readSecret(args, 'metrics-token'),
    publicMetrics: args.has('public-metrics'),
    logLevel: args.choice('log-level', LOG_LEVELS) ?? 'info',
    requestSeconds: args.positive('request-seconds', 3600),
    limits: Object.fromEntries(
      LIMITS.map(([limit, [flag]]) => [limit, args.whole(flag, ...LIMIT_RANGES[limit])]),
    ),
    listenerBudget: args.whole('listener-budget', 1000, 10_000_000),
    voiceBudget: args.whole('voice-budget', VOICE_COST, 10_000_000),
  };
}
