import { readFileSync, writeFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  FACE_CHANNELS,
  Joint,
  Joints,
  LIVE_LINK_CHANNELS,
  Pose,
  readKin,
  readLiveLinkCsv,
  vec3,
  writeKin,
} from '../index.ts';
import { expect, test } from 'vitest';
import { kinroom, scratchFolder } from '../../../../tests/support/cli.ts';
import { dataPath, describeWithData } from '../../../../tests/support/data.ts';

const channel = (name) => FACE_CHANNELS.arkit.indexOf(name);
const capital = (name) => name[0].toUpperCase() + name.slice(1);

/** `rows` are pairs of a timecode and values by name. */
function take(rows, names = LIVE_LINK_CHANNELS) {
  const lines = rows.map(([timecode, values = {}]) => [
    timecode,
    61,
    ...names.map((name) => values[name] ?? 0),
  ]);
  return [['Timecode', 'BlendShapeCount', ...names.map(capital)], ...lines]
    .map((cells) => cells.join(','))
    .join('\n');
}
const poseOf = (text, options) => readLiveLinkCsv(text, options).motion.frame(0, new Pose());
const facing = (pose, bone) =>
  Array.from(vec3.rotate(vec3.create(), new Joints().update(pose).rotations[Joint[bone]], vec3.Z));
/** Each eye's yaw and pitch. */
const eyeAngles = ({ rotations }) =>
  [Joint.leftEye, Joint.rightEye]
    .map((eye) => vec3.rotate(vec3.create(), rotations[eye], vec3.Z))
    .flatMap(([x, y, z]) => [Math.atan2(x, z), Math.asin(-y)]);
const near = (numbers) => numbers.map((value) => expect.closeTo(value, 4));
const SHORT = take([
  ['10:00:00:58.500', { jawLeft: 0.25 }],
  ['10:00:01:00.500', { jawOpen: 0.5, headYaw: -0.125 }],
]);
const framesOf = (text) => {
  const { motion } = readLiveLinkCsv(text);
  return motion.times.map((time, index) => [time, ...motion.frame(index, new Pose()).data]);
};

test('columns are read by name, and weights are clamped', () => {
  const values = { jawLeft: 0.3, mouthRight: 1.2, eyeBlinkLeft: -0.1 };
  const { face, tracksLids } = poseOf(take([['00:00:00:00', values]], LIVE_LINK_CHANNELS.toReversed()), {
    swapMouth: false,
  });
  expect(['jawLeft', 'jawRight', 'mouthRight', 'eyeBlinkLeft'].map((name) => face[channel(name)])).toEqual([
    0.3, 0, 1, 0,
  ]);
  expect(tracksLids).toBe(true);
});

test('the head and each eye turn by their angles, and the head takes a gain', () => {
  const turned = take([['00:00:00:00', { headYaw: 0.5 }]]);
  const raised = poseOf(take([['00:00:00:00', { headPitch: 0.3 }]]));
  expect(facing(raised, 'head')).toEqual(near([0, Math.sin(0.3), Math.cos(0.3)]));
  expect(facing(poseOf(turned), 'head')).toEqual(near([Math.sin(0.5), 0, Math.cos(0.5)]));
  expect(facing(poseOf(turned, { headGain: [-2, 1, 1] }), 'head')).toEqual(
    near([-Math.sin(1), 0, Math.cos(1)]),
  );
  const eyes = poseOf(take([['00:00:00:00', { leftEyeYaw: -0.3, rightEyePitch: 0.2 }]]));
  expect(facing(eyes, 'leftEye')).toEqual(near([Math.sin(0.3), 0, Math.cos(0.3)]));
  expect(facing(eyes, 'rightEye')).toEqual(near([0, -Math.sin(0.2), Math.cos(0.2)]));
});

test.each([
  ['skipped frames', ['01:02:03:58.5', '01:02:04:00.5', '01:02:04:06.5'], [0, 2 / 60, 8 / 60]],
  ['midnight', ['23:59:59:30', '00:00:00:30'], [0, 1]],
  ['30 frames a second', ['0:0:0:29', '0:0:1:0', '0:0:2:15', '0:0:3:29'], [0, 1 / 30, 46 / 30, 3]],
  ['25 frames a second, briefly', ['0:0:0:23', '0:0:0:24', '0:0:1:0'], [0, 1 / 25, 2 / 25]],
  ['120 frames a second', ['0:0:0:118', '0:0:0:119', '0:0:1:0'], [0, 1 / 120, 2 / 120]],
  [
    'dropped frame numbers',
    ['0:0:58;29', '0:0:59;0', '0:0:59;1', '0:0:59;2'],
    [0, 1.001 / 30, 2.002 / 30, 0.1001],
  ],
  ['a row a second', ['0:0:0:0', '0:0:1:0', '0:0:2:0', '0:0:3:15'], [0, 1, 2, 3.25]],
])('timecodes with %s', (_, timecodes, seconds) => {
  expect(readLiveLinkCsv(take(timecodes.map((timecode) => [timecode]))).motion.times).toEqual(near(seconds));
});

test.each([
  [
    'semicolons and decimal commas',
    (text) => `\ufeff${text.replaceAll(',', ';').replaceAll('.', ',').replaceAll('\n', '\r\n')}\r\n`,
  ],
  ['quoted decimal commas', (text) => text.replace(/[^,\n]+/g, (cell) => `"${cell.replace('.', ',')}"`)],
  ['tabs and an empty first column', (text) => text.replaceAll(',', '\t').replace(/^/gm, '\t')],
  ['a title, empty rows and capitals', (text) => `sep=,\nTake 3\n\n${text.toUpperCase()}\n,,,\n`],
])('a take saved with %s reads the same', (_, save) => {
  expect(framesOf(save(SHORT))).toEqual(framesOf(SHORT));
});

test.each([24, 25, 30, 48, 50, 60, 100])(
  'a take at %s frames a second, with running numbers, is even',
  (rate) => {
    const ticks = Array.from({ length: 12 * rate }, (_, tick) => tick);
    const rows = ticks.map((tick) => [
      `00:00:${Math.floor(tick / rate)}:${tick % rate}.${String(tick).padStart(3, '0')}`,
    ]);
    const { times, notes } = readLiveLinkCsv(take(rows)).motion;
    expect([times, notes]).toEqual([near(ticks.map((tick) => tick / rate)), []]);
  },
);

test('drop-frame timecode is even across a minute', () => {
  const timecodes = ['58;28', '58;29', '59;00', '59;01', '59;29'].map((end) => `00:00:${end}`);
  const rows = [...timecodes, '00:01:00;02', '00:01:00;03', '00:01:00;29', '00:01:01;00'].map((each) => [
    each,
  ]);
  const { times } = readLiveLinkCsv(take(rows)).motion;
  expect(times[5] - times[4]).toBeCloseTo(1.001 / 30, 6);
});

test('a rate that the timecodes do not show is noted', () => {
  const { notes } = readLiveLinkCsv(take([['0:0:0:0'], ['0:0:0:1']])).motion;
  expect(notes).toEqual([expect.stringContaining('guessed to be 60 a second')]);
});

test.each(['tongueOut', 'headRoll', 'rightEyeRoll'])('an empty column %s counts as 0', (name) => {
  const rows = ['0:0:0:58', '0:0:0:59', '0:0:1:0'].map((timecode) => [timecode, { jawOpen: 0.5 }]);
  const text = take(rows.map(([timecode, values]) => [timecode, { ...values, [name]: '' }]));
  expect(framesOf(text)).toEqual(framesOf(take(rows)));
  expect(readLiveLinkCsv(text).warning).toBe(
    `the take has no values in the column ${capital(name)}, so 0 stands in`,
  );
});

test('the sideways mouth and jaw are read as packets have them, or else by name', () => {
  const text = take([['0:0:0:0', { mouthLeft: 0.5, jawRight: 0.25, mouthSmileLeft: 1 }]]);
  const { face } = poseOf(text);
  const names = ['mouthLeft', 'mouthRight', 'jawLeft', 'jawRight', 'mouthSmileLeft'];
  expect(names.map((name) => face[channel(name)])).toEqual([0, 0.5, 0.25, 0, 1]);
  const byName = poseOf(text, { swapMouth: false }).face;
  expect(names.map((name) => byName[channel(name)])).toEqual([0.5, 0, 0, 0.25, 1]);
});

test('a row with no values has no face, and a last row that is cut short is left out', () => {
  const { motion, warning } = readLiveLinkCsv(`${SHORT}\n10:00:01:02.500,0\n10:00:01:04.500,61,0.1,0.`);
  const lost = motion.frame(2, new Pose());
  expect([motion.length, Math.max(...lost.face), lost.tracksLids]).toEqual([3, 0, false]);
  expect(warning).toBe('the file is cut short after 3 whole frames');
});

test('missing angles are named in a warning', () => {
  expect(readLiveLinkCsv(take([['0:0:0:0']], FACE_CHANNELS.arkit)).warning).toMatch(
    /columns HeadYaw, .*RightEyeRoll/,
  );
});

test.each([
  [SHORT.replace('JawOpen', 'Jaw').replace('TongueOut', 'Other'), /lacks the columns JawOpen, TongueOut$/],
  ['a,b\n1,2', /lacks the columns Timecode, EyeBlinkLeft, .* and 41 more/],
  ['', /lacks the columns Timecode/],
  [take([]), /no frames/],
  [SHORT.replace('0.25', 'NaN'), /line 2: "JawLeft" must be a number, not "NaN"/],
  [SHORT.replace('0.25', '0,25'), /line 2: it has 64 cells, and the header has 63/],
  [SHORT.replace('10:00:01', '10:00:00'), /line 3: its timecode is before the last/],
  [SHORT.replace('10:00:00:58.500', 'noon'), /line 2: the timecode must be like/],
])('a broken take is refused with the cause (%#)', (text, cause) => {
  expect(() => readLiveLinkCsv(text)).toThrow(cause);
});

test('convert writes a line for each row, and nothing for a take that lacks a column', async () => {
  const [input, output] = ['take.CSV', 'take.joints.jsonl'].map(
    (
      (folder) => (name) =>
        join(folder, name)
    )(scratchFolder()),
  );
  writeFileSync(input, SHORT.replace('JawOpen', 'Jaw'));
  expect(await kinroom('convert', input, output)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/column JawOpen\n$/),
  });
  expect(existsSync(output)).toBe(false);
  writeFileSync(input, SHORT);
  await kinroom('convert', input, output);
  const lines = readFileSync(output, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.map(({ t, face }) => [t, face.jawOpen])).toEqual([
    [0, 0],
    [0.033333, 0.5],
  ]);
});

describeWithData('a real take', () => {
  const real = () => readFileSync(dataPath('face/live-link-face.csv'), 'utf8');

  test.each([
    ['as it is', (text) => text],
    [
      'from a spreadsheet',
      (text) => `\ufeff${text.replaceAll(',', ';').replaceAll('.', ',').replace(/\r?\n/g, '\r\n')}`,
    ],
  ])('passes the codec in 18 B a frame, within 0.02: %s', (_, save) => {
    const truth = readLiveLinkCsv(real()).motion;
    const bytes = writeKin(readLiveLinkCsv(save(real())).motion);
    const { motion } = readKin(bytes);
    expect([truth.length, Math.round(truth.seconds)]).toEqual([4030, 134]);
    expect(bytes.length / motion.length).toBeLessThan(18);
    const [want, got] = [new Pose(), new Pose()];
    const errors = motion.times.map((time, index) => {
      truth.sample(time, want);
      motion.frame(index, got);
      const eyes = eyeAngles(want).map((angle, i) => Math.abs(angle - eyeAngles(got)[i]));
      return [...FACE_CHANNELS.arkit.map((_, i) => Math.abs(want.face[i] - got.face[i])), ...eyes];
    });
    const p99s = errors[0].map(
      (_, i) => errors.map((row) => row[i]).sort((a, b) => a - b)[Math.floor(0.99 * errors.length)],
    );
    expect(Math.max(...p99s)).toBeLessThan(0.02);
  });

  test('slides its mouth toward the side that dimples', () => {
    const { motion } = readLiveLinkCsv(real());
    const faces = motion.times.map((_, index) => motion.frame(index, new Pose()).face);
    const leftward = (face, name) => face[channel(`${name}Left`)] - face[channel(`${name}Right`)];
    const dimpleAt = (sign) => {
      const slid = faces
        .toSorted((a, b) => sign * (leftward(b, 'mouth') - leftward(a, 'mouth')))
        .slice(0, 200);
      return slid.reduce((sum, face) => sum + leftward(face, 'mouthDimple'), 0) / slid.length;
    };
    expect(dimpleAt(1)).toBeGreaterThan(dimpleAt(-1));
  });

  test('looks left when its weights do', () => {
    const { motion } = readLiveLinkCsv(real());
    const poses = motion.times.map((_, index) => motion.frame(index, new Pose()));
    const leftward = poses.filter(({ face }) => face[channel('eyeLookOutLeft')] > 0.3);
    expect(leftward.length).toBeGreaterThan(10);
    expect(Math.min(...leftward.map((pose) => facing(pose, 'leftEye')[0]))).toBeGreaterThan(0);
  });
});
