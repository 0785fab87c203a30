import type { AppearanceWish, BodySettings } from '@kinroom/web-client';

const VERSION = 1;
const KEY = 'kinroom.lobby';
const MAX_NAME_LENGTH = 64;
const MAX_KEY_LENGTH = 128;
const MAX_BLOCKS = 100;
export const MAX_HIDDEN_AVATARS = 500;
export const MAX_UPLOADS = 20;
const UPLOAD_REFERENCE = /^upload:[0-9a-f]{32}$/;

/** The first value of each is the default. */
const COMFORT_CHOICES = {
  movement: ['teleport', 'smooth'],
  turnDegrees: [45, 30, 90],
  vignette: [true, false],
  personalSpace: [true, false],
  nameTags: [true, false],
} as const;
const BODY_RANGES = { height: [0.8, 2.4], armSpan: [0.7, 2.7], floorOffset: [-3, 3] } as const;

export type Comfort = { [Key in keyof typeof COMFORT_CHOICES]: (typeof COMFORT_CHOICES)[Key][number] };

/** An avatar that this browser has uploaded. */
export interface SavedUpload {
  reference: string;
  /** Of its file. */
  name: string;
  /** A URL. */
  thumbnail: string;
}

/** What this browser remembers from visit to visit. */
export interface LobbySettings {
  name: string;
  guestKey: string;
  outfit: AppearanceWish;
  /** The name is the one that they had when blocked, to know them by once they have gone. */
  blocks: { identity: string; name: string }[];
  calibration: BodySettings;
  comfort: Comfort;
  /** Of others' voices, from 0 to 2. */
  volume: number;
  /** The latest first. This field and those below are absent until they are used. */
  uploads?: SavedUpload[];
  /** The reference of the one that is worn in place of the outfit. */
  wornUpload?: string;
  /** The identities of those who are shown in their outfits. */
  hiddenAvatars?: string[];
  hideUploads?: boolean;
}

type Fields = Record<string, unknown>;

const fieldsOf = (value: unknown): Fields => (typeof value === 'object' && value ? (value as Fields) : {});
const textOf = (value: unknown, longest: number): string =>
  typeof value === 'string' && value.length <= longest ? value : '';
const textsOf = (value: unknown): Record<string, string> =>
  Object.fromEntries(
    Object.entries(fieldsOf(value)).filter(
      (entry): entry is [string, string] => typeof entry[1] === 'string',
    ),
  );

/** `crypto.randomUUID` would need a secure context. */
export function randomKey(length: number): string {
  const letters = 'abcdefghijkmnpqrstuvwxyz23456789';
  return Array.from(crypto.getRandomValues(new Uint8Array(length)), (byte) => letters[byte % 32]).join('');
}

function parse(text: string | null): Fields {
  try {
    return fieldsOf(JSON.parse(text ?? ''));
  } catch {
    return {};
  }
}

function readCalibration(saved: Fields): BodySettings {
  const lengths = Object.entries(BODY_RANGES).flatMap(([field, [low, high]]) => {
    const metres = saved[field];
    return typeof metres === 'number' && metres >= low && metres <= high ? [[field, metres] as const] : [];
  });
  return {
    ...Object.fromEntries(lengths),
    ...(typeof saved.seated === 'boolean' && { seated: saved.seated }),
  };
}

function readUploads(saved: unknown[]): SavedUpload[] {
  return saved
    .map(fieldsOf)
    .map(({ reference, name, thumbnail }) => ({
      reference: textOf(reference, 64),
      name: textOf(name, 256) || 'Your avatar',
      thumbnail: textOf(thumbnail, 2048),
    }))
    .filter(({ reference }) => UPLOAD_REFERENCE.test(reference))
    .slice(0, MAX_UPLOADS);
}

/** Never throws: each field that is missing or damaged takes its default, and the others are kept. */
export function readSettings(text: string | null): LobbySettings {
  const saved = parse(text);
  const outfit = fieldsOf(saved.outfit);
  const comfort = Object.entries(COMFORT_CHOICES).map(([key, choices]) => [
    key,
    (choices as readonly unknown[]).find((choice) => choice === fieldsOf(saved.comfort)[key]) ?? choices[0],
  ]);
  return {
    name: textOf(saved.name, MAX_NAME_LENGTH),
    guestKey: textOf(saved.guestKey, MAX_KEY_LENGTH) || randomKey(32),
    outfit: {
      parts: textsOf(outfit.parts),
      tints: textsOf(outfit.tints),
      ...textsOf({ build: outfit.build, avatar: outfit.avatar }),
    },
    blocks: (Array.isArray(saved.blocks) ? saved.blocks : [])
      .map(fieldsOf)
      .map(({ identity, name }) => ({ identity: textOf(identity, 128), name: textOf(name, 256) }))
      .filter(({ identity }) => identity)
      .slice(0, MAX_BLOCKS),
    calibration: readCalibration(fieldsOf(saved.calibration)),
    comfort: Object.fromEntries(comfort) as Comfort,
    volume: typeof saved.volume === 'number' && saved.volume >= 0 && saved.volume <= 2 ? saved.volume : 1,
    ...(Array.isArray(saved.uploads) && { uploads: readUploads(saved.uploads) }),
    ...textsOf({ wornUpload: saved.wornUpload }),
    ...(Array.isArray(saved.hiddenAvatars) && {
      hiddenAvatars: saved.hiddenAvatars
        .map((identity) => textOf(identity, 128))
        .filter(Boolean)
        .slice(-MAX_HIDDEN_AVATARS),
    }),
    ...(saved.hideUploads === true && { hideUploads: true }),
  };
}

/** New values, or a function that makes them from the latest settings, as a change to a list or an object must. */
export type SettingsChange =
  Partial<LobbySettings> | ((latest: Readonly<LobbySettings>) => Partial<LobbySettings>);

const isOfLaterLobby = ({ version }: Fields): boolean => typeof version === 'number' && version > VERSION;

/** Settings in local storage, which tabs share. Where a browser refuses that, they last as long as the page. */
export class SavedSettings {
  current: Readonly<LobbySettings>;
  /** Told which fields another tab has changed. */
  onOtherTab: ((fields: (keyof LobbySettings)[]) => void) | undefined;
  private readonly storage: () => Pick<Storage, 'getItem' | 'setItem'>;
  /** What the storage held when this tab last read or wrote it. */
  private known: Readonly<LobbySettings>;

  constructor(storage: () => Pick<Storage, 'getItem' | 'setItem'> = () => localStorage) {
    this.storage = storage;
    this.current = this.known = readSettings(this.stored());
    this.change({});
  }

  change(change: SettingsChange): void {
    const others = this.takeOthers();
    this.current = { ...this.current, ...(typeof change === 'function' ? change(this.current) : change) };
    this.write();
    if (others.length > 0) this.onOtherTab?.(others);
  }

  /** Takes in what other tabs have saved. */
  refresh(): void {
    const others = this.takeOthers();
    if (others.length > 0) this.onOtherTab?.(others);
  }

  /** Field by field, so that a change which this tab could not save is kept. */
  private takeOthers(): (keyof LobbySettings)[] {
    const text = this.stored();
    const saved = parse(text);
    if (!textOf(saved.guestKey, MAX_KEY_LENGTH) || isOfLaterLobby(saved)) return [];
    const [before, now] = [this.known, readSettings(text)];
    const fields = (Object.keys({ ...before, ...now }) as (keyof LobbySettings)[]).filter(
      (field) => JSON.stringify(before[field]) !== JSON.stringify(now[field]),
    );
    this.known = now;
    this.current = { ...this.current, ...Object.fromEntries(fields.map((field) => [field, now[field]])) };
    return fields;
  }

  private write(): void {
    const stored = parse(this.stored());
    if (isOfLaterLobby(stored)) return;
    const text = JSON.stringify({ ...stored, ...this.current, version: VERSION });
    try {
      this.storage().setItem(KEY, text);
      this.known = readSettings(text);
    } catch {
      // Storage is full or forbidden.
    }
  }

  private stored(): string | null {
    try {
      return this.storage().getItem(KEY);
    } catch {
      return null;
    }
  }
}
