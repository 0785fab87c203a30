import { EventDispatcher } from 'three';
import { afterEach, expect, test, vi } from 'vitest';
import { whenXrIsPossible } from './xr-support.ts';

afterEach(() => vi.unstubAllGlobals());

async function watch(isSessionSupported, isPresenting = false) {
  vi.stubGlobal('navigator', { xr: isSessionSupported && { isSessionSupported } });
  const xr = Object.assign(new EventDispatcher(), { isPresenting });
  const prepare = vi.fn();
  const stop = whenXrIsPossible({ xr }, prepare);
  await new Promise(setImmediate);
  return { prepare, stop, startSession: () => xr.dispatchEvent({ type: 'sessionstart' }) };
}

test.each(['immersive-vr', 'immersive-ar'])('a device with %s prepares before any session', async (own) => {
  expect((await watch(async (mode) => mode === own)).prepare).toHaveBeenCalledOnce();
});

test('a room that is joined in a session prepares at once', async () => {
  expect((await watch(undefined, true)).prepare).toHaveBeenCalledOnce();
});

test.each([
  ['no WebXR', undefined],
  ['no device', async () => false],
  ['a policy against XR', () => Promise.reject(new DOMException('', 'SecurityError'))],
])('a page with %s prepares only if a session starts after all', async (_, isSessionSupported) => {
  const { prepare, stop, startSession } = await watch(isSessionSupported);
  expect(prepare).not.toHaveBeenCalled();
  startSession();
  stop();
  startSession();
  expect(prepare).toHaveBeenCalledOnce();
});
