import { Pose } from '@kinroom/core';
import { TrackingSample } from '@kinroom/solver-worker';
import { expect, test, vi } from 'vitest';
import { CameraSource } from './device-sources.ts';
import { SourceComposer } from './source-composer.ts';
import { SourceMixer } from './source-mixer.ts';
import { MICROPHONE, Sources } from './sources.ts';

function idleMixer() {
  const mixer = new SourceMixer(new Sources([new CameraSource()], () => {}));
  const microphone = { name: MICROPHONE, pose: new Pose(), supports: () => false };
  const asked = (mixer.onNeedsComposer = vi.fn());
  mixer.sources.add(microphone);
  const frame = (sample = new TrackingSample()) => (mixer.update(sample, 1 / 60), sample.data);
  return { mixer, microphone, asked, frame };
}

test('with nothing to compose, the sample is the same without a composer', () => {
  const [bare, whole] = [idleMixer(), idleMixer()];
  whole.mixer.composer = new SourceComposer(whole.mixer);
  bare.mixer.isSpeaking = whole.mixer.isSpeaking = true;
  const unsigned = (data) => data.map((value) => value + 0);
  expect(unsigned(bare.frame())).toEqual(unsigned(whole.frame()));
  expect(bare.asked).not.toHaveBeenCalled();
});

test.each([
  ['an expression', ({ mixer }) => mixer.expressions.set('happy')],
  ['a source', ({ mixer }) => mixer.sources.add({ name: 'suit', pose: new Pose(), supports: () => false })],
  ['the microphone', ({ microphone }) => (microphone.supports = (subject) => subject === 'face')],
])('%s asks for the composer, once', (_, use) => {
  const page = idleMixer();
  use(page);
  page.frame();
  page.frame();
  expect(page.asked).toHaveBeenCalledOnce();
});
