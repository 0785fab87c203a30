import type { StreamTables } from '../codec/codebook.ts';
import type { Choices } from '../wardrobe/appearance-text.ts';
import type { Appearance, AppearanceWish } from '../wardrobe/manifest.ts';

export const PROTOCOL_VERSION = 1;

/** The Colyseus room type that clients ask for. The room's own name is a join option. */
export const ROOM_TYPE = 'kinroom';

export const MAX_NAME_LENGTH = 64;

export const MAX_PINS = 100;

/** How much of a member a listener gets. The first three are streams; `place` is only where they stand and face. */
export const TIER_NAMES = ['near', 'mid', 'far', 'place'] as const;
export type TierName = (typeof TIER_NAMES)[number];
export const Tier = { near: 0, mid: 1, far: 2, place: 3 } as const;

export interface JoinRequest {
  protocol: number;
  room: string;
  name: string;
  /** Hears the room without appearing in it. */
  observer?: boolean;
  /** Starts with everyone pinned to the near tier, up to `MAX_PINS`. */
  pinAll?: boolean;
  appearance?: AppearanceWish;
}

/** Colyseus message types. They are numbers, which cost one byte, and leave all strings to the app. */
export const Message = {
  /** Down, once: a `Welcome`. */
  welcome: 100,
  /** Up, bytes: one frame of the sender's stream. */
  pose: 101,
  /** Down, bytes: everyone's frames for one tick. */
  bundle: 102,
  /** Up: how many bundles the client has heard, modulo 256, when no pose message has said so. The first starts them. */
  heard: 103,
  /** Up: the client's time. Down: a `ClockReply`. */
  clock: 104,
  /** Down: a pose message was refused, with the cause. The sender goes on from a snapshot. */
  restart: 105,
  /** Up: the ids of the members to get at the near tier whatever the budget, in place of the last list. */
  pin: 106,
  /** Up: whether the client is speaking, which makes them count as nearer. */
  speaking: 107,
  /** Down: send only every so many frames, because the room is overloaded. */
  pace: 108,
  /** Up: an `AppearanceWish`. Down, to each in turn: a `WearReply`. */
  wear: 119,
} as const;

export interface Welcome {
  /** The client's own id, as in the roster and in bundles. */
  id: number;
  /** Near, mid and far. */
  tables: StreamTables[];
  wardrobe?: RoomWardrobe;
  /** What the roster's appearances are read with. */
  choices?: Choices;
  /** The client's own. An observer has none. */
  appearance?: Appearance;
}

export interface RoomWardrobe {
  /** Of the manifest, from the server's own URL. Absent for the built-in wardrobe. */
  url?: string;
  /** Where whole avatars may be worn from by URL. */
  origins: string[];
}

export type WearReply = { appearance: Appearance } | { refusal: string };

/** Milliseconds. A tick's cost is a recent mean of the time that the room spends on one. */
export type ClockReply = [clientTime: number, roomTime: number, tickCost: number, tickInterval: number];

/** One entry of the room's Colyseus state `members`, a map by session id. */
export interface RosterEntry {
  /** Never reused within a room. */
  id: number;
  name: string;
  /** In the state it is text for `readAppearance`. */
  appearance: Appearance;
}
