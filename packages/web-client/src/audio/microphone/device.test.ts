import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { keepDevice, openDevice } from './device.ts';

let system, tracks, stop;

class Track extends EventTarget {
  readyState = 'live';
  muted = false;
  stop = () => void (this.readyState = 'ended');
  end = () => (this.stop(), this.dispatchEvent(new Event('ended')));
}

beforeEach(() => {
  vi.useFakeTimers();
  system = { permission: 'granted', defaultGroup: 'built in', isPlugged: true, answerMs: 0, opened: [] };
  const mediaDevices = Object.assign(new EventTarget(), {
    enumerateDevices: async () => [{ kind: 'audioinput', groupId: system.defaultGroup }],
    async getUserMedia() {
      if (system.answerMs) await new Promise((resolve) => setTimeout(resolve, system.answerMs));
      if (!system.isPlugged) throw new DOMException('none', 'NotFoundError');
      system.opened.push(new Track());
      return { getAudioTracks: () => system.opened.slice(-1) };
    },
  });
  vi.stubGlobal('navigator', {
    mediaDevices,
    permissions: { query: async () => ({ state: system.permission }) },
  });
  vi.stubGlobal('document', Object.assign(new EventTarget(), { hidden: false }));
});
afterEach(() => void vi.useRealTimers().unstubAllGlobals());

async function keep(deviceId?) {
  const abort = new AbortController();
  tracks = [];
  stop = () => abort.abort();
  keepDevice(await openDevice(deviceId), deviceId, abort.signal, (track) => tracks.push(track));
  return system.opened[0];
}

const seconds = (count) => vi.advanceTimersByTimeAsync(1000 * count);
const states = () => system.opened.map(({ readyState }) => readyState);

test('a request that is not answered fails, and a late answer leaves no device open', async () => {
  system.answerMs = 40_000;
  const failure = openDevice(undefined).catch(({ message }) => message);
  await seconds(41);
  expect([await failure, states()]).toEqual(['the request for it was not answered', ['ended']]);
});

test('a lost device comes back, also after a long time with the page hidden', async () => {
  (await keep()).end();
  system.isPlugged = false;
  Object.assign(document, { hidden: true });
  await seconds(600);
  expect(tracks).toEqual([undefined]);
  system.isPlugged = true;
  await seconds(5);
  expect([tracks.at(-1), states()]).toEqual([system.opened[1], ['ended', 'live']]);
  stop();
  expect(states()).toEqual(['ended', 'ended']);
});

test.for([
  ['its permission is taken back', () => (system.permission = 'prompt')],
  ['it is stopped', () => stop()],
  ['a minute has passed', () => ((system.isPlugged = false), seconds(61))],
])('it stays off once %s', async ([, happen]) => {
  (await keep()).end();
  await happen();
  system.isPlugged = true;
  await seconds(5);
  expect(states()).toEqual(['ended']);
});

test('a muted track is replaced after a sleep, and only then', async () => {
  (await keep()).muted = true;
  await seconds(10);
  expect(states()).toEqual(['live']);
  vi.setSystemTime(Date.now() + 60_000);
  await seconds(3);
  expect([tracks, states()]).toEqual([[system.opened[1]], ['ended', 'live']]);
});

test.for([
  [undefined, ['ended', 'live']],
  ['chosen', ['live']],
])('when the default changes, device %s leaves tracks that are %j', async ([deviceId, expected]) => {
  await keep(deviceId);
  for (const group of ['built in', 'headset']) {
    system.defaultGroup = group;
    navigator.mediaDevices.dispatchEvent(new Event('devicechange'));
    await seconds(1);
  }
  expect(states()).toEqual(expected);
});
