import { afterEach, expect, test, vi } from 'vitest';
import { Output } from './output.ts';

afterEach(() => void vi.unstubAllGlobals());

test('where no peer connection can be made, voices go straight out with no added delay', async () => {
  vi.stubGlobal('Audio', EventTarget);
  const context = {
    destination: {},
    baseLatency: 0.01,
    outputLatency: 0.02,
    createMediaStreamDestination: () => ({}),
  };
  const sound = { connect: vi.fn(), disconnect: vi.fn() };
  const output = Output.of(context);
  output.add(sound);
  output.hold('loopback', new AbortController().signal);
  await new Promise((resolve) => setTimeout(resolve));
  expect(sound.connect.mock.calls).toEqual([[context.destination]]);
  expect(sound.disconnect).not.toHaveBeenCalled();
  expect(output.latencyMs).toBeCloseTo(30);
});
