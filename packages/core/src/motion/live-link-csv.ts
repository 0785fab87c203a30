import { lowerArms } from '../humanoid/at-ease.ts';
import { Joint } from '../humanoid/bones.ts';
import { FACE_CHANNELS } from '../humanoid/face.ts';
import { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import { readCsv, type CsvRow } from './csv.ts';
import { LIVE_LINK_CHANNELS, liveLinkPose, type HeadGain } from './live-link.ts';
import { Motion, type MotionFile } from './motion.ts';
import { MotionFileError, numberOf, quoted } from './text.ts';
import { secondsOfTimecodes } from './timecodes.ts';

const TIMECODE = 'timecode';
const MOST_NAMED = 12;
const SIDEWAYS: Record<string, string> = {
  jawLeft: 'jawRight',
  jawRight: 'jawLeft',
  mouthLeft: 'mouthRight',
  mouthRight: 'mouthLeft',
};

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
const KNOWN = new Set([TIMECODE, ...LIVE_LINK_CHANNELS].map(plain));

function listed(names: readonly string[]): string {
  const shown = names.slice(0, MOST_NAMED).map((name) => name[0].toUpperCase() + name.slice(1));
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return `${names.length === 1 ? 'column' : 'columns'} ${shown.join(', ')}${more}`;
}

/**
 * Reads the CSV of a Live Link Face take, as a face and head on a body that stands at ease. Columns are found
 * by name. The app labels the sideways mouth and jaw the other way round from its packets, so they are read
 * swapped unless `swapMouth` is false. Throws `MotionFileError` for a broken file.
 */
export function readLiveLinkCsv(
  text: string,
  { headGain, swapMouth = true }: { headGain?: HeadGain; swapMouth?: boolean } = {},
): MotionFile {
  const [header, ...rows] = readCsv(text, (cell) => KNOWN.has(plain(cell)));
  const names = header?.cells.map(plain) ?? [];
  const isMissing = (name: string): boolean => !names.includes(plain(name));
  const missing = [TIMECODE, ...FACE_CHANNELS.arkit].filter(isMissing);
  if (missing.length > 0)
    throw new MotionFileError(`this is no whole Live Link Face take: it lacks the ${listed(missing)}`);
  const twice = names.findIndex((name, column) => KNOWN.has(name) && names.indexOf(name) < column);
  if (twice >= 0)
    throw new MotionFileError(`there are two columns ${quoted(header.cells[twice])}`, header.line);

  const columnOf = (name: string): number => names.indexOf(plain(name));
  const isEmpty = (name: string): boolean => {
    const column = columnOf(name);
    return !rows.some(({ cells }) => cells[column]);
  };
  // A tool that has no use for a column may leave it empty.
  const columns = LIVE_LINK_CHANNELS.map((name) => (swapMouth && SIDEWAYS[name]) || name).map((name) =>
    isEmpty(name) ? -1 : columnOf(name),
  );
  const lastColumn = Math.max(...columns);
  // The app writes a row with no values while it sees no face.
  const hasFace = ({ cells }: CsvRow): boolean => columns.some((column) => cells[column]);
  const warnings: string[] = [];
  const last = rows.at(-1);
  if (last && rows.length > 1 && hasFace(last) && !last.cells[lastColumn]) {
    rows.pop();
    warnings.push(`the file is cut short after ${rows.length} whole frames`);
  }
  if (rows.length === 0) throw new MotionFileError('the take has no frames');
  const noAngles = LIVE_LINK_CHANNELS.filter(isMissing);
  if (noAngles.length > 0) warnings.push(`the take lacks the ${listed(noAngles)}, so 0 stands in`);
  const empty = LIVE_LINK_CHANNELS.filter((name) => !isMissing(name) && isEmpty(name));
  if (empty.length > 0) warnings.push(`the take has no values in the ${listed(empty)}, so 0 stands in`);
  const [tracksGaze, tracksLids] = ['leftEyeYaw', 'eyeBlinkLeft'].map((name) => !isEmpty(name));

  const timeColumn = names.indexOf(TIMECODE);
  const { times, guessedRate } = secondsOfTimecodes(
    rows.map(({ cells, line }) => ({ text: cells[timeColumn] ?? '', number: line })),
  );
  const [motion, pose] = [new Motion(), lowerArms(new Pose())];
  if (guessedRate)
    motion.notes.push(
      `its timecodes do not show their rate, which was guessed to be ${guessedRate} a second`,
    );
  rows.forEach((row, index) => {
    if (hasFace(row)) {
      liveLinkPose(valuesOf(row, header, columns), pose, headGain);
      Object.assign(pose, { tracksGaze, tracksLids });
    } else {
      pose.face.fill(0);
      for (const eye of [Joint.leftEye, Joint.rightEye]) quat.copy(pose.rotations[eye], quat.IDENTITY);
      pose.tracksLids = pose.tracksGaze = false;
    }
    motion.push(times[index], pose);
  });
  return { motion, ...(warnings.length > 0 && { warning: warnings.join('; ') }) };
}

function valuesOf({ cells, line }: CsvRow, header: CsvRow, columns: readonly number[]): number[] {
  if (cells.slice(header.cells.length).some(Boolean))
    throw new MotionFileError(
      `it has ${cells.length} cells, and the header has ${header.cells.length}`,
      line,
    );
  return columns.map((column) => {
    if (column < 0) return 0;
    const cell = cells[column] ?? '';
    const value = numberOf(cell);
    if (!Number.isNaN(value)) return value;
    throw new MotionFileError(`${quoted(header.cells[column])} must be a number, not ${quoted(cell)}`, line);
  });
}
