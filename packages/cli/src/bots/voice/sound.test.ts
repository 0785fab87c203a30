import { expect, test } from 'vitest';
import { resample } from './resample.ts';
import { readSound } from './sound.ts';

const wave = (seconds, hertz = 440) => 0.5 * Math.sin(2 * Math.PI * hertz * seconds);

function chunk(name, body, { size = body.length, isPadded = true } = {}) {
  const header = Buffer.from(`${name}size`);
  header.writeUInt32LE(size, 4);
  return Buffer.concat([header, body, Buffer.alloc(isPadded ? body.length % 2 : 0)]);
}

function wav({
  rate = 44_100,
  channels = 1,
  bits = 16,
  isFloat = false,
  isExtensible = false,
  magic = 'RIFF',
  ...rest
} = {}) {
  const { before = [], after = [], size, tag = isFloat ? 3 : 1 } = rest;
  const width = bits / 8;
  const format = Buffer.alloc(isExtensible ? 40 : 16);
  format.writeUInt16LE(isExtensible ? 0xfffe : tag, 0);
  format.writeUInt16LE(channels, 2);
  format.writeUInt32LE(rate, 4);
  format.writeUInt16LE(channels * width, 12);
  format.writeUInt16LE(bits, 14);
  if (isExtensible) format.writeUInt16LE(tag, 24);
  const data = Buffer.alloc((rate / 25) * channels * width);
  for (let at = 0; at < data.length; at += width) {
    const value = wave(Math.floor(at / width / channels) / rate);
    if (isFloat) data[bits === 32 ? 'writeFloatLE' : 'writeDoubleLE'](value, at);
    else if (bits === 8) data[at] = Math.round(128 + 127 * value);
    else data.writeIntLE(Math.round(value * 2 ** (bits - 1)), at, width);
  }
  return chunk(
    magic,
    Buffer.concat([
      Buffer.from('WAVE'),
      chunk('fmt ', format),
      ...before,
      chunk('data', data, { size }),
      ...after,
    ]),
  );
}

const title = Buffer.from('INFOINAM odd.');

test.for([
  {},
  { rate: 8000, bits: 8 },
  { rate: 48_000, channels: 2, bits: 24 },
  { rate: 96_000, channels: 6, bits: 24, isExtensible: true },
  { rate: 22_050, bits: 32 },
  { rate: 16_000, bits: 32, isFloat: true, before: [chunk('fact', Buffer.alloc(6))] },
  { bits: 64, isFloat: true, isExtensible: true },
  { before: [chunk('LIST', title)], after: [chunk('id3 ', title)] },
  { before: [chunk('LIST', title, { isPadded: false })] },
  { size: 0 },
  { magic: 'RF64', size: 0xffff_ffff },
])('every kind of WAV file gives the same sound at 48 kHz: %#', async (options) => {
  const sound = await readSound(wav(options));
  expect(sound.samples.length / sound.sampleRate).toBeCloseTo(0.04, 6);
  const errors = resample(new Float32Array(960), sound, 48_000, 480).map((value, i) =>
    Math.abs(value - wave((480 + i) / 48_000)),
  );
  expect(Math.max(...errors)).toBeLessThan(0.01);
});

test('what is too high for 48 kHz is filtered out', () => {
  const samples = Float32Array.from({ length: 4000 }, (_, i) => wave(i / 96_000, 40_000));
  expect(
    Math.max(...resample(new Float32Array(960), { samples, sampleRate: 96_000 }, 48_000, 480)),
  ).toBeLessThan(0.005);
});

test('samples in memory are scaled and kept in range', async () => {
  const read = async (samples) => [...(await readSound({ samples, sampleRate: 8000 })).samples];
  expect(await read(Int16Array.of(-16_384))).toEqual([-0.5]);
  expect(await read(Float32Array.of(NaN, 3, 0.25))).toEqual([0, 1, 0.25]);
});

test.for([
  ['MP3', Buffer.from('ID3 and so on')],
  ['Ogg', Buffer.from('OggS')],
  ['not a WAV file', Buffer.from('hello')],
  ['empty', new ArrayBuffer(0)],
  ['no data chunk', wav().subarray(0, 40)],
  ['holds no sound', wav().subarray(0, 44)],
  ['Unsupported WAV format', wav({ tag: 0x55 })],
  ['sample rate', { samples: new Float32Array(1) }],
  ['Float32Array', [0, 1]],
])('a sound that cannot be said is refused: %s', ([cause, given]) =>
  expect(readSound(given)).rejects.toThrow(cause),
);
