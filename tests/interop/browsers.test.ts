// Firefox and WebKitGTK, each in a room with a Chromium page.
import { writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { SphereGeometry } from 'three';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { speak, toWav } from '../../scripts/speech.ts';
import { blockAvatar, pngOf } from '../support/block-avatar.ts';
import { artifactPath, savePhoto, startHarness } from '../support/browser.ts';
import { scratchFolder, startLobbyServer } from '../support/cli.ts';
import { expectSameBitsAsNode } from '../support/same-bits.ts';
import { startDesktop } from './desktop.ts';
import { ENGINES, openEngine } from './webdriver.ts';

const SPEECH = artifactPath('engines/speech.wav');
const dataDir = scratchFolder(afterAll);
const expectSoon = (read) => expect.poll(read, { timeout: 30_000, interval: 200 });

let harness, desktop;
beforeAll(async () => {
  writeFileSync(SPEECH, toWav(speak('Father saw a calm harbour')));
  desktop = await startDesktop();
  harness = await startHarness({ logLevel: 'silent', dataDir }, [
    '--use-fake-device-for-media-stream',
    '--use-fake-ui-for-media-stream',
    '--autoplay-policy=no-user-gesture-required',
    `--use-file-for-fake-audio-capture=${SPEECH}`,
  ]);
});
afterAll(() => Promise.all([harness?.stop(), desktop?.stop()]));

function watchForErrors() {
  window.errors = [];
  addEventListener('error', ({ message }) => errors.push(message));
  addEventListener('unhandledrejection', ({ reason }) => errors.push(String(reason)));
  console.error = (...words) => errors.push(words.join(' '));
}

describe.each(ENGINES)('%s', (engine) => {
  let page, chromium;
  const inBothDirections = () => [
    [page, chromium, engine],
    [chromium, page, 'Chromium'],
  ];
  beforeAll(async () => {
    [page, chromium] = await Promise.all([openEngine(engine, desktop.env), harness.open()]);
    await page.goto(harness.url);
    await page.evaluate(watchForErrors);
  });
  afterAll(() => Promise.all([page?.close(), harness.closePages()]));

  test('decodes every tier to the same bits as Node', () => expectSameBitsAsNode(page));

  test('joins, and each draws the other where they walk', async () => {
    for (const [own, , name] of inBothDirections()) {
      await own.evaluate(
        (options) => {
          app.camera.position.y = 1.6;
          return app.join({ ...options, playerRig: app.playerRig, voice: true });
        },
        { room: engine, name },
      );
    }
    for (const [walker, watcher, name] of inBothDirections()) {
      for (const x of name === engine ? [2, 0.5] : [-2, -0.5]) {
        await walker.evaluate((to) => void (app.playerRig.position.x = to), x);
        const drawnAt = (who) =>
          app.member(who)?.object.worn?.length > 1 ? app.drawnJoint(app.member(who), 'head').x : 99;
        await expectSoon(() => watcher.evaluate(drawnAt, name)).toBeCloseTo(x, 1);
      }
    }
    savePhoto(
      `engines/${engine}-outfits.png`,
      await page.evaluate(() => app.photo([0, 1.2, -3.5], [0, 1, 0])),
    );
  });

  test('sends poses as datagrams if it has WebTransport', async () => {
    const hasWebTransport = await page.evaluate(() => 'WebTransport' in window);
    expect(hasWebTransport).toBe(engine === 'Firefox');
    await expectSoon(() => page.evaluate(() => app.room.stats.transport)).toBe(
      hasWebTransport ? 'datagrams' : 'websocket',
    );
  });

  test("plays Chromium's voice through the speaker", async () => {
    await expectSoon(() => page.evaluate(() => app.room.voice.state)).toMatch(/^(on|suspended)$/);
    // Sound needs a gesture.
    await page.click('canvas');
    await expectSoon(() => page.evaluate(() => app.room.voice.state)).toBe('on');
    desktop.loudSamples = 0;
    await chromium.evaluate(() => app.room.microphone.start());
    await expectSoon(() =>
      page.evaluate(() => app.room.voice.secondsHeard(app.member('Chromium'))),
    ).toBeGreaterThan(1);
    await expectSoon(() => desktop.loudSamples).toBeGreaterThan(20_000);
    await chromium.evaluate(() => app.room.microphone.stop());
  });

  test('is heard in Chromium, from its microphone', async () => {
    await page.evaluate(() => app.room.microphone.start());
    const heard = async () => {
      await desktop.say(SPEECH);
      return chromium.evaluate((name) => app.room.voice.secondsHeard(app.member(name)), engine);
    };
    await expectSoon(heard).toBeGreaterThan(1);
    await page.evaluate(() => app.room.microphone.stop());
  });

  test('uploads an avatar, and draws its own and the one from Chromium', async () => {
    for (const [wearer, watcher, name] of inBothDirections()) {
      const colour = name === engine ? [255, 0, 0, 255] : [0, 0, 255, 255];
      const png = await pngOf(64, (x) => (x % 16 ? colour : [255, 255, 255, 255]));
      const glb = await blockAvatar({
        pieces: [{ on: 'Head', geometry: new SphereGeometry(20), png }],
        edit: (json) => void (json.asset.copyright = engine),
      });
      await wearer.evaluate(
        (bytes) => app.room.wear(new File([Uint8Array.from(bytes)], 'me.glb')).then(() => {}),
        [...new Uint8Array(glb)],
      );
      await expectSoon(() => watcher.evaluate((who) => app.member(who).shownAs, name)).toBe('avatar');
    }
    const fewestOfEitherColour = async () => {
      savePhoto(
        `engines/${engine}-uploads.png`,
        await page.evaluate(() => app.photo([0, 1.2, -3.5], [0, 1, 0])),
      );
      const pixels = await sharp(artifactPath(`engines/${engine}-uploads.png`))
        .removeAlpha()
        .raw()
        .toBuffer();
      const count = (channel) =>
        pixels.filter((value, at) => at % 3 === channel && value > 120 && pixels[at - channel + 1] < 60)
          .length;
      return Math.min(count(0), count(2));
    };
    await expectSoon(fewestOfEitherColour).toBeGreaterThan(1000);
  });

  test('has had no error', async () => {
    const errorsOf = () => [
      ...(window.errors ?? []),
      ...app.events.filter((event) => event.startsWith('error')),
    ];
    expect([await page.evaluate(errorsOf), await chromium.evaluate(errorsOf), harness.pageErrors]).toEqual([
      [],
      [],
      [],
    ]);
  });

  test('shows the lobby, and joins its bot', async () => {
    const server = await startLobbyServer('--bots', 1, '--drain-seconds', 0);
    onTestFinished(() => server.stop());
    await page.goto(`${server.url}/?name=Ann`);
    await page.evaluate(watchForErrors);
    await expectSoon(() => page.evaluate(() => Boolean(window.lobby))).toBe(true);
    const others = () => lobby.visit.people.map((one) => one.hasPose && one.shownAs);
    await expectSoon(() => page.evaluate(others)).toEqual(['outfit']);
    await page.screenshot({ path: artifactPath(`engines/${engine}-lobby.png`) });
    expect(await page.evaluate(() => errors)).toEqual([]);
  });
});
