import { matchesMoreThan } from '../util/match-count.ts';
import { MotionFileError, contentLines } from './text.ts';

export interface CsvRow {
  line: number;
  cells: string[];
}

const SEPARATORS = [',', ';', '\t', '|'];
/** A header is looked for this far down, below any titles. */
const HEADER_LINES = 20;
/** More than a spreadsheet has columns, even in quotation marks. */
const MAX_ROW_MARKS = 50_000;
/** About what a real take of the largest size has. */
const MAX_CELLS = 25_000_000;

function split(text: string, separator: string): string[] {
  const cells = [''];
  text.split('"').forEach((piece, index) => {
    const [first, ...rest] = index % 2 === 1 ? [piece] : piece.split(separator);
    cells[cells.length - 1] += first;
    for (const cell of rest) cells.push(cell);
  });
  return cells.map((cell) => cell.trim());
}

/**
 * A table of numbers, from its header on: the line and the separator that give the most known names. Empty rows,
 * comments and repeats of the header are left out, and so are quotation marks.
 */
export function readCsv(text: string, isKnownName: (cell: string) => boolean): CsvRow[] {
  const lines = contentLines(text, { trims: false });
  const widest = lines.find((line) => matchesMoreThan(line.text, /[,;\t|"]/g, MAX_ROW_MARKS));
  if (widest)
    throw new MotionFileError('the file is too large: this line has over 16,000 cells', widest.number);
  let best = { known: 0, index: lines.length, separator: ',' };
  lines.slice(0, HEADER_LINES).forEach((line, index) => {
    for (const separator of SEPARATORS) {
      const known = split(line.text, separator).filter(isKnownName).length;
      if (known > best.known) best = { known, index, separator };
    }
  });
  if (best.known > 0 && matchesMoreThan(text, new RegExp(`[${best.separator}]`, 'g'), MAX_CELLS))
    throw new MotionFileError('the file is too large: it has over 25 million cells');
  const header = lines[best.index]?.text;
  return lines
    .slice(best.index)
    .filter(({ text }, index) => index === 0 || (text !== header && !text.startsWith('#')))
    .map((line) => ({ line: line.number, cells: split(line.text, best.separator) }))
    .filter(({ cells }) => cells.some(Boolean));
}
