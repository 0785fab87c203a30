import { GROUP_COUNT, GROUP_STARTS, groupEnd } from './channels.ts';
import type { Codebook } from './codebook.ts';
import { UNUSUAL } from './frame.ts';
import { readInteger } from './integers.ts';
import { RangeReader } from './range-coder.ts';
import { readSnapshot } from './snapshot.ts';
import { StreamState } from './stream-state.ts';

const reader = new RangeReader();
const undoStates = new WeakMap<Codebook, StreamState>();

export class StreamDecoder {
  readonly state: StreamState;
  /** Whether a snapshot has been read, so that `state` holds a pose. */
  started = false;
  private readonly undo: StreamState;

  constructor(book: Codebook) {
    this.state = new StreamState(book);
    this.undo = undoStates.get(book) ?? new StreamState(book);
    undoStates.set(book, this.undo);
  }

  /** Takes the next frame. If the bytes are no valid frame, it returns false and nothing changes. */
  decode(isKey: boolean, bytes: Uint8Array, from = 0, end = bytes.length): boolean {
    const { state } = this;
    if (isKey ? from === end : !this.started) return false;
    if (from === end) {
      state.setMoving(0);
      return true;
    }
    this.undo.copy(state);
    reader.start(bytes, from, end);
    const valid = (isKey ? readSnapshot(reader, state) : this.readFrame()) && !reader.hasSurplus;
    if (valid) this.started = true;
    else state.copy(this.undo);
    return valid;
  }

  private readFrame(): boolean {
    const { state } = this;
    const unusual = reader.symbol(UNUSUAL) === 1;
    if (unusual) state.setMoving(reader.bits(GROUP_COUNT));
    const cut = unusual && reader.bits(1) === 1;
    const cuts = cut ? reader.bits(8) : 0;
    for (let group = 0; group < GROUP_COUNT; group++) {
      if (((state.moving >> group) & 1) === 0) continue;
      const end = groupEnd(group, state.faceSet);
      for (let channel = GROUP_STARTS[group]; channel < end; channel++) {
        const residual = readInteger(reader, state.table(channel));
        const value = state.predict(channel) + residual;
        if (Math.abs(value) > state.book.limits[channel]) return false;
        state.advance(channel, value, residual);
      }
    }
    if (cut) state.cut(cuts);
    return true;
  }
}
