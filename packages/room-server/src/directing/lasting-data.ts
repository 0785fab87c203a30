import { Refused, frozenValueOf, jsonOf } from '@kinroom/core';
import type { RoomLog } from '../config/monitor.ts';
import type { SavedPart } from '../config/saved-state.ts';
import type { DataTable } from './data-table.ts';

interface SavedEntry {
  key: string;
  value: unknown;
  locked: boolean;
}

const isEntry = (entry: Partial<SavedEntry> | null): boolean =>
  typeof entry?.key === 'string' && entry.value !== undefined;

/** The lasting keys of the room's data, in its saved state. */
export class LastingData {
  private readonly table: DataTable;
  private readonly part: SavedPart;
  private fault: string | undefined;

  /** Fills the table with what was saved. */
  constructor(table: DataTable, part: SavedPart, log: RoomLog) {
    this.table = table;
    this.part = part;
    this.fault = part.fault;
    const { loaded = [] } = part;
    try {
      if (!Array.isArray(loaded) || !loaded.every(isEntry)) throw new Error('it is not a list of entries');
      for (const { key, value, locked } of loaded as SavedEntry[]) {
        const json = jsonOf(value, 'a value');
        table.put(key, { json, value: frozenValueOf(json), locked: Boolean(locked), lasting: true });
      }
    } catch (error) {
      this.fault = `the room's saved data is damaged: ${(error as Error).message}`;
      log('error', 'saved state could not be read', { cause: this.fault });
    }
  }

  /** Throws `Refused` if nothing can last. */
  check(): void {
    if (this.fault) throw new Refused(this.fault);
  }

  save(): Promise<void> {
    return this.part.save(() => {
      const lasting = [...this.table.entries].filter(([, entry]) => entry.lasting);
      const entries = lasting.map(([key, { value, locked }]): SavedEntry => ({ key, value, locked }));
      return entries.length > 0 ? entries : undefined;
    });
  }
}
