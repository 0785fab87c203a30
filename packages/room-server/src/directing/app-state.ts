import { jsonOf } from '@kinroom/core';
import type { SavedPart } from '../config/saved-state.ts';

/** An app's own part of a room's saved state. */
export class AppState {
  private readonly part: SavedPart;
  private readonly mostKilobytes: number;
  private json: string | undefined;

  constructor(part: SavedPart, mostKilobytes: number) {
    this.part = part;
    this.mostKilobytes = mostKilobytes;
    this.json = JSON.stringify(part.loaded);
  }

  load(): unknown {
    if (this.part.fault) throw new Error(this.part.fault);
    return this.json === undefined ? undefined : JSON.parse(this.json);
  }

  /** Throws at a state that can never be saved, which would otherwise take the place of one that is waiting. */
  save(state: unknown): Promise<void> {
    if (this.part.fault) throw new Error(this.part.fault);
    const json = state === undefined ? undefined : jsonOf(state, 'the state');
    if (Buffer.byteLength(json ?? '') > 1000 * this.mostKilobytes)
      throw new RangeError(`the state is too large to save: the limit is ${this.mostKilobytes} kB`);
    this.json = json;
    return this.part.save(() => this.load());
  }
}
