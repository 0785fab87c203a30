import type { ByteWriter } from '@kinroom/core';

/** Most entries fit in one or two steps, so the CPU seldom guesses the loop's end wrong. */
const STEP = 16;

/** The room's hottest loop: copies many short spans of one tick's entries into bundles, four words at a time. */
export class SpanCopier {
  private from: DataView = new DataView(new ArrayBuffer(0));
  private to: DataView = this.from;

  /** Appends, for the first `count` of `picked`, the bytes from `bounds[at]` to `bounds[at + 1]`. Spans must not repeat. */
  copy(source: ByteWriter, bounds: Int32Array, picked: Int32Array, count: number, out: ByteWriter): void {
    // A span's last step may reach past its end, on both sides.
    const from = (this.from = viewOf(source, source.length + STEP, this.from));
    const to = (this.to = viewOf(out, out.length + source.length + STEP, this.to));
    let { length } = out;
    for (let i = 0; i < count; i++) {
      const start = bounds[picked[i]];
      const size = bounds[picked[i] + 1] - start;
      for (let at = start, toAt = length; at < start + size; at += STEP, toAt += STEP) {
        to.setInt32(toAt, from.getInt32(at, true), true);
        to.setInt32(toAt + 4, from.getInt32(at + 4, true), true);
        to.setInt32(toAt + 8, from.getInt32(at + 8, true), true);
        to.setInt32(toAt + 12, from.getInt32(at + 12, true), true);
      }
      length += size;
    }
    out.length = length;
  }
}

function viewOf(writer: ByteWriter, capacity: number, last: DataView): DataView {
  if (writer.buffer.length < capacity) {
    const larger = new Uint8Array(2 * capacity);
    larger.set(writer.buffer);
    writer.buffer = larger;
  }
  return last.buffer === writer.buffer.buffer ? last : new DataView(writer.buffer.buffer);
}
