// How uploaded avatars are laid out in the store. docs/uploads.md describes it, and a fixture pins it.
import { createHash } from 'node:crypto';
import {
  UPLOAD_ID,
  UPLOAD_MANIFEST_FILE,
  readProfile,
  type RigProfile,
  type UploadFiles,
  type UploadManifest,
} from '@kinroom/core';
import { readRecord, recordBytes, writeRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';

/** Written last and deleted first: an avatar exists while it has one. */
export interface AvatarRecord {
  /** The id of the file alone, which is the avatar's own unless it came with a profile. */
  fileId: string;
  /** Milliseconds since 1970, as are all stored times. */
  createdAt: number;
  /** Whether the slow compression of its textures is over. */
  isCompressed: boolean;
  /** How often the optimiser has refused that compression. */
  failures?: number;
}

/** What was uploaded. */
export interface Original {
  id: string;
  fileId: string;
  bytes: Uint8Array;
  profileText: string | undefined;
}

const RECORD = 'record.json';
const ORIGINAL = 'original';
const PROFILE = 'profile.json';
const USE = 'use.json';
const OWNER = 'owner-';
/** The optimiser's files. The original and the records have other names, and so are never served. */
const SERVED_FILE = /^[\w-][\w.-]{0,100}\.(glb|webp)$/;

export const idOf = (hash: { digest(encoding: 'hex'): string }): string => hash.digest('hex').slice(0, 32);
export const idOfText = (text: string): string => idOf(createHash('sha256').update(text));

const keyOf = (id: string, name: string): string => `avatars/${id}/${name}`;
const ownerKey = (id: string, identity: string): string => keyOf(id, `${OWNER}${idOfText(identity)}.json`);
const takedownKey = (fileId: string): string => `taken-down/${fileId}.json`;

/** Whoever changes an avatar holds the lock on its id. */
export class StoredAvatars {
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  /** Undefined unless it is whole, and not taken down. */
  async find(id: string): Promise<AvatarRecord | undefined> {
    const record = await this.record(id);
    return record && !(await this.isTakenDown(record.fileId)) ? record : undefined;
  }

  record(id: string): Promise<AvatarRecord | undefined> {
    return readRecord(this.store, keyOf(id, RECORD));
  }

  manifest(id: string): Promise<UploadManifest | undefined> {
    return readRecord(this.store, keyOf(id, UPLOAD_MANIFEST_FILE));
  }

  async original(id: string): Promise<{ bytes: Uint8Array; profile?: RigProfile } | undefined> {
    const [bytes, profile] = await Promise.all(
      [ORIGINAL, PROFILE].map((name) => this.store.get(keyOf(id, name))),
    );
    return bytes && { bytes, profile: profile && readProfile(profile.toString()) };
  }

  /** The manifest, or a file that it names. */
  async servedFile(id: string, name: string): Promise<Buffer | undefined> {
    const isServed = name === UPLOAD_MANIFEST_FILE || SERVED_FILE.test(name);
    return isServed ? this.store.get(keyOf(id, name)) : undefined;
  }

  /** Stores all of an avatar, or none of it. */
  async add(
    { id, fileId, bytes, profileText }: Original,
    made: UploadFiles,
    owner: string,
    now: number,
  ): Promise<void> {
    const { store } = this;
    try {
      await store.put(keyOf(id, ORIGINAL), bytes);
      if (profileText !== undefined) await store.put(keyOf(id, PROFILE), Buffer.from(profileText));
      await this.setFiles(id, made);
      await this.addOwner(id, owner, now);
      await this.setRecord(id, { fileId, createdAt: now, isCompressed: false });
    } catch (error) {
      // What a store that is down keeps, the next sweep removes.
      await this.remove(id).catch(() => {});
      throw error;
    }
  }

  /** The manifest comes last, so that it never names a missing file. */
  async setFiles(id: string, { manifest, files }: UploadFiles): Promise<void> {
    for (const [name, bytes] of files) {
      if (!SERVED_FILE.test(name)) throw new Error(`the optimiser gave a file named ${JSON.stringify(name)}`);
      await this.store.put(keyOf(id, name), bytes);
    }
    await writeRecord(this.store, keyOf(id, UPLOAD_MANIFEST_FILE), manifest);
  }

  setRecord(id: string, record: AvatarRecord): Promise<void> {
    return writeRecord(this.store, keyOf(id, RECORD), record);
  }

  async addOwner(id: string, identity: string, now: number): Promise<void> {
    await writeRecord(this.store, ownerKey(id, identity), { identity, uploadedAt: now });
    await this.markUsed(id, now);
  }

  async isOwner(id: string, identity: string): Promise<boolean> {
    return (await this.store.get(ownerKey(id, identity))) !== undefined;
  }

  async ownerCount(id: string): Promise<number> {
    return (await this.store.list(`avatars/${id}`)).filter(({ key }) => key.startsWith(keyOf(id, OWNER)))
      .length;
  }

  removeOwner(id: string, identity: string): Promise<void> {
    return this.store.delete(ownerKey(id, identity));
  }

  /** Needs no lock. */
  markUsed(id: string, now: number): Promise<void> {
    return writeRecord(this.store, keyOf(id, USE), { usedAt: now });
  }

  async usedAt(id: string): Promise<number> {
    return (await readRecord<{ usedAt: number }>(this.store, keyOf(id, USE)))?.usedAt ?? 0;
  }

  async remove(id: string): Promise<void> {
    await this.store.delete(keyOf(id, RECORD));
    for (const { key } of await this.store.list(`avatars/${id}`)) await this.store.delete(key);
  }

  /** The bytes that each id takes, with those that are not whole. */
  async sizes(): Promise<Map<string, number>> {
    const sizes = new Map<string, number>();
    for (const { key, bytes } of await this.store.list('avatars')) {
      const id = key.split('/')[1];
      if (UPLOAD_ID.test(id)) sizes.set(id, (sizes.get(id) ?? 0) + bytes);
    }
    return sizes;
  }

  async isTakenDown(fileId: string): Promise<boolean> {
    return (await this.store.get(takedownKey(fileId))) !== undefined;
  }

  /** Needs no lock. From now on no avatar of this file is found, whatever its profile. */
  async markTakenDown(fileId: string, details: { at: number; by?: string; reason?: string }): Promise<void> {
    await this.store.create(takedownKey(fileId), recordBytes(details));
  }
}
