import { expect, test } from 'vitest';
import { DEFAULT_SHAPE, Joint, readTracking, writeTracking } from '../index.ts';

const frame = (t) => ({
  t,
  head: [0, 1.6, 0, 0, 0, 0, 1],
  leftWrist: null,
  rightWrist: [0.2, 1, 0, 0, 0, 0, 1],
});
const shape = DEFAULT_SHAPE.scaled(1.1);
const text = writeTracking({ shape, frames: [frame(0), frame(0.5)] });
const rest = JSON.parse(text.split('\n')[0]).rest;

test.each([
  ['as written', text],
  ['with a BOM, CRLF and blank lines', `\ufeff\r\n${text.replaceAll('\n', '\r\n\r\n')}`],
  ['in upper case', text.replace(/"\w+"/g, (key) => key.toUpperCase())],
])('reads a file %s', (_, variant) => {
  const read = readTracking(variant);
  expect(read.frames).toEqual([frame(0), frame(0.5)]);
  expect([...read.shape.data]).toEqual([...shape.data].map((value) => expect.closeTo(value, 9)));
});

test('a rest line may lack fingers and spine joints, and have bones of no length', () => {
  const sparse = Object.entries({ ...rest, spine: rest.hips }).filter(
    ([name]) => !/Index|Eye|chest/.test(name),
  );
  const read = readTracking(
    `${JSON.stringify({ rest: Object.fromEntries(sparse) })}\n${JSON.stringify(frame(0))}`,
  );
  expect(read.shape.eyeHeight).toBeCloseTo(shape.eyeHeight, 9);
  expect([...read.shape.offsets[Joint.spine]]).toEqual([0, 0, 0]);
  expect(read.shape.rest[Joint.leftIndexTip][0]).toBeCloseTo(shape.rest[Joint.leftIndexTip][0], 6);
});

test.each([
  [`${text}{"t":1,"head":[0,1`, 'line 4: this is not valid JSON'],
  [`${text}\n{"t":0.1,"head":null}`, 'line 5: time runs backwards'],
  [`${text}{"t":1,"head":[0,1,2]}`, 'line 4: "head" must be null or seven numbers'],
  [`${text}{"head":null}`, 'line 4: "t" must be a number'],
  ['{"rest":{"hips":[0,1,0]}}', 'line 1: "rest" lacks head'],
  ['{"rest":{"hips":[0,95,0]}}', 'the unit is metres'],
  [`${text}{"t":1766653839.5,"head":null}`, 'line 4: time jumps by over an hour'],
  ['\n', 'no frames'],
])('names the line and the cause: %#', (broken, cause) => {
  expect(() => readTracking(broken)).toThrow(cause);
});
