import { setTimeout as sleep } from 'node:timers/promises';
import { Refused } from '@kinroom/core';
import type { SavedPart } from '../config/saved-state.ts';

/** The pause after a write, in which further saves gather. */
const REST_MS = 200;

/** Writes one part of a room's saved state: one write at a time, each for all the saves that came before it. */
export class PartWriter implements SavedPart {
  readonly loaded: unknown;
  readonly fault: string | undefined;
  private readonly write: (value: unknown) => Promise<void>;
  private readonly hurry = new AbortController();
  private current: () => unknown = () => undefined;
  /** The write that has not started yet. */
  private next: Promise<void> | undefined;
  /** Resolves when the last write, and the pause after it, are over. */
  private idle: Promise<unknown> = Promise.resolve();
  private hasFailed = false;

  constructor(found: Partial<Pick<SavedPart, 'loaded' | 'fault'>>, write: (value: unknown) => Promise<void>) {
    this.loaded = found.loaded;
    this.fault = found.fault;
    this.write = write;
  }

  save(current: () => unknown): Promise<void> {
    if (this.fault) return Promise.reject(new Refused(this.fault));
    this.current = current;
    if (this.next) return this.next;
    const next = (this.next = this.idle.then(() => {
      this.next = undefined;
      return this.write(this.current());
    }));
    this.idle = next
      .then(
        () => (this.hasFailed = false),
        () => (this.hasFailed = true),
      )
      .then(() => sleep(REST_MS, undefined, { signal: this.hurry.signal }).catch(() => {}));
    return next;
  }

  /** Writes what waits without pausing, and tries a failed write once more. Never rejects. */
  async flush(): Promise<void> {
    this.hurry.abort();
    await this.idle;
    if (this.hasFailed) void this.save(this.current);
    await this.idle;
  }
}
