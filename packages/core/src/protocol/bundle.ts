// A bundle is all that one listener gets in one tick: the tick's time, then entries. An entry is a member's id, the
// frame's age, one number for its length, tier and keyframe flag, and the frame. A scaled member's entry comes
// straight after one that holds its scaling.
import type { Frame } from '../codec/frame.ts';
import { ByteReader, ByteWriter } from '../codec/bytes.ts';
import { createScaling, readScaling, writeScaling, type Scaling } from '../codec/scaling.ts';

/** A scaling's entry has the id 0, which is nobody's, and this in place of a tier and a keyframe flag. */
export const SCALING_KIND = 7;

const scalingBytes = new ByteWriter();
const scaling = createScaling();

/** The tier of an entry that has no member's id and holds objects' motion records. */
export const OBJECT_ENTRY_TIER = 1;

export function writeBundleEntry(out: ByteWriter, id: number, age: number, tier: number, frame: Frame): void {
  if (frame.scaling) {
    const { buffer, length } = writeScaling(scalingBytes.clear(), frame.scaling);
    out
      .whole(0)
      .signed(0)
      .whole(8 * length + SCALING_KIND)
      .bytes(buffer, 0, length);
  }
  out.whole(id).signed(age);
  out.whole(8 * frame.bytes.length + 2 * tier + Number(frame.isKeyframe)).bytes(frame.bytes);
}

/** Steps through a bundle's entries, allocating nothing for each. */
export class BundleReader {
  readonly bytes: Uint8Array;
  readonly tickTime: number;
  id = 0;
  /** When the pose was true: milliseconds on the room's clock. */
  time = 0;
  tier = 0;
  isKeyframe = false;
  /** Where the frame starts and ends in `bytes`. */
  from = 0;
  end = 0;
  /** The frame's, if the member is scaled. It is reused. */
  scaling: Scaling | undefined;
  private readonly reader: ByteReader;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.reader = new ByteReader(bytes);
    this.tickTime = this.reader.whole();
  }

  next(): boolean {
    return this.read(undefined);
  }

  private read(before: Scaling | undefined): boolean {
    const { reader } = this;
    if (reader.done) return false;
    this.id = reader.whole();
    this.time = this.tickTime - reader.signed();
    const header = reader.whole();
    if (this.id === 0 && (header & 7) === SCALING_KIND) return this.read(readScaling(reader, scaling));
    this.scaling = before;
    this.isKeyframe = (header & 1) === 1;
    this.tier = (header >> 1) & 3;
    this.from = reader.skip(header >>> 3);
    this.end = reader.at;
    return true;
  }
}
