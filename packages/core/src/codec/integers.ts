// Signed integers as a size class, coded with a table, then raw bits for the sign and the place in the class.
// Classes 0 to 3 are those magnitudes; each later pair halves an octave: 4–5, 6–7, 8–11, 12–15, and so on.
import { FREQUENCY_BITS, tailsOf, type RangeReader, type RangeWriter, type Tails } from './range-coder.ts';

/** Enough for magnitudes below 2³⁰. */
export const CLASS_COUNT = 60;

export function sizeClass(magnitude: number): number {
  if (magnitude < 4) return magnitude;
  const spareBits = 30 - Math.clz32(magnitude);
  return 2 * spareBits + (magnitude >> spareBits);
}

export function classStart(size: number): number {
  return size < 4 ? size : (2 + (size & 1)) << ((size >> 1) - 1);
}

export function writeInteger(writer: RangeWriter, tails: Tails, value: number): void {
  const magnitude = Math.abs(value);
  const size = sizeClass(magnitude);
  writer.symbol(tails, size);
  if (size >= 4) writer.bits(((magnitude - classStart(size)) << 1) | (value >>> 31), size >> 1);
  else if (size > 0) writer.bit(value >>> 31);
}

export function readInteger(reader: RangeReader, tails: Tails): number {
  return readInClass(reader, reader.symbol(tails));
}

/** Reads what follows an integer's size class. */
export function readInClass(reader: RangeReader, size: number): number {
  if (size === 0) return 0;
  if (size < 4) return size - 2 * size * reader.bit();
  const raw = reader.bits(size >> 1);
  const magnitude = classStart(size) + (raw >> 1);
  return raw & 1 ? -magnitude : magnitude;
}

/** A table by class, in proportion to `weights`. Every class, also past their end, gets a frequency of at least 1. */
export function classTails(weights: readonly number[]): Tails {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const spare = (1 << FREQUENCY_BITS) - CLASS_COUNT;
  return tailsOf(
    Array.from({ length: CLASS_COUNT }, (_, size) =>
      size < weights.length ? 1 + Math.floor((weights[size] * spare) / total) : 1,
    ),
  );
}

/** About how many bits an integer of this magnitude takes. */
export function integerBits(tails: Tails, magnitude: number): number {
  const size = sizeClass(magnitude);
  const rawBits = size === 0 ? 0 : Math.max(1, size >> 1);
  return FREQUENCY_BITS - Math.log2(tails[size] - tails[size + 1]) + rawBits;
}

/** A two-symbol table in which 1 comes once in `odds`. */
export function flagTails(odds: number): Tails {
  return tailsOf([0, (1 << FREQUENCY_BITS) / odds]);
}
