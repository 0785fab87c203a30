import { FACE_CHANNELS, FACE_SETS, FAR, MID, NEAR, Pose, StreamDecoder } from '../index.ts';
import { expect, test } from 'vitest';
import { secondDecoder } from '../../../../tests/support/second-decoder.ts';
import { eventfulStream } from '../../../../tests/support/streams.ts';

test.each(Object.entries({ NEAR, MID, FAR }))('a decoder that follows the manual agrees on %s', (_, book) => {
  const decoder = new StreamDecoder(book);
  const second = secondDecoder(
    book.tables,
    FACE_SETS.map((set) => FACE_CHANNELS[set]),
  );
  for (const { isKeyframe, bytes } of eventfulStream(book)) {
    expect(decoder.decode(isKeyframe, bytes)).toBe(true);
    const pose = decoder.state.toPose(new Pose());
    const { hips, rotations, stretch, face, faceSet, cuts, platform, flags, offsets } = second(
      isKeyframe,
      bytes,
    );
    const [blink, seated, scale] = [[0, 0], 0, 1];
    expect(
      [hips, rotations, stretch, face, blink, seated, faceSet, cuts, platform, flags, scale].join(),
    ).toBe(pose.data.join());
    expect(offsets.join()).toBe(pose.shape.data.subarray(0, offsets.length).join());
  }
});
