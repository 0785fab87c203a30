import { GROUP_STARTS, groupEnd } from './channels.ts';
import type { Codebook } from './codebook.ts';
import { FLAG_BITS, UNUSUAL } from './frame.ts';
import { readInteger } from './integers.ts';
import { RangeReader } from './range-coder.ts';
import { readKeyframe } from './keyframe.ts';
import type { Scaling } from './scaling.ts';
import { StreamState } from './stream-state.ts';

const reader = new RangeReader();
const undoStates = new WeakMap<Codebook, StreamState>();

export class StreamDecoder {
  readonly state: StreamState;
  /** Whether a keyframe has been read, so that `state` holds a pose. */
  started = false;
  private readonly undo: StreamState;

  constructor(book: Codebook) {
    this.state = new StreamState(book);
    this.undo = undoStates.get(book) ?? new StreamState(book);
    undoStates.set(book, this.undo);
  }

  /** Takes the next frame. If the bytes are no valid frame, it returns false and nothing changes. */
  decode(isKeyframe: boolean, bytes: Uint8Array, from = 0, end = bytes.length, scaling?: Scaling): boolean {
    const { state } = this;
    if (isKeyframe ? from === end : !this.started) return false;
    if (from === end) {
      state.halt(state.moving);
      state.setScaling(scaling);
      return true;
    }
    this.undo.copy(state);
    const valid = isKeyframe ? readKeyframe(state, bytes, from, end) : readFrame(state, bytes, from, end);
    state.setScaling(scaling);
    if (valid) this.started = true;
    else state.copy(this.undo);
    return valid;
  }
}

function readFrame(state: StreamState, bytes: Uint8Array, from: number, end: number): boolean {
  const { contexts, limits, groupCount } = state.book;
  reader.start(bytes, from, end);
  const unusual = reader.symbol(UNUSUAL) === 1;
  if (unusual) state.setMoving(reader.bits(groupCount));
  const hasNews = unusual && reader.bits(1) === 1;
  const teleports = hasNews && reader.bits(1) === 1 ? reader.bits(8) : -1;
  if (hasNews) state.flags = reader.bits(FLAG_BITS);
  for (let group = 0; group < groupCount; group++) {
    if (((state.moving >> group) & 1) === 0) continue;
    const last = groupEnd(group, state.faceSet);
    state.startGroup();
    for (let channel = GROUP_STARTS[group]; channel < last; channel++) {
      const residual = readInteger(reader, contexts[state.context(channel)]);
      const value = state.predict(channel) + residual;
      if (Math.abs(value) > limits[channel]) return false;
      state.advance(channel, value, residual);
    }
  }
  if (teleports >= 0) state.teleport(teleports);
  return !reader.hasSurplus;
}
