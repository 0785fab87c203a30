// A snapshot is a stream's whole state. A stream starts with one, and a listener can enter by one at any frame.
import { JOINT_COUNT, MIRRORED } from '../humanoid/bones.ts';
import { Shape } from '../humanoid/shape.ts';
import { CHANNEL_COUNT, GROUP_COUNT, GROUP_STARTS, groupEnd } from './channels.ts';
import { classTails, readInteger, writeInteger } from './integers.ts';
import { RangeWriter, type RangeReader } from './range-coder.ts';
import { MAX_ACTIVITY, MAX_CHANGE, type StreamState } from './stream-state.ts';

/** No frame or snapshot of a valid pose is longer. */
export const MAX_FRAME_BYTES = 3072;

/** Metres, along any axis, that a joint may be from its parent. */
export const MAX_OFFSET = 10;
const SHAPE_STEPS_PER_METRE = 10_000;

const WIDE = classTails(Array.from({ length: 27 }, () => 768));
const NARROW = classTails([
  7000, 3600, 2200, 2400, 1400, 1400, 700, 700, 300, 300, 100, 100, 50, 50, 20, 20, 10, 10, 10,
]);

const writer = new RangeWriter(MAX_FRAME_BYTES);

/** What a right-side offset would be if it mirrored the left; 0 for other joints. */
function mirrorGuess(offsets: Int32Array, index: number): number {
  const axis = index % 3;
  const twin = 3 * MIRRORED[(index - axis) / 3] + axis;
  return twin >= index ? 0 : axis === 0 ? -offsets[twin] : offsets[twin];
}

function shapeSteps(shape: Shape): Int32Array {
  return Int32Array.from(shape.data, (metres) => Math.round(metres * SHAPE_STEPS_PER_METRE));
}

function shapeFromSteps(offsets: Int32Array): Shape {
  return new Shape(Float64Array.from(offsets, (steps) => steps / SHAPE_STEPS_PER_METRE));
}

/** The shape as a listener will have it. */
export function roundedShape(shape: Shape): Shape {
  return shapeFromSteps(shapeSteps(shape));
}

export function writeSnapshot(state: StreamState): Uint8Array {
  writer.start();
  writer.bits(state.faceSet, 2);
  writer.bits(state.moving, GROUP_COUNT);
  writer.bits(state.cuts, 8);
  writer.bits(state.platform, 16);
  const offsets = shapeSteps(state.shape);
  offsets.forEach((steps, index) => writeInteger(writer, WIDE, steps - mirrorGuess(offsets, index)));
  for (let group = 0; group < GROUP_COUNT; group++) {
    const start = GROUP_STARTS[group];
    const end = groupEnd(group, state.faceSet);
    for (let row = 0; row < 4; row++) {
      const numbers = state.numbers.subarray(row * CHANNEL_COUNT + start, row * CHANNEL_COUNT + end);
      const used = numbers.some((value) => value !== 0);
      writer.bits(Number(used), 1);
      if (used) for (const value of numbers) writeInteger(writer, row % 3 === 0 ? WIDE : NARROW, value);
    }
  }
  return writer.finish().slice();
}

/** False if the bytes hold a number out of range; `state` is then spoilt. */
export function readSnapshot(reader: RangeReader, state: StreamState): boolean {
  state.faceSet = reader.bits(2);
  state.moving = reader.bits(GROUP_COUNT);
  state.cuts = reader.bits(8);
  state.platform = reader.bits(16);
  const offsets = new Int32Array(JOINT_COUNT * 3);
  for (let index = 0; index < offsets.length; index++) {
    const steps = readInteger(reader, WIDE) + mirrorGuess(offsets, index);
    if (Math.abs(steps) > MAX_OFFSET * SHAPE_STEPS_PER_METRE) return false;
    offsets[index] = steps;
  }
  // Keeping an equal shape's identity saves everything downstream from fitting itself again.
  const shape = shapeFromSteps(offsets);
  if (shape.data.some((metres, index) => metres !== state.shape.data[index])) state.shape = shape;

  state.numbers.fill(0);
  for (let group = 0; group < GROUP_COUNT; group++) {
    for (let row = 0; row < 4; row++) {
      if (reader.bits(1) === 0) continue;
      for (let channel = GROUP_STARTS[group]; channel < groupEnd(group, state.faceSet); channel++) {
        const value = readInteger(reader, row % 3 === 0 ? WIDE : NARROW);
        const limit = row === 0 ? state.book.limits[channel] : row === 3 ? MAX_ACTIVITY : MAX_CHANGE;
        if (Math.abs(value) > limit || (row === 3 && value < 0)) return false;
        state.numbers[row * CHANNEL_COUNT + channel] = value;
      }
    }
  }
  return true;
}
