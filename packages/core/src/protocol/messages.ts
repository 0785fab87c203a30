import type { StreamTables } from '../codec/codebook.ts';
import type { MicrophoneStatus, VoiceReach } from './hearing.ts';
import type { Choices } from '../wardrobe/appearance-text.ts';
import type { Appearance, AppearanceWish } from '../wardrobe/manifest.ts';

export const PROTOCOL_VERSION = 1;

/** The Colyseus room type that clients ask for. The room's own name is a join option. */
export const ROOM_TYPE = 'kinroom';

/** A server's default limits. */
export const MAX_NAME_LENGTH = 64;
export const MAX_PINS = 100;

/** The most identities that one client may block. */
export const MAX_BLOCKS = 100;

/** A client that sends no poses, which carry the same count, acknowledges once in this many bundles. */
export const BUNDLES_PER_ACK = 6;

/** How often a client sends `Message.clock`. The replies keep its room clock true, and are its heartbeat. */
export const CLOCK_INTERVAL_MS = 2000;

export const ROLES = ['member', 'moderator'] as const;
/** What someone may do in a room. A moderator may also kick, mute and ban. */
export type Role = (typeof ROLES)[number];

/** How much of a member a listener gets. The first three are streams; `place` is only where they stand and face. */
export const TIER_NAMES = ['near', 'mid', 'far', 'place'] as const;
/**
 * The level of detail at which a member's pose is received. The server picks it for each listener.
 * - `near`: body, fingers, gaze and face, 30 times a second.
 * - `mid`: the body, 15 times a second.
 * - `far`: the body, coarsely, 5 times a second.
 * - `place`: only where they stand and face, once a second.
 */
export type TierName = (typeof TIER_NAMES)[number];
export const Tier = { near: 0, mid: 1, far: 2, place: 3 } as const;

export interface JoinRequest {
  protocol: number;
  room: string;
  name: string;
  /** Gets the room's poses, and no voices, without appearing in it. */
  observer?: boolean;
  /** With `observer`: the client has come to watch, and is no bridge. */
  spectator?: boolean;
  /** Starts with everyone pinned to the near tier, up to `MAX_PINS`. */
  pinAll?: boolean;
  appearance?: AppearanceWish;
  /** A secret from which a server that asks for no token makes the client's identity. */
  guestKey?: string;
  /** A secret that the client keeps across its own rejoins. An earlier reservation with the same key is given up. */
  seatKey?: string;
  /** From the last `RejoinNotice`. With it, and the same `seatKey`, a token admits though it has expired. */
  rejoinPass?: string;
  /** Identities, blocked from the first tick. */
  blocks?: string[];
  /** Whether the client follows topics. It is sent none otherwise. */
  topics?: boolean;
}

/**
 * Colyseus message types. "Up" is client to server. They are numbers, which cost one byte and leave all strings to
 * the app.
 */
export const Message = {
  /** Down, on joining and on each return after a drop: a `Welcome`. Both streams then start anew. */
  welcome: 100,
  /** Up, bytes: one frame of the sender's stream. */
  pose: 101,
  /** Down, bytes: everyone's frames for one tick. Up, while a `ClockReply` asks for it: several of the sender's poses. */
  bundle: 102,
  /**
   * Up: an acknowledgement, the count of bundles received modulo 256. Pose messages carry it too. The first starts
   * the bundles.
   */
  ack: 103,
  /** Up: the client's time. Down: a `ClockReply`. */
  clock: 104,
  /** Down: a pose message was refused, with the cause. The sender goes on from a keyframe. */
  restart: 105,
  /** Up: the ids of the members to get at the near tier whatever the budget, in place of the last list. Down, if it was too long: a `Reply`. */
  pin: 106,
  /** Up, bytes: as `pose`, with a scaling. It is sent only to a room whose welcome has a `scale` limit. */
  scaledPose: 107,
  /** Down: send only every so many frames, because the room is overloaded. */
  pace: 108,
  /** Up: `[identity, isBlocked]`. Down, to each in turn: a `Reply`. */
  block: 109,
  /** Down: the ids of all the members that a block, by either side, keeps from the client, in place of the last list. */
  hidden: 110,
  /** Up: a `Moderation`. Down, to each in turn: a `Reply`. */
  moderate: 111,
  /** Up: a `PairingRequest`. Down, to each in turn: a `Reply`, a `PairingOffer`, or for a claim the member's `name`. */
  pair: 112,
  /** Down: a `PairingNotice`. */
  pairing: 113,
  /** Bytes: a frame from a bridge, up and then down to its member. Up from the member: an acknowledgement. */
  bridgeFrame: 114,
  /** Up, bytes: one packet of the sender's voice. It comes down in bundles. */
  voice: 115,
  /** Up: whether the client wants voices in its bundles. Each new connection starts with false. */
  listen: 116,
  /** Up: an `AppearanceWish`. Down, to each in turn: a `WearReply`. */
  wear: 119,
  /** A `TopicMessage`, of a topic that the welcome offers. */
  topic: 120,
  /** Up, bytes: motion records of the objects that the sender moves. They come down in bundles. */
  objectMotion: 121,
  /** Up, if the welcome offers datagrams: asks for a place. Down, once there is one: a `DatagramTicket`. */
  datagrams: 122,
  /** Bytes, between two ends that have exchanged datagrams: a packet that cannot go as one. */
  packet: 123,
  /** Down, after the welcome and from time to time, to a client that follows topics: a `RejoinNotice`. */
  rejoin: 124,
} as const;

/** The message types that are kinroom's, now or later. */
export const RESERVED_TYPES = { from: 100, to: 127 } as const;

/** A Colyseus room takes `'101'` for `101`. */
export function isReservedType(type: string | number): boolean {
  return Number(type) >= RESERVED_TYPES.from && Number(type) <= RESERVED_TYPES.to;
}

export interface Welcome {
  /** The client's own id, as in the roster and in bundles. */
  id: number;
  /**
   * How many members the client may pin, its largest message, how long its place is kept, how many it may hear, and
   * the room's `maxAvatarHeight` and range of scales, which an earlier server does not send.
   */
  limits: {
    pins: number;
    messageBytes: number;
    graceSeconds: number;
    voices: number;
    avatarHeight?: number;
    scale?: readonly [least: number, most: number];
  };
  /** Near, mid and far. */
  tables: StreamTables[];
  wardrobe?: RoomWardrobe;
  /** The table that `readAppearance` needs to decode the roster's appearances. */
  choices?: Choices;
  /** The client's own appearance. An observer has none. */
  appearance?: Appearance;
  /** Who the client is, if it asked to be a spectator. An earlier server does not say. */
  spectator?: RosterEntry;
  /** For a client that asked for topics. An earlier server has none. */
  topics?: Record<string, unknown>;
  /** Whether `Message.datagrams` may be sent. */
  datagrams?: boolean;
}

/** @internal What a client needs to join afresh when its server has gone, in place of the last notice. */
export interface RejoinNotice {
  /** From a server with a secret: the next join's `rejoinPass`. */
  pass?: string;
  /** In a cluster: where to ask, like `host:port`. The first is the room's own process. */
  addresses?: readonly string[];
}

export interface RoomWardrobe {
  /** The manifest's URL, relative to the server's. Absent for the built-in wardrobe. */
  url?: string;
  /** Changes when the wardrobe at `url` does. An earlier server sends none. */
  version?: string;
  /** Where whole avatars may be worn from by URL. */
  origins: string[];
}

export type Moderation =
  | { action: 'kick'; id: number; reason?: string }
  | { action: 'mute' | 'unmute'; id: number }
  | { action: 'ban'; id: number; reason?: string; seconds?: number }
  | { action: 'unban'; identity: string }
  | { action: 'takeDown'; upload: string | undefined; reason?: string };

/** The answer to a request: empty on success, or else why it was refused. */
export interface Reply {
  refusal?: string;
}

export type WearReply = { appearance: Appearance } | { refusal: string };

/**
 * Milliseconds. A tick's cost is a recent mean of the time that the room spends on one. With `batchInterval`, ticks
 * fall on its multiples, and the poses for each may go up as one bundle.
 */
export type ClockReply = [
  clientTime: number,
  roomTime: number,
  tickCost: number,
  tickInterval: number,
  batchInterval?: number,
];

/** One entry of the room's Colyseus state `members`, a map by session id. */
export interface RosterEntry {
  /** Never reused within a room. */
  id: number;
  name: string;
  /** Stable for a person: a token's subject, or `guest:` and a hash of their guest key. */
  identity: string;
  role: Role;
  /** Their connection has dropped, and their place is being kept. */
  away?: boolean;
  /** Whether a moderator has muted them. */
  muted?: boolean;
  /** Absent for a client of the first release. */
  microphone?: MicrophoneStatus;
  /** Absent until the room has set it. */
  voiceReach?: VoiceReach;
  /** As text for `readAppearance`. */
  appearance?: string;
  /** JSON: the colours, by tint, that the wardrobe does not offer. `appearance` has the nearest that it does. */
  tints?: string;
}
