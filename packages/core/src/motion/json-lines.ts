import { isObject } from '../util/is-object.ts';
import { MotionFileError, contentLines, quoted } from './text.ts';

const LONGEST_GAP_SECONDS = 3600;
const MAX_LINE_LENGTH = 1_000_000;

export interface JsonLine {
  number: number;
  fields: Record<string, unknown>;
}

export function isNumbers(value: unknown, count: number): value is number[] {
  return Array.isArray(value) && value.length === count && value.every((item) => Number.isFinite(item));
}

/** The same fields under lower-case names, since people's files differ in case. */
export function lowerCased(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.trim().toLowerCase(), value]));
}

/** One object a line, with lower-case field names. Each is parsed when asked for, as it may be far larger than its text. */
export function* parseJsonLines(text: string): Generator<JsonLine> {
  for (const { number, text: line } of contentLines(text)) {
    if (line.length > MAX_LINE_LENGTH)
      throw new MotionFileError('the file is too large: this line is over a million characters', number);
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      throw new MotionFileError(`this is not valid JSON: ${quoted(line)}`, number);
    }
    if (!isObject(value)) throw new MotionFileError(`expected a JSON object, found ${quoted(line)}`, number);
    yield { number, fields: lowerCased(value) };
  }
}

/** A line's `t`, which may not fall below the one before. */
export function timeOf({ number, fields }: JsonLine, before: number | undefined): number {
  const { t } = fields;
  if (typeof t !== 'number' || !Number.isFinite(t)) {
    throw new MotionFileError('"t" must be a number of seconds', number);
  }
  if (before !== undefined && t < before) {
    throw new MotionFileError(`time runs backwards, from ${before} to ${t}`, number);
  }
  if (before !== undefined && t - before > LONGEST_GAP_SECONDS) {
    throw new MotionFileError(
      `time jumps by over an hour, from ${before} to ${t}; "t" is in seconds`,
      number,
    );
  }
  return t;
}
