// A byte-wise range coder in 30 bits, so that every value is a small integer in any JavaScript engine.
// The reader supplies zeros past the end of its input, and the writer leaves trailing zeros out.

const TOP = 1 << 30;
const BYTE_SHIFT = 22;
const BOTTOM = 1 << BYTE_SHIFT;
const MAX_RAW_BITS = 12;

/** Each table's frequencies add up to 2 to this power. */
export const FREQUENCY_BITS = 15;
const TOTAL = 1 << FREQUENCY_BITS;

/**
 * Entry `s` is the sum of the frequencies of symbol `s` and all after it, so it falls from the total to 0.
 * Symbol 0, the likeliest, also takes what rounding leaves over.
 */
export type Tails = Int32Array;

export function tailsOf(frequencies: readonly number[]): Tails {
  const tails = new Int32Array(frequencies.length + 1);
  for (let symbol = frequencies.length - 1; symbol > 0; symbol--) {
    tails[symbol] = tails[symbol + 1] + frequencies[symbol];
  }
  tails[0] = TOTAL;
  return tails;
}

export class RangeWriter {
  private readonly bytes: Uint8Array;
  /** By length, so that finishing allocates nothing. */
  private readonly views: (Uint8Array | undefined)[];
  private length = 0;
  private low = 0;
  private range = TOP - 1;

  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity);
    this.views = Array.from({ length: capacity + 1 });
  }

  start(): void {
    this.length = 0;
    this.low = 0;
    this.range = TOP - 1;
  }

  symbol(tails: Tails, symbol: number): void {
    const unit = this.range >> FREQUENCY_BITS;
    const from = symbol === 0 ? 0 : this.range - unit * tails[symbol];
    this.narrow(from, this.range - unit * tails[symbol + 1] - from);
  }

  /** As `bits` with a count of 1, which most integers need. */
  bit(value: number): void {
    const unit = this.range >> 1;
    this.narrow(unit & -value, unit);
  }

  /** The low `count` bits of `value`, each as likely 0 as 1. */
  bits(value: number, count: number): void {
    for (let left = count; left > 0; left -= MAX_RAW_BITS) {
      const taken = Math.min(left, MAX_RAW_BITS);
      const unit = this.range >> taken;
      this.narrow(unit * ((value >> (left - taken)) & ((1 << taken) - 1)), unit);
    }
  }

  /** The shortest bytes that read back the same: at least one. They are valid until the next `start`. */
  finish(): Uint8Array {
    const toWhole = this.low === 0 ? 0 : TOP - this.low;
    const rounded = toWhole < this.range ? toWhole : -this.low & (BOTTOM - 1);
    this.narrow(rounded, BOTTOM - 1);
    while (this.length > 1 && this.bytes[this.length - 1] === 0) this.length--;
    return (this.views[this.length] ??= this.bytes.subarray(0, this.length));
  }

  private narrow(from: number, size: number): void {
    if (from >= TOP - this.low) {
      this.low -= TOP - from;
      let at = this.length - 1;
      while (this.bytes[at] === 255) this.bytes[at--] = 0;
      this.bytes[at]++;
    } else this.low += from;
    this.range = size;
    while (this.range < BOTTOM) {
      this.bytes[this.length++] = this.low >> BYTE_SHIFT;
      this.low = (this.low & (BOTTOM - 1)) << 8;
      this.range <<= 8;
    }
  }
}

export class RangeReader {
  private bytes: Uint8Array = new Uint8Array(0);
  private at = 0;
  private end = 0;
  private code = 0;
  private range = 0;
  /** The two low bits of the last byte read: 30 bits do not end on a byte. */
  private spare = 0;

  start(bytes: Uint8Array, from: number, end: number): void {
    this.bytes = bytes;
    this.at = from;
    this.end = end;
    this.code = 0;
    this.spare = 0;
    for (let i = 0; i < 4; i++) this.shift();
    this.range = TOP - 1;
    this.code = Math.min(this.code, this.range - 1);
  }

  /** Whether the input holds bytes that no writer would have added. */
  get hasSurplus(): boolean {
    return this.end > this.at - 3;
  }

  symbol(tails: Tails): number {
    const unit = this.range >> FREQUENCY_BITS;
    let symbol = 0;
    let from = 0;
    let to = this.range - unit * tails[1];
    while (this.code >= to) {
      from = to;
      to = this.range - unit * tails[++symbol + 1];
    }
    this.narrow(from, to - from);
    return symbol;
  }

  /** As `bits(1)`, with no division or branch. */
  bit(): number {
    const unit = this.range >> 1;
    const value = (unit - 1 - this.code) >>> 31;
    this.code = Math.min(this.code, 2 * unit - 1);
    this.narrow(unit & -value, unit);
    return value;
  }

  bits(count: number): number {
    let value = 0;
    for (let left = count; left > 0; left -= MAX_RAW_BITS) {
      const taken = Math.min(left, MAX_RAW_BITS);
      const unit = this.range >> taken;
      const part = Math.min((this.code / unit) | 0, (1 << taken) - 1);
      // No writer goes past the last unit; other bytes must not push the code out of its range.
      this.code = Math.min(this.code, unit * (part + 1) - 1);
      this.narrow(unit * part, unit);
      value = (value << taken) | part;
    }
    return value;
  }

  private narrow(from: number, size: number): void {
    this.code -= from;
    this.range = size;
    while (this.range < BOTTOM) {
      this.shift();
      this.range <<= 8;
    }
  }

  private shift(): void {
    const byte = this.at < this.end ? this.bytes[this.at] : 0;
    this.at++;
    this.code = (this.code << 8) | (this.spare << 6) | (byte >> 2);
    this.spare = byte & 3;
  }
}
