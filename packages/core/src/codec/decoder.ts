import { GROUP_STARTS, groupEnd } from './channels.ts';
import { NO_CHANNEL, type Codebook } from './codebook.ts';
import { FLAG_BITS, UNUSUAL } from './frame.ts';
import { readInClass } from './integers.ts';
import { LEVEL_COUNT, NEXT_LEVELS } from './levels.ts';
import { RangeReader } from './range-coder.ts';
import { readKeyframe } from './keyframe.ts';
import type { Scaling } from './scaling.ts';
import { MAX_CHANGE, StreamState } from './stream-state.ts';

const reader = new RangeReader();
const surprises = new Int32Array(NO_CHANNEL + 1);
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
  const { groupCount } = state.book;
  reader.start(bytes, from, end);
  const unusual = reader.symbol(UNUSUAL) === 1;
  if (unusual) state.setMoving(reader.bits(groupCount));
  const hasNews = unusual && reader.bits(1) === 1;
  const teleports = hasNews && reader.bits(1) === 1 ? reader.bits(8) : -1;
  if (hasNews) state.flags = reader.bits(FLAG_BITS);
  for (let group = 0; group < groupCount; group++)
    if (((state.moving >> group) & 1) === 1 && !readGroup(state, group)) return false;
  if (teleports >= 0) state.teleport(teleports);
  return !reader.hasSurplus;
}

/**
 * The steps of `StreamState`'s `context`, `predict` and `advance`, which it must match bit for bit. A room spends more
 * here than on anything but its sockets, and as one loop they take a third less time.
 */
function readGroup(
  { book, faceSet, values, changes, earlierChanges, levels }: StreamState,
  group: number,
): boolean {
  const { contexts, limits, momentum, earlierMomentum, partnerWeights } = book;
  const partners = book.partners[faceSet];
  const nextLevels = NEXT_LEVELS;
  const topLevel = LEVEL_COUNT - 1;
  const maxChange = MAX_CHANGE;
  let trend = 0;
  for (let channel = GROUP_STARTS[group], end = groupEnd(group, faceSet); channel < end; channel++) {
    const level = levels[channel];
    const context = level === 0 ? 0 : Math.max(1, Math.min(topLevel, level + ((trend + 32) >> 6)));
    const size = reader.symbol(contexts[context]);
    const carried =
      Math.imul(momentum[channel], changes[channel]) +
      Math.imul(earlierMomentum[channel], earlierChanges[channel]);
    const push =
      16 * carried +
      Math.imul(partnerWeights[2 * channel], surprises[partners[2 * channel]]) +
      Math.imul(partnerWeights[2 * channel + 1], surprises[partners[2 * channel + 1]]);
    const change = ((push + 255 + (push >>> 31)) >> 9) + readInClass(reader, size);
    const value = values[channel] + change;
    if (Math.abs(value) > limits[channel]) return false;
    values[channel] = value;
    if (Math.abs(change) > maxChange) {
      surprises[channel] = 0;
      continue;
    }
    surprises[channel] = 32 * change - carried;
    if (earlierMomentum[channel] !== 0) earlierChanges[channel] = changes[channel];
    changes[channel] = change;
    const next = (levels[channel] = nextLevels[(level << 6) + size]);
    if (level > 0) trend += 16 * (next - level) - (trend >> 3);
  }
  return true;
}
