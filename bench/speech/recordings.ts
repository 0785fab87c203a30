import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import decode from '@audio/decode-wav';
import { speak, type Sound } from '../../scripts/speech.ts';
import { DATA } from '../support/avatars.ts';

export const READERS = ['clean_librispeech_198', 'clean_librispeech_3436', 'clean_librispeech_5703'];
export const NOISY_READERS = ['noisy_voicebank_p232_001', 'noisy_voicebank_p232_013'];

/** Phrases that start with each kind of sound: hisses, stops, clusters, nasals and vowels. */
const PHRASES = 'Stop that. Six fish. Please go. Thank you. Have a look. Maybe not. Over here. Keep it. Yes.';

export function readRecording(name: string): Sound {
  const { channelData, sampleRate } = decode(readFileSync(join(DATA, 'speech', `${name}.wav`)));
  return { rate: sampleRate, samples: channelData[0] };
}

/** `voice` and `pitch` are espeak-ng's. */
export const synthetic = (voice: string, pitch = 50): Sound => speak(PHRASES, '-v', voice, '-p', `${pitch}`);
