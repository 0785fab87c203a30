// Two pages in Chromium on loopback: how late speech is heard, beside WebRTC's, and how far it is from the lips.
// Then the same speech over a simulated link that loses packets.
import { readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { VOICE_PACKET_MS, seededRandom } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { SAMPLE_RATE } from '@kinroom/solver-worker/voice';
import { build } from 'vite';
import { launchChromium } from '../scripts/chromium.ts';
import { speak, toWav } from '../scripts/speech.ts';
import { encodeVoice, missingShare, playOverLink } from '../tests/support/voice-link.ts';
import { DATA } from './support/avatars.ts';
import { between, onsetDelays, runningDelays, spread } from './voice/delays.ts';
import type { VoicePage } from './voice/page.ts';

declare const voicePage: VoicePage;

const WORDS = { full: 12, quick: 2 };
const WORD_MS = 1200;
const READERS = ['198', '3436', '5703'];
const HISS = 0.001;
const LOSSES = [0, 0.02, 0.1];
const LEG = { delayMs: 20, jitterMs: 10 };

/** With the hiss of a quiet microphone, as nothing real is digitally silent. */
function joined(parts: Float32Array[], spacing = 0): Float32Array<ArrayBuffer> {
  const lengthOf = ({ length }: Float32Array): number => spacing || length;
  const all = new Float32Array(parts.reduce((sum, part) => sum + lengthOf(part), 0));
  parts.reduce((at, part) => (all.set(part, at), at + lengthOf(part)), 0);
  const random = seededRandom(1);
  return all.map((sample) => sample + HISS * (random() - 0.5));
}

/** Both legs lose packets, and nothing repeats them: this is what concealment does alone. */
async function underLoss(speech: Float32Array, losses: number[]) {
  const packets = await encodeVoice(speech);
  const percent = (share: number): number => Number((100 * share).toFixed(2));
  const report: Record<string, object> = {};
  for (const loss of losses) {
    const { heard, stats, aims } = await playOverLink(packets, { ...LEG, loss });
    report[`${100 * loss} %`] = {
      lostPercent: percent(stats.lostPackets / packets.length),
      concealedPercent: percent(stats.concealedMs / (VOICE_PACKET_MS * packets.length)),
      missingPercent: percent(missingShare(speech, heard, aims)),
      delayMs: spread(aims).median,
    };
  }
  return report;
}

export default async function voice(args: string[], isQuick: boolean): Promise<object> {
  const { values } = parseArgs({ args, options: { libopus: { type: 'boolean' } } });
  const recordings = isQuick
    ? [toWav(speak('Father saw a calm harbour'))]
    : READERS.map((reader) => readFileSync(join(DATA, 'speech', `clean_librispeech_${reader}.wav`)));
  const outDir = join(import.meta.dirname, '../.cache/bench-voice');
  await build({
    configFile: false,
    root: join(import.meta.dirname, 'voice'),
    logLevel: 'error',
    worker: { format: 'es' },
    build: { outDir, emptyOutDir: true },
  });
  const server = createServer({ staticDir: outDir, logLevel: 'silent' });
  const url = await server.listen(0);
  const browser = await launchChromium(
    '--autoplay-policy=no-user-gesture-required',
    '--disable-features=WebRtcHideLocalIpsWithMdns',
    '--allow-loopback-in-peer-connection',
  );
  try {
    const context = await browser.newContext({ permissions: ['microphone'] });
    if (values.libopus)
      await context.route('**/voice-script*.js', async (route) => {
        const response = await route.fetch();
        const without = 'delete globalThis.AudioEncoder; delete globalThis.AudioDecoder;';
        await route.fulfill({ response, body: without + (await response.text()) });
      });
    const [speaker, listener] = [await context.newPage(), await context.newPage()];
    for (const page of [speaker, listener]) {
      await page.goto(url);
      await page.evaluate(() => voicePage.join());
    }
    const offer = await speaker.evaluate(() => voicePage.openMicrophone());
    const answer = await listener.evaluate((sdp) => voicePage.answer(sdp), offer);
    await speaker.evaluate((sdp) => voicePage.accept(sdp), answer);
    const [word, ...readings] = await Promise.all(
      [toWav(speak('ah')), ...recordings].map((wav) =>
        speaker.evaluate((bytes) => voicePage.decode(bytes), Uint8Array.from(wav)),
      ),
    );
    const speech = joined(readings);
    const words = joined(
      Array(isQuick ? WORDS.quick : WORDS.full).fill(word),
      (WORD_MS * SAMPLE_RATE) / 1000,
    );
    const speechSpan = await speaker.evaluate((samples) => voicePage.say(samples), speech);
    const { outputMs, stats } = await listener.evaluate(() => voicePage.state());
    const wordsSpan = await speaker.evaluate((samples) => voicePage.say(samples), words);
    const loadAverage = loadavg()[0];
    const { said, captured } = await speaker.evaluate(() => voicePage.series);
    const { ear, webrtcEar, mouth } = await listener.evaluate(() => voicePage.series);
    await context.close();

    const running = (from = said, to = ear, leastMs = 0, mostMs = 500) =>
      spread(runningDelays(between(from, ...speechSpan), to, leastMs, mostMs));
    const starts = (from = said, to = ear) =>
      spread(onsetDelays(between(from, ...wordsSpan), between(to, ...wordsSpan), WORD_MS));
    const [mouthToEarMs, capture] = [running(), running(said, captured, -20, 100).median];
    return {
      loadAverage,
      mouthToEarMs,
      soundAfterLipsMs: running(mouth, ear, -150, 150),
      afterSilence: { mouthToEarMs: starts(), soundAfterLipsMs: starts(mouth) },
      webrtc: { mouthToEarMs: running(said, webrtcEar), wordsHeard: starts(said, webrtcEar).count },
      stagesMs: {
        capture,
        framing: VOICE_PACKET_MS,
        encodingAndRelay: Math.round(stats.transitMs - VOICE_PACKET_MS),
        decodingAndBuffer: Math.round(stats.delayMs - stats.transitMs),
        codecLookaheadAndPanner: Math.round(mouthToEarMs.median - capture - stats.delayMs - outputMs),
        output: Math.round(outputMs),
      },
      concealedMs: Math.round(stats.concealedMs),
      underLoss: await underLoss(speech, isQuick ? [0.02] : LOSSES),
    };
  } finally {
    await browser.close();
    await server.close();
  }
}
