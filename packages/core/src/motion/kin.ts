// A .kin file: the magic, the version, a JSON header's length and text, then a record for each tick.
import { Codebook, StreamError, type StreamTables } from '../codec/codebook.ts';
import { StreamDecoder } from '../codec/decoder.ts';
import { StreamEncoder } from '../codec/encoder.ts';
import type { Frame } from '../codec/frame.ts';
import { readScaling, writeScaling } from '../codec/scaling.ts';
import { CODEBOOKS, type StreamTier } from '../codec/tiers.ts';
import { Pose } from '../humanoid/pose.ts';
import { ByteReader, ByteWriter } from '../codec/bytes.ts';
import { Motion, type MotionFile } from './motion.ts';
import { MotionFileError, checkFileSize } from './text.ts';

/** @internal */
export const MAX_KIN_FRAMES = 1_000_000;
const MAX_HEADER_BYTES = 1_000_000;
/** Version 2 adds scalings. A file with none is written as version 1, which every release reads. */
const KIN_VERSION = { plain: 1, scaled: 2 } as const;

/** "KIN", then a byte that no text starts with. */
const MAGIC = Uint8Array.of(0x4b, 0x49, 0x4e, 0x89);

/**
 * A record's first number: no frame this tick, a keyframe (its length follows), or a frame's length + 2. A keyframe
 * of length 0 stands for a scaling, which follows it and is for the next record.
 */
const Record = { gap: 0, keyframe: 1, frame: 2 } as const;

interface Header {
  name: string;
  tables: StreamTables;
}

export class KinWriter {
  private readonly out = new ByteWriter();
  private version: number = KIN_VERSION.plain;

  constructor(name: string, book: Codebook) {
    // Escaped to ASCII, so that reading needs no text decoder.
    const json = JSON.stringify({ name, tables: book.tables } satisfies Header).replace(
      /[^ -~]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    this.out.bytes(MAGIC).whole(KIN_VERSION.plain).whole(json.length);
    for (let i = 0; i < json.length; i++) this.out.byte(json.charCodeAt(i));
  }

  frame({ isKeyframe, bytes, scaling }: Frame): void {
    if (scaling) {
      writeScaling(this.out.whole(Record.keyframe).whole(0), scaling);
      this.version = KIN_VERSION.scaled;
    }
    if (isKeyframe) this.out.whole(Record.keyframe).whole(bytes.length);
    else this.out.whole(Record.frame + bytes.length);
    this.out.bytes(bytes);
  }

  /** Records a tick for which no frame came. A reader repeats the last pose. */
  gap(): void {
    this.out.whole(Record.gap);
  }

  bytes(): Uint8Array {
    this.out.buffer[MAGIC.length] = this.version;
    return this.out.view();
  }

  /**
   * In place of `bytes`, for a file that is written as it grows: what to add to it since the last call, and what its
   * first bytes must now be.
   * @internal
   */
  take(): { start: Uint8Array; added: Uint8Array } {
    const added = this.out.view().slice();
    this.out.clear();
    return { start: Uint8Array.of(...MAGIC, this.version), added };
  }
}

/**
 * Encodes a motion as a .kin file, at a tier's rate and precision. Only `near` keeps fingers, gaze and face.
 * @example
 * ```ts
 * import { writeFile } from 'node:fs/promises';
 * import { readBvh, writeKin } from 'kinroom/core';
 *
 * await writeFile('wave.kin', writeKin(readBvh(text)));
 * ```
 */
export function writeKin(motion: Motion, tier: StreamTier = 'near'): Uint8Array {
  if (!Object.hasOwn(CODEBOOKS, tier))
    throw new RangeError(`the tier must be near, mid or far, not ${JSON.stringify(tier)}`);
  const book = CODEBOOKS[tier];
  const writer = new KinWriter(motion.name, book);
  const encoder = new StreamEncoder(book);
  const pose = new Pose();
  const { rate } = book.tables;
  for (let tick = 0; tick < motion.tickCount(rate); tick++) {
    writer.frame(encoder.encode(motion.sample(tick / rate, pose)));
  }
  return writer.bytes();
}

/**
 * Decodes a .kin file. One that is cut short gives its whole frames and a warning. Throws `MotionFileError`
 * for one that is damaged, or of another version.
 * @example
 * ```ts
 * import { readKin } from 'kinroom/core';
 *
 * const { motion, warning } = readKin(bytes);
 * if (warning) console.warn(warning);
 * await room.emote(motion);
 * ```
 */
export function readKin(bytes: Uint8Array): MotionFile {
  checkFileSize(bytes.length);
  checkFrameCount(new ByteReader(bytes));
  const reader = new ByteReader(bytes);
  const { name, book } = readHeader(reader);
  const decoder = new StreamDecoder(book);
  const motion = new Motion();
  motion.name = name;
  const pose = new Pose();
  while (!reader.done) {
    const frame = readRecord(reader);
    if (frame === 'cut short') {
      if (motion.length === 0) break;
      return { motion, warning: `the file is cut short after ${motion.length} whole frames` };
    }
    const isValid =
      frame === 'gap'
        ? decoder.started
        : decoder.decode(frame.isKeyframe, frame.bytes, 0, frame.bytes.length, frame.scaling);
    if (!isValid) {
      throw new MotionFileError(`frame ${motion.length + 1} is damaged`);
    }
    motion.push(motion.length / book.tables.rate, decoder.state.toPose(pose));
  }
  if (motion.length === 0) throw new MotionFileError('the file ends before its first frame');
  return { motion };
}

/** A frame may be one byte in the file, and is over two thousand in memory. */
function checkFrameCount(reader: ByteReader): void {
  readHeader(reader);
  for (let frames = 0; !reader.done && readRecord(reader) !== 'cut short';) {
    if (++frames > MAX_KIN_FRAMES)
      throw new MotionFileError('the file is too large: it has over a million frames');
  }
}

function readHeader(reader: ByteReader): { name: string; book: Codebook } {
  if (!MAGIC.every((byte, i) => reader.buffer[i] === byte))
    throw new MotionFileError('this is not a .kin file');
  reader.skip(MAGIC.length);
  try {
    const version = reader.whole();
    if (version !== KIN_VERSION.plain && version !== KIN_VERSION.scaled) {
      throw new MotionFileError(
        `this is .kin version ${version}, and this kinroom reads versions ${KIN_VERSION.plain} and ${KIN_VERSION.scaled}`,
      );
    }
    const length = reader.whole();
    if (length > MAX_HEADER_BYTES) throw new MotionFileError('the header is damaged: it is over 1 MB');
    const json = Array.from(reader.bytes(length), (code) => String.fromCharCode(code)).join('');
    const header = JSON.parse(json) as Partial<Header> | null;
    return { name: String(header?.name ?? ''), book: new Codebook(header?.tables as StreamTables) };
  } catch (error) {
    if (error instanceof StreamError) throw new MotionFileError(`the header is damaged: ${error.message}`);
    throw error instanceof SyntaxError ? new MotionFileError('the header is damaged: it is not JSON') : error;
  }
}

function readRecord(reader: ByteReader, scaling?: Frame['scaling']): Frame | 'gap' | 'cut short' {
  try {
    const kind = reader.whole();
    if (kind === Record.gap) return 'gap';
    const isKeyframe = kind === Record.keyframe;
    const length = isKeyframe ? reader.whole() : kind - Record.frame;
    const mayScale = !scaling && reader.buffer[MAGIC.length] === KIN_VERSION.scaled;
    if (isKeyframe && length === 0 && mayScale) return readRecord(reader, readScaling(reader));
    return { isKeyframe, bytes: reader.bytes(length), scaling };
  } catch {
    return 'cut short';
  }
}
