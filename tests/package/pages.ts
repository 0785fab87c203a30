// Pages of apps that use the installed package, on a desktop or in an emulated headset.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { installProbe } from '../../bench/load/probe.ts';
import { launchChromium } from '../../scripts/chromium.ts';
import { artifactPath } from '../support/browser.ts';
import { drawSeldom } from '../support/drawing.ts';
import { ROOT } from './programs.ts';

export const SOON = { timeout: 50_000 };

const QUEST = `${readFileSync(join(ROOT, 'node_modules/iwer/build/iwer.min.js'), 'utf8')};
  window.device = new IWER.XRDevice(IWER.metaQuest3);
  device.installRuntime({ forceInstall: true });`;

export const launchWithMicrophone = (...flags) =>
  launchChromium(
    '--use-fake-device-for-media-stream',
    '--use-fake-ui-for-media-stream',
    '--autoplay-policy=no-user-gesture-required',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ...flags,
  );

/** The test fails if the page has an error, misses a file, or asks for one from outside this machine. */
export async function openPage(
  browser,
  address,
  { isHeadset = false, prepare, viewport = { width: 320, height: 200 } } = {},
) {
  const page = await browser.newPage({ viewport });
  const [faults, loaded] = [[], []];
  onTestFinished(async () => {
    const untilNow = [...faults];
    await page.close();
    expect(untilNow).toEqual([]);
  });
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => line.type() === 'error' && faults.push(line.text()));
  page
    .context()
    .on(
      'request',
      (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && faults.push(request.url()),
    );
  page
    .context()
    .on('response', (response) => (response.status() < 400 ? loaded : faults).push(response.url()));
  if (isHeadset) await page.addInitScript(QUEST);
  await page.addInitScript(installProbe);
  await page.addInitScript(drawSeldom);
  if (prepare) await page.addInitScript(prepare);
  await page.goto(address, SOON);
  return { page, faults, loaded };
}

/** Draws a frame, to artifacts/examples. */
export async function photograph(page, name) {
  await page.evaluate(async () => {
    window.drawsAlways = true;
    await new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame));
    window.drawsAlways = false;
  });
  await page.screenshot({ path: artifactPath(`examples/${name}.png`) });
}

/** Opens an app, which must come to show someone moving, on one three.js, with the weights and without an error. */
export async function expectMoving(browser, address) {
  const { page, faults, loaded } = await openPage(browser, address);
  const hasMoved = () => page.evaluate('probe.movedAt > 0').catch(() => false);
  await expect.poll(async () => faults[0] ?? hasMoved(), SOON).toBeTruthy();
  expect(faults).toEqual([]);
  // webpack names a file by its hash alone.
  await expect.poll(() => loaded.join(), SOON).toMatch(/body-prior|\/[\da-f]{20}\.bin/);
  expect(await page.evaluate('probe.copiesOfThree')).toBe(1);
  return page;
}

/** The worklets and a figure's code load only now. */
export async function expectOptionalParts(page) {
  await page.evaluate(async () => {
    room.voice.enabled = true;
    await Promise.all([room.microphone.start(), room.showAsSkeleton(room.me)]);
  });
  const parts = () => page.evaluate(() => [room.microphone.state, room.voice.state, Boolean(room.me.figure)]);
  await expect.poll(parts, SOON).toEqual(['on', 'on', true]);
}
