import { afterEach, expect, test, vi } from 'vitest';
import { holdAudioSession, holdPlaybackSession } from './audio-session.ts';

afterEach(() => void vi.unstubAllGlobals());

function page(type, permission = 'prompt') {
  const audioSession = { type };
  vi.stubGlobal('navigator', { audioSession, permissions: { query: async () => ({ state: permission }) } });
  return audioSession;
}

test.for([
  ['auto', 'prompt', ['playback', 'play-and-record', 'playback', 'auto']],
  ['auto', 'granted', ['play-and-record', 'play-and-record', 'play-and-record', 'auto']],
  ['ambient', 'prompt', ['ambient', 'ambient', 'ambient', 'ambient']],
])(
  'from %s, with the permission at %s, voice and then the microphone give %j',
  async ([type, permission, expected]) => {
    const audioSession = page(type, permission);
    const [voice, microphone] = [new AbortController(), new AbortController()];
    await holdPlaybackSession(voice.signal);
    const types = [audioSession.type];
    holdAudioSession('play-and-record', microphone.signal);
    types.push(audioSession.type);
    for (const holder of [microphone, voice]) {
      holder.abort();
      types.push(audioSession.type);
    }
    expect(types).toEqual(expected);
  },
);
