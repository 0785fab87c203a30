import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classTails, readInteger, writeInteger } from './integers.ts';
import { RangeReader, RangeWriter } from './range-coder.ts';

const TABLES = [classTails([]), classTails([9000, 4000, 900]), classTails([1, 32_000])];
const integer = fc.oneof(fc.integer({ min: -2, max: 2 }), fc.integer({ min: 1 - 2 ** 30, max: 2 ** 30 - 1 }));

test('any integers read back, whatever their tables expect', () => {
  const property = fc.property(
    fc.array(fc.tuple(fc.nat(2), integer), { maxLength: 300, size: 'max' }),
    (items) => {
      const writer = new RangeWriter(4096);
      for (const [table, value] of items) writeInteger(writer, TABLES[table], value);
      const bytes = writer.finish();
      const reader = new RangeReader();
      reader.start(bytes, 0, bytes.length);
      expect(items.map(([table]) => readInteger(reader, TABLES[table]))).toEqual(
        items.map(([, value]) => value),
      );
      expect(reader.hasSurplus).toBe(false);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('what a table expects costs a fraction of a bit', () => {
  const writer = new RangeWriter(64);
  for (let i = 0; i < 1000; i++) writeInteger(writer, TABLES[0], 0);
  writeInteger(writer, TABLES[1], 1);
  expect(writer.finish().length).toBeLessThanOrEqual(2);
});
