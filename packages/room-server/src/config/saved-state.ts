// What a room needs of the place where its state outlasts it.
import { Refused } from '@kinroom/core';
import type { Limits } from './limits.ts';
import type { Monitor } from './monitor.ts';

/** One part of a room's saved state, such as its objects. Each part is written, and can be damaged, by itself. */
export interface SavedPart {
  /** The JSON value that the store held when the room opened. Undefined if there was none, or it is damaged. */
  readonly loaded: unknown;
  /** Why nothing can be saved: there is no store, or the record is damaged and is kept for repair. */
  readonly fault: string | undefined;
  /**
   * Resolves once a value from `current` is on disk, and rejects with `Refused` if it cannot be. Calls share writes:
   * `current` is called as a write starts, which may be after the room has closed. Undefined deletes the part.
   * A failure is logged, and the write is tried again as the room closes.
   */
  save(current: () => unknown): Promise<void>;
}

/** The parts that only moderators and the app's code cause. No quota applies, so strangers cannot crowd them out. */
export const MODERATION_PARTS = ['moderation', 'leavers'] as const;

/** The saved state of one room, from its opening to its closing. */
export interface SavedState {
  /** `name` is a fixed word of the caller's, never a user's. */
  part(name: string): SavedPart;
  /** Runs the room's last work, and then writes all that waits. The next room of this name loads only after that. */
  close(lastWork: () => unknown): Promise<void>;
}

export interface SavedStates {
  /** Rejects if the store cannot be reached. `opener` is the network whose share of the store a new room takes. */
  open(name: string, limits: Limits, monitor: Monitor, opener?: string): Promise<SavedState>;
  /** What the store holds of one part now, whether or not its room is open. */
  peek(name: string, part: string): Promise<unknown>;
  /** Resolves once no room of this name in this process is still closing. */
  untilClosed(name: string): Promise<void>;
}

const NO_STORE = 'the server has no store to save in: give it a data folder or an S3 bucket';

export const UNSAVED: SavedState = {
  part: () => ({ loaded: undefined, fault: NO_STORE, save: () => Promise.reject(new Refused(NO_STORE)) }),
  async close(lastWork) {
    await lastWork();
  },
};
