// What a bot may be given to say, and how each kind becomes mono samples.
import { readFile } from 'node:fs/promises';
import decodeWav from '@audio/decode-wav';

/** Mono sound in memory. */
export interface SoundSamples {
  /** From -1 to 1, or as 16-bit PCM. */
  samples: Float32Array | Int16Array;
  /** From 4,000 to 384,000. */
  sampleRate: number;
}

/** What a bot can say: a WAV file by its path, its `file:` URL or its bytes, or samples. */
export type BotSound = string | URL | Uint8Array | ArrayBuffer | SoundSamples;

export type MonoSound = SoundSamples & { samples: Float32Array };

const RATES = [4000, 384_000];
const CONVERT = 'convert it to WAV, as with "ffmpeg -i FILE out.wav"';
const OTHER_FORMATS: [RegExp, string][] = [
  [/^(ID3|\xff[\xe0-\xff])/, 'MP3 or AAC'],
  [/^OggS/, 'Ogg'],
  [/^fLaC/, 'FLAC'],
  [/^FORM/, 'AIFF'],
  [/^.{4}ftyp/s, 'MP4'],
  [/^RIFX/, 'big-endian WAV'],
];

export async function readSound(given: BotSound): Promise<MonoSound> {
  const isFile = typeof given === 'string' || given instanceof URL;
  try {
    const source = isFile ? await readFile(given) : given;
    const isBytes = source instanceof Uint8Array || source instanceof ArrayBuffer;
    return checked(isBytes ? readWav(Buffer.from(new Uint8Array(source))) : source);
  } catch (cause) {
    throw new Error(`cannot say ${isFile ? String(given) : 'the sound'}: ${(cause as Error).message}`, {
      cause,
    });
  }
}

function checked(sound: SoundSamples): MonoSound {
  const { samples, sampleRate } = sound ?? {};
  if (!(samples instanceof Float32Array || samples instanceof Int16Array))
    throw new TypeError(
      "it must be a WAV file's path or bytes, or { samples, sampleRate } with a Float32Array or an Int16Array",
    );
  if (!(typeof sampleRate === 'number' && sampleRate >= RATES[0] && sampleRate <= RATES[1]))
    throw new RangeError(`its sample rate must be from ${RATES[0]} to ${RATES[1]}, not ${sampleRate}`);
  const scale = samples instanceof Int16Array ? 1 / 32_768 : 1;
  const mono = new Float32Array(samples);
  for (let i = 0; i < mono.length; i++) mono[i] = Math.max(-1, Math.min(1, scale * mono[i] || 0));
  return { samples: mono, sampleRate };
}

function readWav(file: Buffer): MonoSound {
  const start = file.toString('latin1', 0, 12);
  if (!/^(RIFF|RF64).{4}WAVE/s.test(start)) {
    const format = OTHER_FORMATS.find(([signature]) => signature.test(start))?.[1];
    throw new Error(file.length === 0 ? 'it is empty' : `it is ${format ?? 'not a WAV file'}: ${CONVERT}`);
  }
  const { channelData, sampleRate } = decodeWav(withoutOtherChunks(file));
  if (channelData.length === 0) throw new Error('it holds no sound');
  const [samples, ...others] = channelData;
  for (let i = 0; i < samples.length && others.length > 0; i++) {
    for (const other of others) samples[i] += other[i];
    samples[i] /= channelData.length;
  }
  return { samples, sampleRate };
}

/** The decoder loses its way at a chunk of odd length, as a title often is, and misreads an unaligned `Buffer`. */
function withoutOtherChunks(file: Buffer): Uint8Array {
  const chunks = new Map<string, Buffer>();
  for (let at = 12; at + 8 <= file.length;) {
    const name = file.toString('latin1', at, at + 4);
    const size = file.readUInt32LE(at + 4);
    // A program that streams its output leaves the size at 0.
    const end = name === 'data' && size === 0 ? file.length : at + 8 + size;
    if (!chunks.has(name)) chunks.set(name, file.subarray(at, end));
    at = end + Number(size % 2 === 1 && file[end] === 0);
  }
  const [format, data] = [chunks.get('fmt '), chunks.get('data')];
  if (!format || !data)
    throw new Error(`it is cut short or damaged: it has no ${format ? 'data' : 'fmt'} chunk`);
  return new Uint8Array(Buffer.concat([Buffer.from('RIFF\0\0\0\0WAVE'), format, data]));
}
