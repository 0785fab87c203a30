import { microphonePermission } from './microphone/permission.ts';

type SessionType = 'playback' | 'play-and-record';

/** Safari's. Left at `auto`, it plays no Web Audio while an iPhone's silent switch is on. */
const audioSession = () => (navigator as { audioSession?: { type: string } }).audioSession;
const holders = new Set<{ type: SessionType }>();
let ownType = 'auto';

/** Sets the page's audio session until `signal` aborts, unless the app has set one itself. Recording outranks playback. */
export function holdAudioSession(type: SessionType, signal: AbortSignal): void {
  const session = audioSession();
  if (!session || signal.aborted) return;
  const holder = { type };
  holders.add(holder);
  signal.addEventListener('abort', () => (holders.delete(holder), apply(session)));
  apply(session);
}

/** For a page that plays voices. `playback` ends any capture, so it is not for a page that may have one of its own. */
export async function holdPlaybackSession(signal: AbortSignal): Promise<void> {
  if (!audioSession()) return;
  const mayCapture = (await microphonePermission()) === 'granted';
  holdAudioSession(mayCapture ? 'play-and-record' : 'playback', signal);
}

function apply(to: { type: string }): void {
  if (to.type !== ownType && to.type !== 'auto') return;
  const isRecording = [...holders].some(({ type }) => type === 'play-and-record');
  to.type = ownType = isRecording ? 'play-and-record' : holders.size > 0 ? 'playback' : 'auto';
}
