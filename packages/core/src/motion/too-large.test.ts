// Texts that gzip to nearly nothing, and would fill the memory if they were parsed whole.
import { expect, test } from 'vitest';
import { ByteWriter, readKin, readLiveLinkCsv, readProfile, readTracking } from '../index.ts';

test('a CSV of endless cells', () => {
  expect(() => readLiveLinkCsv(`Timecode\n${','.repeat(60_000)}`)).toThrow('line 2: the file is too large');
  const rows = `${','.repeat(40_000)}\n`.repeat(626);
  expect(() => readLiveLinkCsv(`Timecode,JawOpen\n${rows}`)).toThrow(
    'too large: it has over 25 million cells',
  );
});

test('JSON lines are refused at the first that is wrong or endless', () => {
  expect(() => readTracking('{"t":0}\nnot JSON')).toThrow('line 1: "head" is missing');
  expect(() => readTracking(`{"t":[${'{},'.repeat(400_000)}0]}`)).toThrow('line 1: the file is too large');
});

test('an endless profile or .kin header', () => {
  expect(() => readProfile(`[${'{},'.repeat(2e6)}0]`)).toThrow('too large');
  const start = new ByteWriter().bytes(Uint8Array.of(0x4b, 0x49, 0x4e, 0x89, 1)).whole(2e6);
  expect(() => readKin(start.bytes(new Uint8Array(2e6)).view())).toThrow(
    'the header is damaged: it is over 1 MB',
  );
});
