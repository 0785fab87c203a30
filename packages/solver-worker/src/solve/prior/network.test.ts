import { readFileSync } from 'node:fs';
import { seededRandom } from '@kinroom/core';
import { expect, test, vi } from 'vitest';
import { weights } from '../../../../../tests/support/person.ts';
import { createEngine } from './engine.ts';
import { FEATURE_COUNT, THREE_POINT_FEATURE_COUNT } from './features.ts';
import { Network } from './network.ts';
import { OUTPUT_COUNT } from './outputs.ts';
import { parseWeights } from './weights.ts';

const file = readFileSync(new URL('./body-prior.bin', import.meta.url));

test('WASM agrees with plain TypeScript over a long run', () => {
  const networks = ['wasm', 'typescript'].map((kind) => new Network(createEngine(weights, kind)));
  const random = seededRandom(1);
  for (let tick = 0; tick < 200; tick++) {
    const features = Float32Array.from({ length: FEATURE_COUNT }, () => random() - 0.5);
    const [fast, plain] = networks.map((network) => network.step(features).slice(0, OUTPUT_COUNT));
    expect(Math.max(...fast.map((value, i) => Math.abs(value - plain[i])))).toBeLessThan(1e-3);
    expect(Math.max(...plain.map(Math.abs))).toBeGreaterThan(0.1);
  }
});

test('TypeScript stands in where WASM is refused', () => {
  expect(createEngine(weights).kind).toBe('wasm');
  vi.stubGlobal('WebAssembly', undefined);
  const { kind } = createEngine(weights);
  vi.unstubAllGlobals();
  expect(kind).toBe('typescript');
});

test('weights from before the optional inputs still load, and ignore those inputs', () => {
  const { rows, columns } = weights.encode;
  const rowAt = (row) => 16 + 2 * row * columns;
  const older = Buffer.concat([
    file.subarray(0, 16),
    ...Array.from({ length: rows }, (_, row) => file.subarray(rowAt(row), rowAt(row) + 2 * 64)),
    file.subarray(rowAt(rows)),
  ]);
  older.writeUInt16LE(64, 6);
  const features = Float32Array.from({ length: FEATURE_COUNT }, seededRandom(2));
  const expected = new Network(createEngine(weights))
    .step(features.slice().fill(0, THREE_POINT_FEATURE_COUNT))
    .slice(0, OUTPUT_COUNT);
  for (const kind of ['wasm', 'typescript']) {
    const outputs = new Network(createEngine(parseWeights(older), kind)).step(features);
    expect(Math.max(...expected.map((value, i) => Math.abs(value - outputs[i])))).toBeLessThan(1e-3);
  }
});

test('the weights are at most 1 MB, and a damaged copy is refused', () => {
  expect(file.length).toBeLessThanOrEqual(1_000_000);
  expect(() => parseWeights(file.subarray(0, 5000))).toThrow('cut short');
  expect(() => parseWeights(Buffer.from('<!doctype html><title>Not found'))).toThrow("not the body prior's");
});
