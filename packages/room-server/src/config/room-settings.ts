import { hash } from 'node:crypto';
import {
  DEFAULT_MANIFEST,
  DEFAULT_MAX_HEIGHT,
  SCALE_RANGE,
  choicesOf,
  readManifest,
  readOrigin,
  withFallbackParts,
  type Choices,
  type Manifest,
  type Role,
  type RoomWardrobe,
} from '@kinroom/core';
import { DEFAULT_LISTENER_BUDGET, VOICE_COST } from '../relay/relay-limits.ts';
import { checkedLimits, type Limits } from './limits.ts';
import { SILENT_MONITOR, type Monitor } from './monitor.ts';
import type { RoomDatagrams } from './room-datagrams.ts';
import type { RoomUploads } from './room-uploads.ts';
import type { SavedStates } from './saved-state.ts';

/** Who someone is: what `authenticate` returns to admit them. */
export interface Credentials {
  /** Stable for a person: blocks and bans go by it. Others in the room can read it. */
  identity: string;
  /** Replaces the name that the client gives. */
  name?: string;
  /** Whether they may moderate. @default 'member' */
  role?: Role;
}

/**
 * What `authenticate` is told of a client that asks to join.
 * @example
 * ```ts
 * import { createServer } from 'kinroom/server';
 *
 * const users = new Map<string, { id: string; name: string }>(); // your own, by session token
 * createServer({
 *   authenticate({ token = '' }) {
 *     const user = users.get(token);
 *     return user && { identity: user.id, name: user.name };
 *   },
 * });
 * ```
 */
export interface AuthRequest {
  /** The client's `token` option, unchecked. */
  token: string | undefined;
  /** The name of the room that it asks for. */
  room: string;
  /** The name that the client gave for itself. */
  name: string;
  /** Those of its HTTP request. */
  headers: Headers;
}

/** The settings of rooms, for `AvatarRoom.configure`. `createServer` takes them too. */
export interface RoomSettings {
  /** Admits only clients whose token is signed with it. Use 32 random bytes or more. */
  secret?: string;
  /** With a `secret`, also admits those who have no token, as an open server does. Tokens then make moderators. @default false */
  guests?: boolean;
  /** Your own check of each join, in place of `secret`. To refuse, return nothing or throw. */
  authenticate?(request: AuthRequest): Credentials | undefined | Promise<Credentials | undefined>;
  /** Caps on members, messages and voices. Those left out keep their defaults. */
  limits?: Partial<Limits>;
  /** Bytes a second of poses for each client, pinned members aside. @default 29000 */
  listenerBudget?: number;
  /**
   * Bytes a second of voices for each client, on top of `listenerBudget`. A voice takes 3,350. By default there is
   * enough for `limits.voices`, and for four voices that reach the whole room.
   */
  voiceBudget?: number;
  /** What members may wear; the built-in wardrobe if none is given. */
  wardrobe?: HostedWardrobe;
  /** Origins, like `https://example.com`, from which members may wear whole avatars by URL. */
  avatarOrigins?: readonly string[];
  /**
   * The tallest that an avatar is drawn on a person of 1.7 m, hat and ears included, from 1.7 to 10 metres. It is in
   * proportion on anyone else, and holds in the `adaptive` mode.
   * @default 2.3
   */
  maxAvatarHeight?: number;
  /** The least that a member may be scaled by, from 0.1 to 1. @default 0.1 */
  minScale?: number;
  /** The most that a member may be scaled by, from 1 to 10. @default 10 */
  maxScale?: number;
  /** Whether anyone may watch without a body: spectators, observing bots and `kinroom record`. @default true */
  spectators?: boolean;
  /** Is told of log lines, refusals and ticks, for your own logs and metrics. */
  monitor?: Monitor;
  /** @internal */
  uploads?: RoomUploads;
  /** @internal */
  saved?: SavedStates;
  /** @internal */
  datagramPort?: RoomDatagrams;
  /** @internal */
  clusterAddresses?: () => readonly string[] | undefined;
}

/** A wardrobe that the app hosts, for rooms to check appearances against. */
export interface HostedWardrobe {
  /** Its `wardrobe.json`, as text or parsed. */
  manifest: Manifest | string;
  /** Where clients fetch that: absolute, or from the server's own URL. */
  url: string;
  /** @internal The sizes of its files, by which a change shows that leaves the manifest as it was. */
  fileSizes?: number[];
}

/** A room's settings, checked and with the defaults filled in. */
export interface ResolvedSettings extends RoomSettings {
  limits: Limits;
  listenerBudget: number;
  avatarOrigins: readonly string[];
  maxAvatarHeight: number;
  minScale: number;
  maxScale: number;
  spectators: boolean;
  monitor: Monitor;
}

/** The least and the most that `maxAvatarHeight` may be. Less would shrink people themselves. */
export const AVATAR_HEIGHT_RANGE = [1.7, 10] as const;

/** Ordinary size is always allowed, since a client of the first release has no other. */
export const SCALE_SETTING_RANGES = { minScale: [SCALE_RANGE[0], 1], maxScale: [1, SCALE_RANGE[1]] } as const;

export const DEFAULT_SETTINGS: Readonly<ResolvedSettings> = {
  limits: checkedLimits(),
  listenerBudget: DEFAULT_LISTENER_BUDGET,
  avatarOrigins: [],
  maxAvatarHeight: DEFAULT_MAX_HEIGHT,
  minScale: SCALE_RANGE[0],
  maxScale: SCALE_RANGE[1],
  spectators: true,
  monitor: SILENT_MONITOR,
};

/** Lays `given` over `base`. Throws at a setting that no room could run with. */
export function withSettings(base: ResolvedSettings, given: RoomSettings): ResolvedSettings {
  const settings = {
    ...base,
    ...defined(given),
    limits: checkedLimits({ ...base.limits, ...defined(given.limits ?? {}) }),
  };
  const { secret, listenerBudget, voiceBudget, maxAvatarHeight } = settings;
  if (secret !== undefined) checkSecret(secret);
  if (!['undefined', 'function'].includes(typeof settings.authenticate))
    throw new TypeError('authenticate must be a function');
  if (secret !== undefined && settings.authenticate)
    throw new TypeError('give a secret or an authenticate function, not both');
  if (!['undefined', 'boolean'].includes(typeof settings.guests))
    throw new TypeError('guests must be true or false');
  if (settings.guests && secret === undefined) throw new TypeError('guests needs a secret');
  if (!Number.isFinite(listenerBudget) || listenerBudget <= 0)
    throw new RangeError(`listenerBudget must be a number of bytes above 0, not ${listenerBudget}`);
  if (voiceBudget !== undefined && !(Number.isFinite(voiceBudget) && voiceBudget >= VOICE_COST))
    throw new RangeError(
      `voiceBudget must be at least ${VOICE_COST} bytes, which is one voice, not ${voiceBudget}`,
    );
  const [least, most] = AVATAR_HEIGHT_RANGE;
  if (!(Number.isFinite(maxAvatarHeight) && maxAvatarHeight >= least && maxAvatarHeight <= most))
    throw new RangeError(
      `maxAvatarHeight must be a number of metres from ${least} to ${most}, not ${maxAvatarHeight}`,
    );
  for (const name of ['minScale', 'maxScale'] as const) {
    const [from, to] = SCALE_SETTING_RANGES[name];
    if (!(Number.isFinite(settings[name]) && settings[name] >= from && settings[name] <= to))
      throw new RangeError(`${name} must be a number from ${from} to ${to}, not ${settings[name]}`);
  }
  if (typeof settings.spectators !== 'boolean') throw new TypeError('spectators must be true or false');
  // This throws at a bad manifest or origin.
  const { origins } = resolveWardrobe(settings).offer.wardrobe;
  return { ...settings, avatarOrigins: origins };
}

/** @internal Whether someone with no token gets in. */
export function admitsAnyone(settings: RoomSettings): boolean {
  return settings.secret === undefined ? !settings.authenticate : settings.guests === true;
}

export function checkSecret(secret: unknown): void {
  if (typeof secret !== 'string' || secret === '')
    throw new TypeError('the secret must be text, and not empty');
}

export interface ResolvedWardrobe {
  manifest: Manifest;
  /** What each client is told of the wardrobe in its welcome. */
  offer: { wardrobe: RoomWardrobe; choices: Choices };
}

/** @internal */
export function resolveWardrobe({ wardrobe, avatarOrigins, uploads }: ResolvedSettings): ResolvedWardrobe {
  const manifest = wardrobe
    ? withFallbackParts(readManifest(wardrobe.manifest), DEFAULT_MANIFEST)
    : DEFAULT_MANIFEST;
  const versionOf = ({ fileSizes }: HostedWardrobe): string =>
    hash('sha256', JSON.stringify([manifest, fileSizes]), 'base64url').slice(0, 12);
  return {
    manifest,
    offer: {
      wardrobe: {
        ...(wardrobe && { url: wardrobe.url, version: versionOf(wardrobe) }),
        origins: avatarOrigins.map(readOrigin),
      },
      choices: choicesOf(manifest, uploads !== undefined),
    },
  };
}

function defined<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;
}
