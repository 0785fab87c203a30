import { MICROPHONE_MESSAGES, VOICE_MESSAGES } from '../visit/error-messages.ts';
import { serverUrl } from '../visit/page-url.ts';
import type { Visit } from '../visit/visit.ts';
import { byId, copied, setText } from './dom.ts';

type Switch = [isOn: () => boolean, set: (isOn: boolean) => void];

/** Quotes a word for a shell, since the room's name comes from the link. */
const quoted = (word: string): string =>
  /^[\w.:/-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** The settings panel. Returns what brings it up to date. */
export function settingsForm(visit: Visit): () => void {
  const comfort = (key: 'personalSpace' | 'nameTags'): Switch => [
    () => visit.settings.comfort[key],
    (isOn) => visit.setComfort({ [key]: isOn }),
  ];
  const share = (key: 'face' | 'gaze'): Switch => [
    () => visit.room?.share[key] ?? false,
    (isOn) => {
      if (visit.room) visit.room.share[key] = isOn;
    },
  ];
  const switches: Record<string, Switch> = {
    'personal-space': comfort('personalSpace'),
    'name-tags': comfort('nameTags'),
    'hide-uploads': [() => visit.settings.hideUploads === true, (isOn) => visit.hideUploads(isOn)],
    'share-face': share('face'),
    'share-gaze': share('gaze'),
    seated: [() => visit.seated, (isOn) => visit.setSeated(isOn)],
    'show-figures': [() => visit.showsFigures, (isOn) => visit.showFigures(isOn)],
  };
  for (const [id, [, set]] of Object.entries(switches)) {
    const input = byId<HTMLInputElement>(id);
    input.onchange = () => set(input.checked);
  }
  const volume = byId<HTMLInputElement>('volume');
  volume.oninput = () => visit.setVolume(volume.valueAsNumber);
  const isUnpaired = (): boolean => visit.room?.bridge.state === 'unpaired';
  byId('pair').onclick = () => void (isUnpaired() ? visit.pair() : visit.unpair());
  byId('copy-command').onclick = async () =>
    visit.say(
      (await copied(byId('pair-command').textContent)) ? 'Copied.' : 'Select the command and copy it.',
    );

  return () => {
    for (const [id, [isOn]] of Object.entries(switches)) byId<HTMLInputElement>(id).checked = isOn();
    volume.valueAsNumber = visit.settings.volume;
    setText(byId('voice-advice'), VOICE_MESSAGES[visit.room?.voice.state ?? 'off'] ?? '');
    setText(byId('microphone-advice'), MICROPHONE_MESSAGES[visit.room?.microphone.state ?? 'off'] ?? '');
    const { pairingCode, link, room } = visit;
    setText(
      byId('pair'),
      isUnpaired() ? 'Pair a phone' : room?.bridge.state === 'paired' ? 'Unpair' : 'Cancel pairing',
    );
    byId('pairing').hidden = !pairingCode;
    const flags = `--url ${serverUrl()} --room=${quoted(link.room)} --pair ${pairingCode}`;
    setText(byId('pair-command'), `kinroom bridge ${flags}${link.token ? ' --token YOUR_TOKEN' : ''}`);
  };
}
