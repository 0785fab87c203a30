import { MAX_NAME_LENGTH } from '@kinroom/core';
import { DEFAULT_RELAY_LIMITS } from '../relay/relay-limits.ts';

/** A server's caps on its clients. Each is a whole number, and one outside its range is a `RangeError`. */
export interface Limits {
  /** The largest WebSocket message from a client. @default 4096 */
  messageBytes: number;
  /** The sustained rate of messages from one client. @default 200 */
  messagesPerSecond: number;
  /** How many seconds' worth of messages may come at once, as they do after a stall. @default 10 */
  burstSeconds: number;
  /** The rate of joins from one address. Loopback is exempt unless a proxy is declared. @default 120 */
  joinsPerMinute: number;
  /** Clients in one room, counting observers and those who are away. Moderators get in regardless. @default 1024 */
  members: number;
  /**
   * Clients of one identity in a room, and never over half of `members`. Loopback has that half unless a proxy is
   * declared. 0 lifts the limit.
   * @default 16
   */
  identityClients: number;
  /**
   * Guests of one address in a room, who could otherwise fill it with new keys. Loopback and proxies are exempt.
   * 0 lifts the limit.
   * @default 500
   */
  addressGuests: number;
  /** Members that one listener may pin to the near tier. @default 100 */
  pins: number;
  /** Open rooms in one process. @default 200 */
  rooms: number;
  /** A process that is busier than this, or sheds load, opens no new room. 100 lifts the limit. @default 80 */
  busyPercent: number;
  /**
   * Those of them that one address has opened, and never over half. Loopback is exempt unless a proxy is declared.
   * 0 lifts the limit.
   * @default 60
   */
  addressRooms: number;
  /** Characters in a room's or a member's name. @default 64 */
  nameLength: number;
  /**
   * How long a member whose connection dropped may reconnect as the same member. 0 allows no reconnection.
   * @default 30
   */
  graceSeconds: number;
  /**
   * How long a client that was in a room may join it again with a token that has expired since. 0 allows no such join.
   * @default 900
   */
  rejoinSeconds: number;
  /** How long a code for pairing a bridge works. @default 120 */
  pairingSeconds: number;
  /** Speakers that one listener hears at once, besides those who reach the whole room. 0 turns voice off. @default 4 */
  voices: number;
  /** How far a voice is relayed. @default 20 */
  voiceMetres: number;
  /** The largest avatar file that may be uploaded. @default 50 */
  uploadMegabytes: number;
  /** Uploads that one process optimises or keeps waiting. @default 100 */
  uploadQueue: number;
  /** Uploads by one identity. @default 60 */
  uploadsPerHour: number;
  /** Uploads from one address. Loopback is exempt unless a proxy is declared. @default 300 */
  addressUploadsPerHour: number;
  /** What all uploaded avatars may take in the store, with their originals. @default 5000 */
  storeMegabytes: number;
  /** How long an uploaded avatar is kept after it was last worn or uploaded. @default 30 */
  keepDays: number;
  /** Rooms whose state the store keeps. Those that it has already can always save. @default 1000 */
  savedRooms: number;
  /**
   * Those of them that one address opened, since the process started, on a server that needs no token. It is at most half
   * of `savedRooms`, and 0 lifts it.
   * @default 100
   */
  addressSavedRooms: number;
  /** The size of each part of a room's saved state: its objects, its data and the app's own. @default 1000 */
  savedKilobytes: number;
  /** Shared objects in one room. @default 1000 */
  objects: number;
  /** Those of them that one identity has made. With 0, only the server makes objects. @default 256 */
  memberObjects: number;
  /** One object's data, as JSON. An identity may write 32 times as much, and a room holds 128 times. @default 1024 */
  objectDataBytes: number;
  /** The keys and values of one member's data. The server may write twice as much. @default 2000 */
  memberDataBytes: number;
  /** The keys and values of the room's data. The server may write twice as much. @default 64000 */
  sharedDataBytes: number;
  /** The sustained rate of one client's changes to data. @default 10 */
  dataWritesPerSecond: number;
  /** The clients that one process carries by datagrams. Those whose links lose packets come first. @default 100 */
  datagramClients: number;
}

export const DEFAULT_LIMITS: Readonly<Limits> = {
  messageBytes: 4096,
  messagesPerSecond: 200,
  burstSeconds: DEFAULT_RELAY_LIMITS.burstSeconds,
  joinsPerMinute: 120,
  members: 1024,
  identityClients: 16,
  addressGuests: 500,
  pins: DEFAULT_RELAY_LIMITS.pins,
  rooms: 200,
  busyPercent: 80,
  addressRooms: 60,
  nameLength: MAX_NAME_LENGTH,
  graceSeconds: 30,
  rejoinSeconds: 900,
  pairingSeconds: 120,
  voices: DEFAULT_RELAY_LIMITS.voices,
  voiceMetres: DEFAULT_RELAY_LIMITS.voiceMetres,
  uploadMegabytes: 50,
  uploadQueue: 100,
  uploadsPerHour: 60,
  addressUploadsPerHour: 300,
  storeMegabytes: 5000,
  keepDays: 30,
  savedRooms: 1000,
  addressSavedRooms: 100,
  savedKilobytes: 1000,
  objects: 1000,
  memberObjects: 256,
  objectDataBytes: 1024,
  memberDataBytes: 2000,
  sharedDataBytes: 64_000,
  dataWritesPerSecond: 10,
  datagramClients: 100,
};

/** The least and the most that each may be set to. */
export const LIMIT_RANGES: Record<keyof Limits, readonly [number, number]> = {
  messageBytes: [2048, 1 << 20],
  messagesPerSecond: [50, 10_000],
  burstSeconds: [1, 60],
  joinsPerMinute: [1, 1_000_000],
  members: [1, 3000],
  identityClients: [0, 3000],
  addressGuests: [0, 3000],
  pins: [0, 1000],
  rooms: [1, 100_000],
  busyPercent: [1, 100],
  addressRooms: [0, 100_000],
  nameLength: [1, 256],
  graceSeconds: [0, 3600],
  rejoinSeconds: [0, 604_800],
  pairingSeconds: [1, 3600],
  voices: [0, 16],
  voiceMetres: [1, 10_000],
  uploadMegabytes: [1, 200],
  uploadQueue: [1, 1000],
  uploadsPerHour: [1, 1_000_000],
  addressUploadsPerHour: [1, 1_000_000],
  storeMegabytes: [1, 10_000_000],
  keepDays: [1, 36_500],
  savedRooms: [0, 1_000_000],
  addressSavedRooms: [0, 1_000_000],
  savedKilobytes: [1, 100_000],
  objects: [0, 10_000],
  memberObjects: [0, 10_000],
  objectDataBytes: [0, 16_384],
  memberDataBytes: [0, 16_000],
  sharedDataBytes: [0, 500_000],
  dataWritesPerSecond: [1, 100],
  datagramClients: [1, 1000],
};

export function checkedLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given) as [keyof Limits, number | undefined][]) {
    if (!Object.hasOwn(LIMIT_RANGES, name))
      throw new RangeError(`there is no limit named ${JSON.stringify(name)}`);
    if (value === undefined) continue;
    const [least, most] = LIMIT_RANGES[name];
    if (!Number.isInteger(value) || value < least || value > most)
      throw new RangeError(`the limit ${name} must be a whole number from ${least} to ${most}, not ${value}`);
    limits[name] = value;
  }
  return limits;
}
