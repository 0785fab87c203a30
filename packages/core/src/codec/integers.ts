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
  if (size > 0) writer.bits(((magnitude - classStart(size)) << 1) | (value >>> 31), Math.max(1, size >> 1));
}

export function readInteger(reader: RangeReader, tails: Tails): number {
  const size = reader.symbol(tails);
  if (size === 0) return 0;
  const raw = reader.bits(Math.max(1, size >> 1));
  const magnitude = classStart(size) + (raw >> 1);
  return raw & 1 ? -magnitude : magnitude;
}

/** A table by class, from frequencies for classes 1 and up. Later classes get 1, and class 0 the rest. */
export function classTails(frequencies: readonly number[]): Tails {
  return tailsOf(Array.from({ length: CLASS_COUNT }, (_, size) => frequencies[size - 1] ?? 1));
}

/** A two-symbol table in which 1 comes once in `odds`. */
export function flagTails(odds: number): Tails {
  return tailsOf([0, (1 << FREQUENCY_BITS) / odds]);
}
