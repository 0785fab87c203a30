// The speech gate and lip sync, on recorded and synthetic voices and on noise. No browser, and nothing is timed.
import { NOISE_NAMES, makeNoise } from './speech/noises.ts';
import { NOISY_READERS, READERS, readRecording, synthetic } from './speech/recordings.ts';
import { labelled, mixed, scaled, spacedOut } from './speech/scenes.ts';
import { scoreNoise, scoreSpeech } from './speech/score.ts';

const VOICES = [
  ['en-us', 50],
  ['en-gb+m3', 10],
  ['en-us+f3', 50],
  ['de+f2', 99],
  ['fr+klatt', 50],
  ['en+croak', 50],
] as const;

export default async function speech(_args: string[], isQuick: boolean): Promise<object> {
  const some = <T>(all: readonly T[]): T[] => all.slice(0, isQuick ? 1 : undefined);
  const [readers, noisy, [dishes]] = [READERS, NOISY_READERS, ['noise_dishes']].map((names) =>
    some(names).map(readRecording),
  );
  const phrases = readers.map(spacedOut);
  const noises = some([
    ['dishes', dishes] as const,
    ...NOISE_NAMES.map((name) => [name, makeNoise(name, isQuick ? 5 : 180)] as const),
  ]);
  return {
    noise: Object.fromEntries(noises.map(([name, noise]) => [name, scoreNoise(noise)])),
    asRead: Object.fromEntries(readers.map((reader, i) => [READERS[i], scoreSpeech([labelled(reader)])])),
    recordedInNoise: Object.fromEntries(
      noisy.map((sound, i) => {
        const { vowelsOpenPercent } = scoreSpeech([labelled(sound)]);
        return [NOISY_READERS[i], { vowelsOpenPercent }];
      }),
    ),
    afterSilence: {
      readers: scoreSpeech(phrases),
      '30 dB quieter': scoreSpeech(phrases.map((scene) => scaled(scene, -30))),
      synthetic: scoreSpeech(some(VOICES).map(([voice, pitch]) => spacedOut(synthetic(voice, pitch)))),
    },
    overNoise: Object.fromEntries(
      noises.flatMap(([name, noise]) =>
        some(name === 'dishes' ? [20, 10, 5] : [10]).map((decibels) => [
          `${decibels} dB over ${name}`,
          scoreSpeech(phrases.map((scene) => mixed(scene, noise, decibels))),
        ]),
      ),
    ),
  };
}
