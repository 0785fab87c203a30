import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jointGaps, wavingMotion } from '../../../../tests/support/poses.ts';
import {
  BODY_BONE_COUNT,
  BundleReader,
  ByteWriter,
  FAR,
  MID,
  Motion,
  NEAR,
  Pose,
  StreamDecoder,
  StreamEncoder,
  groundUnder,
  quat,
  readKin,
  readPoseMessage,
  vec3,
  writeBundleEntry,
  writeKin,
  writePoseMessage,
} from '../index.ts';

const waving = wavingMotion({ seconds: 1, wildness: 0.3 });
const scaledAt = (frame: number, scale: number): Pose =>
  waving
    .frame(frame, new Pose())
    .resize(scale)
    .transform(vec3.create(900, 40, -7), quat.IDENTITY);
const bodyGap = (a: Pose, b: Pose): number => Math.max(...jointGaps(a, b).slice(0, BODY_BONE_COUNT));

/** Through a pose message and a bundle. `plain` is what a reader that knows no scalings gets. */
function relayed(book: typeof NEAR, scaleAt: (frame: number) => number) {
  const [encoder, decoder, plainDecoder] = [
    new StreamEncoder(book),
    new StreamDecoder(book),
    new StreamDecoder(book),
  ];
  return waving.times.map((_, frame) => {
    const sent = scaledAt(frame, scaleAt(frame));
    const encoded = encoder.encode(sent);
    const message = readPoseMessage(
      writePoseMessage(new ByteWriter(), encoded, frame, frame),
      !!encoded.scaling,
    );
    const bundle = new ByteWriter().whole(0);
    writeBundleEntry(bundle, 7, 0, 0, message);
    const entry = new BundleReader(bundle.view());
    expect([entry.next(), entry.id]).toEqual([true, 7]);
    decoder.decode(entry.isKeyframe, entry.bytes, entry.from, entry.end, entry.scaling);
    plainDecoder.decode(entry.isKeyframe, entry.bytes, entry.from, entry.end);
    return { sent, shown: decoder.state.toPose(new Pose()), plain: plainDecoder.state.toPose(new Pose()) };
  });
}

test.each(Object.entries({ NEAR, MID, FAR }))(
  'at %s a mouse and a giant are as exact as a person, for their size',
  (_, book) => {
    const error = (scale: number): number =>
      relayed(book, () => scale).reduce((sum, { sent, shown }) => sum + bodyGap(sent, shown) / scale, 0);
    for (const scale of [0.1, 10]) expect(error(scale)).toBeLessThan(1.3 * error(1));
  },
);

test('each frame has its own scale, and without it stands on the same spot at ordinary size', () => {
  for (const { sent, shown, plain } of relayed(NEAR, (frame) => [0.1, 1, 10, 2.5][frame % 4])) {
    expect([shown.scale, plain.scale]).toEqual([sent.scale, 1]);
    expect(bodyGap(sent, shown) / sent.scale).toBeLessThan(0.015);
    expect(vec3.distance(groundUnder(vec3.create(), plain), groundUnder(vec3.create(), sent))).toBeLessThan(
      0.015,
    );
  }
});

test.each([0.05, 11, 0, -1])('a scale of %d is not encoded', (scale) => {
  expect(() => new StreamEncoder(NEAR).encode(Object.assign(new Pose(), { scale }))).toThrow(
    'from 0.1 to 10',
  );
});

test('a .kin file keeps scales, and is of version 1 unless it has any', () => {
  const motion = new Motion();
  waving.times.forEach((seconds, frame) =>
    motion.push(seconds, scaledAt(frame, 1 + Math.max(0, frame - 10) / 10)),
  );
  expect([writeKin(waving)[4], writeKin(motion)[4]]).toEqual([1, 2]);
  for (const file of [
    writeKin(motion),
    readFileSync(new URL('../../../../tests/fixtures/growing-v2.kin', import.meta.url)),
  ]) {
    const read = readKin(file).motion;
    expect(read.length).toBe(motion.length);
    for (const frame of [0, 15, 30]) {
      const [kept, original] = [read.frame(frame, new Pose()), motion.frame(frame, new Pose())];
      expect(kept.scale).toBeCloseTo(original.scale, 4);
      expect(bodyGap(kept, original)).toBeLessThan(0.015 * original.scale);
    }
  }
});
