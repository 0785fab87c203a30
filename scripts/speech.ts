import { execFileSync } from 'node:child_process';
import { ensurePrograms, onPath, type Program } from './programs.ts';

const HEADER_BYTES = 44;

export const ESPEAK: Program = {
  name: 'espeak-ng',
  variable: 'ESPEAK_NG',
  places: () => [onPath('espeak-ng')],
  debianPackages: 'espeak-ng',
};

/** Mono, from −1 to 1. */
export interface Sound {
  rate: number;
  samples: Float32Array;
}

/** Phonemes go in double square brackets. `args` are espeak-ng's own. */
export function speak(text: string, ...args: string[]): Sound {
  const wav = execFileSync(ensurePrograms(ESPEAK)[0], ['--stdout', ...args], {
    input: text,
    maxBuffer: 2 ** 26,
  });
  const samples = Float32Array.from(
    { length: (wav.length - HEADER_BYTES) >> 1 },
    (_, i) => wav.readInt16LE(HEADER_BYTES + 2 * i) / 32_768,
  );
  return { rate: wav.readUInt32LE(24), samples };
}

/** 16-bit PCM, as Chromium's fake microphone plays it. */
export function toWav({ rate, samples }: Sound): Buffer {
  const wav = Buffer.alloc(HEADER_BYTES + 2 * samples.length);
  wav.write('RIFF');
  wav.writeUInt32LE(wav.length - 8, 4);
  wav.write('WAVEfmt ', 8);
  // The chunk's size; PCM and one channel; samples and bytes a second; two bytes and 16 bits a sample.
  [16, 0x1_0001, rate, 2 * rate, 0x10_0002].forEach((field, i) => wav.writeUInt32LE(field, 16 + 4 * i));
  wav.write('data', 36);
  wav.writeUInt32LE(2 * samples.length, 40);
  samples.forEach((sample, i) => wav.writeInt16LE(Math.round(sample * 32_767), HEADER_BYTES + 2 * i));
  return wav;
}
