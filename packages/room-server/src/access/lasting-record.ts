import { Refused, withTimeout } from '@kinroom/core';
import type { RoomLog } from '../config/monitor.ts';
import { UNSAVED, type MODERATION_PARTS, type SavedPart, type SavedState } from '../config/saved-state.ts';
import { inPresence } from './bans.ts';

const VERSION = 1;
/** A moderator is told of a store that hangs. The write itself goes on. */
const STORE_TIMEOUT_MS = 5000;

type PartName = (typeof MODERATION_PARTS)[number];
type Stamped = Record<string, unknown> & { savedAt?: number };

/** Throws, naming what is wrong, for a value that `LastingRecord` did not save. */
export function checkVersion(value: unknown): Record<string, unknown> {
  const version = (value as Stamped | null)?.version;
  if (version === VERSION) return value as Stamped;
  throw new Error(`it has version ${JSON.stringify(version)}, and this kinroom reads version ${VERSION}`);
}

/**
 * One part of what a room keeps for its moderators. It is in the store. With no store, or while writes fail, it is in
 * Colyseus's presence, so that it at least outlasts the room.
 */
export class LastingRecord {
  /** Whether what was loaded has yet to reach the store. */
  isBehind = false;
  private readonly key: string;
  private readonly name: PartName;
  private readonly part: SavedPart | undefined;
  /** Why nothing is written: the record is damaged, and is kept for repair. */
  private damage: string | undefined;

  constructor(room: string, saved: SavedState, name: PartName) {
    this.key = `kinroom:moderation:${room}`;
    this.name = name;
    this.part = saved === UNSAVED ? undefined : saved.part(name);
    this.damage = this.part?.fault;
  }

  get fault(): string | undefined {
    return this.damage;
  }

  /** Gives `read` the newest value, if there is one. If `read` throws, it must have changed nothing. */
  async load(read: (value: Record<string, unknown>) => void, log: RoomLog): Promise<void> {
    const text = await inPresence((presence) => presence.hget(this.key, this.name));
    const stored = this.part?.loaded as Stamped | undefined;
    try {
      const copy = text ? (JSON.parse(text) as Stamped) : undefined;
      const value = copy && copy.savedAt! > (stored?.savedAt ?? 0) ? copy : stored;
      this.isBehind = this.part !== undefined && copy !== undefined;
      if (value !== undefined) read(checkVersion(value));
    } catch (error) {
      this.damage = `the room's ${this.name} record is damaged: ${(error as Error).message}`;
      log('error', 'saved state could not be read', { cause: this.damage });
    }
  }

  /** Resolves once a value from `current` is on disk, or with no store, in the presence. Rejects with `Refused`. */
  async save(current: () => object): Promise<void> {
    if (this.damage) throw new Refused(this.damage);
    const stamped = (): Stamped => ({ version: VERSION, savedAt: Date.now(), ...current() });
    const copy = async (): Promise<void> => {
      await inPresence((presence) => presence.hset(this.key, this.name, JSON.stringify(stamped())));
    };
    if (!this.part) return copy();
    try {
      await withTimeout(this.part.save(stamped), STORE_TIMEOUT_MS);
    } catch (error) {
      this.isBehind = true;
      await copy().catch(() => {});
      throw error instanceof Refused ? error : new Refused('the store does not answer');
    }
    if (!this.isBehind) return;
    this.isBehind = false;
    // A copy that stays is older than the store's, and is passed over.
    inPresence((presence) => presence.hdel(this.key, this.name)).catch(() => {});
  }
}
