import { expect, test } from 'vitest';
import { JitterBuffer } from './jitter-buffer.ts';
import { SpeechGate } from '../capture/speech-gate.ts';

const tone = (index) => Float32Array.from({ length: 960 }, (_, i) => 0.3 * Math.cos((960 * index + i) / 37));
/** The tone's own largest step from one sample to the next is 0.008. */
const largestStep = (out) =>
  out.reduce((most, value, i) => Math.max(most, Math.abs(value - (out[i - 1] ?? 0))), 0);

/** `sounds` are in the order of their `arrival`. */
function play(sounds, seconds, rate = 48_000) {
  const buffer = new JitterBuffer(rate);
  const out = new Float32Array(seconds * rate);
  for (let i = 0; i + 128 <= out.length; i += 128) {
    const now = (1000 * i) / rate;
    while (sounds[0]?.arrival <= now) buffer.add({ heldMs: 0, leastDelayMs: 0, ...sounds.shift() }, now);
    buffer.render(out.subarray(i, i + 128), now);
  }
  const ms = (index) => (1000 * index) / rate;
  return {
    out,
    start: ms(out.findIndex(Boolean)),
    end: ms(out.findLastIndex(Boolean)),
    seconds: buffer.playedSeconds + buffer.concealedMs / 1000,
    delayMs: buffer.delayMs,
  };
}

/** Sound that breaks off is repeated for this long. */
const FADE_OUT_MS = 100;

const speech = (count, ms = 20) =>
  Array.from({ length: count }, (_, i) => ({ samples: tone(i), at: 60 + ms * i, arrival: ms * i + 90 }));

test.for([
  [48_000, 20],
  [44_100, 20],
  [48_000, 20.06],
  [48_000, 19.94],
])('at %i Hz, with sounds %d ms apart, speech plays on time and unbroken', ([rate, ms]) => {
  const { out, start, end, seconds, delayMs } = play(speech(500, ms), 11, rate);
  expect(delayMs).toBeLessThan(41);
  expect(Math.abs(start - 100)).toBeLessThan(4);
  expect(Math.abs(end - FADE_OUT_MS - 100 - 500 * ms)).toBeLessThan(18);
  expect(Math.abs(1000 * seconds - (end - FADE_OUT_MS - start))).toBeLessThan(6);
  expect(largestStep(out)).toBeLessThan(0.012);
});

test('a stall and lost packets make no click, and leave no delay', () => {
  const sounds = speech(150).filter((_, i) => i !== 20 && i !== 31);
  for (const sound of sounds) if (sound.at > 1000) sound.arrival = Math.max(sound.arrival, 1500);
  const { out, end } = play(sounds, 4);
  expect(largestStep(out)).toBeLessThan(0.012);
  expect(Math.abs(end - FADE_OUT_MS - 3100)).toBeLessThan(25);
});

test("a gate's pre-roll is skipped where it is quiet, and the rest of its delay is soon made up", () => {
  const sounds = speech(40);
  for (const sound of sounds) sound.arrival = Math.max(sound.arrival, 230);
  for (const sound of sounds.slice(0, 4)) sound.samples.fill(0);
  sounds[4].samples = sounds[4].samples.map((value, i) => (value * i) / 960);
  const { out, start, end } = play(sounds, 2);
  expect(start).toBeLessThan(230 + 12);
  expect(Math.abs(end - FADE_OUT_MS - 900)).toBeLessThan(18);
  expect(largestStep(out)).toBeLessThan(0.012);
});

test('sound waits for lips that are later than it', () => {
  const sounds = speech(40).map((sound) => ({ ...sound, leastDelayMs: 120 }));
  expect(Math.abs(play(sounds, 2).start - 180)).toBeLessThan(4);
});

test('garbage is held to a bearable level', () => {
  const sounds = speech(10);
  for (const sound of sounds) sound.samples = sound.samples.map((value, i) => (i % 99 ? 1e9 * value : NaN));
  const loud = play(sounds, 1).out.subarray(6000, 14_000);
  expect(Math.sqrt(loud.reduce((sum, value) => sum + value ** 2, 0) / loud.length)).toBeLessThan(0.36);
});

test.for([48_000, 44_100])('at %i Hz only speech is sent, from 40 ms before it began', (rate) => {
  const sent = [];
  const gate = new SpeechGate(rate, ({ samples, at }) => sent.push([samples[0], at]));
  for (let i = 0; i < 2 * rate; i += 128) {
    const block = Float32Array.from({ length: 128 }, (_, j) => (i + j) / rate);
    const now = (1000 * (i + 128)) / rate;
    gate.push(block, now, now > 1010 && now < 1510 ? now - 965 : 0);
  }
  expect(sent).toHaveLength(30);
  sent.forEach(([seconds, at], i) => {
    expect(1000 * seconds).toBeCloseTo(900 + 20 * i, 0);
    expect(at).toBeCloseTo(900 + 20 * i, 0);
  });
});
