import { MAX_STRETCH } from '../humanoid/pose.ts';
import {
  CHANNEL_COUNT,
  FACE_AT,
  MAX_DISTANCE,
  MAX_PROJECTION,
  ROTATIONS_AT,
  STRETCH_AT,
} from './channels.ts';
import { CLASS_COUNT, classTails } from './integers.ts';
import { FREQUENCY_BITS, type Tails } from './range-coder.ts';

/** How one stream is coded. It is data: a server hands it to its clients, and a recording embeds it. */
export interface StreamTables {
  /** Frames a second. */
  rate: number;
  /** Whether the stream carries gaze, fingers and face as well as the body. */
  detailed: boolean;
  /** By channel: the size of one step. */
  steps: number[];
  /** By channel, in 64ths: how much of the last change, and of the one before, is expected again. */
  momentum: number[];
  earlierMomentum: number[];
  /** By level of recent activity: the frequencies of residuals of size class 1 and up, out of 32,768. */
  frequencies: number[][];
}

export const CONTEXT_COUNT = 32;

/** Bytes that are no stream, or tables that cannot code one. */
export class StreamError extends Error {
  override name = 'StreamError';
}

/** Checked tables, in the form that the coders use. */
export class Codebook {
  readonly tables: StreamTables;
  readonly frameMs: number;
  readonly steps: Float64Array;
  /** By channel: the largest magnitude of a valid value. */
  readonly limits: Int32Array;
  readonly momentum: Int32Array;
  readonly earlierMomentum: Int32Array;
  readonly contexts: readonly Tails[];

  constructor(tables: StreamTables) {
    check(tables);
    this.tables = tables;
    this.frameMs = 1000 / tables.rate;
    this.steps = Float64Array.from(tables.steps);
    this.limits = Int32Array.from(tables.steps, (step, channel) => Math.ceil(extent(channel) / step) + 1);
    this.momentum = Int32Array.from(tables.momentum);
    this.earlierMomentum = Int32Array.from(tables.earlierMomentum);
    this.contexts = tables.frequencies.map(classTails);
  }
}

function extent(channel: number): number {
  if (channel < STRETCH_AT) return MAX_DISTANCE;
  if (channel < ROTATIONS_AT) return MAX_STRETCH - 1;
  return channel < FACE_AT ? MAX_PROJECTION : 1;
}

function check(tables: StreamTables): void {
  const byChannel = (list: unknown, valid: (value: number, channel: number) => boolean): boolean =>
    Array.isArray(list) &&
    list.length === CHANNEL_COUNT &&
    list.every((value, channel) => typeof value === 'number' && valid(value, channel));
  const isWeight = (value: number): boolean => Number.isInteger(value) && Math.abs(value) <= 128;
  const isTable = (list: number[]): boolean =>
    Array.isArray(list) &&
    list.length < CLASS_COUNT &&
    list.every((value) => Number.isInteger(value) && value > 0) &&
    list.reduce((sum, value) => sum + value, CLASS_COUNT) < 1 << FREQUENCY_BITS;
  const valid = {
    rate: tables?.rate >= 0.1 && tables.rate <= 240,
    steps: byChannel(tables?.steps, (step, channel) => step <= 1 && step >= extent(channel) / 2 ** 28),
    momentum: byChannel(tables?.momentum, isWeight) && byChannel(tables.earlierMomentum, isWeight),
    frequencies:
      Array.isArray(tables?.frequencies) &&
      tables.frequencies.length === CONTEXT_COUNT &&
      tables.frequencies.every(isTable),
  };
  for (const [field, ok] of Object.entries(valid)) {
    if (!ok) throw new StreamError(`the stream's tables have invalid ${field}`);
  }
}
