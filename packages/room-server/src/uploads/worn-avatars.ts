import { matchMaker, type Presence } from '@colyseus/core';
import { withTimeout } from '@kinroom/core';
import { refusal } from '../colyseus/refusals.ts';
import type { UploadWearers } from '../config/room-uploads.ts';
import type { UploadsContext } from './context.ts';

const REMOVALS_TOPIC = 'kinroom:avatar-removed';
const LOOKUP_MS = 4000;
/** How often a worn avatar's use is written down, for the other processes and for after a restart. */
const MARK_MS = 600_000;

/** The uploads that are worn in this process's rooms. It takes off those that any process removes. */
export class WornAvatars {
  private readonly context: UploadsContext;
  private readonly rooms = new Set<UploadWearers>();
  /** By id, for those that were asked about lately. */
  private readonly uses = new Map<string, { fileId: string; markedAt: number }>();
  private presence: Presence | undefined;

  constructor(context: UploadsContext) {
    this.context = context;
  }

  get ids(): Set<string> {
    return new Set([...this.rooms].flatMap((room) => [...room.wornUploads()]));
  }

  watch(room: UploadWearers): () => void {
    // Colyseus has no presence until its server is made, which may be after this.
    if (!this.presence)
      void this.attempt(() =>
        (this.presence = matchMaker.presence).subscribe(REMOVALS_TOPIC, this.handleRemoval),
      );
    this.rooms.add(room);
    return () => void this.rooms.delete(room);
  }

  async has(id: string): Promise<boolean> {
    try {
      return await withTimeout(this.use(id), LOOKUP_MS);
    } catch {
      throw refusal('unavailable', 'the server cannot reach its store of avatars');
    }
  }

  /** While the store is down, people keep what they wear. */
  async verify(id: string): Promise<void> {
    if (!(await this.has(id).catch(() => true))) for (const room of this.rooms) room.takeOff(id);
  }

  /** Call every minute. It also makes up for a notice that was lost while Redis was down. */
  async verifyAll(): Promise<void> {
    const { ids } = this;
    for (const id of this.uses.keys()) if (!ids.has(id)) this.uses.delete(id);
    for (const id of ids) await this.verify(id);
  }

  /** Tells every process that avatars of this file may have gone. Resolves once they are taken off here. */
  async announceRemoval(fileId: string): Promise<void> {
    void this.attempt(() => (matchMaker.presence as Presence | undefined)?.publish(REMOVALS_TOPIC, fileId));
    await this.verifyFile(fileId);
  }

  close(): void {
    void this.attempt(() => this.presence?.unsubscribe(REMOVALS_TOPIC, this.handleRemoval));
  }

  /** `verifyAll` makes up for a call to Redis that fails. */
  private async attempt(call: () => unknown): Promise<void> {
    try {
      await call();
    } catch (error) {
      this.context.monitor.log('warn', 'notices of removed avatars cannot be passed on', { error });
    }
  }

  private readonly handleRemoval = (fileId: string): void => void this.verifyFile(fileId);

  private async verifyFile(fileId: string): Promise<void> {
    const ids = [...this.ids].filter((id) => (this.uses.get(id)?.fileId ?? fileId) === fileId);
    await Promise.all(ids.map((id) => this.verify(id)));
  }

  private async use(id: string): Promise<boolean> {
    const { avatars, clock } = this.context;
    const record = await avatars.find(id);
    const now = clock.date();
    if (record && now - (this.uses.get(id)?.markedAt ?? -Infinity) >= MARK_MS) {
      this.uses.set(id, { fileId: record.fileId, markedAt: now });
      // A full disk must not stop anyone wearing what is on it.
      await avatars.markUsed(id, now).catch(() => this.uses.delete(id));
    }
    return record !== undefined;
  }
}
