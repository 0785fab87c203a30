import { readFileSync } from 'node:fs';
import { Joint } from '@kinroom/core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchChromium } from '../../scripts/chromium.ts';
import { artifactPath } from '../support/browser.ts';
import { startLobbyServer } from '../support/cli.ts';
import { joinAs } from '../support/clients.ts';

let server, browser;
beforeAll(
  async () => ([server, browser] = await Promise.all([startLobbyServer('--bots', 3), launchChromium()])),
);
afterAll(() => Promise.all([server.stop(), browser.close()]));

test('a lone visitor has company, and can enter VR', async () => {
  const witness = await joinAs(server.url, 'lobby', 'witness', { observer: true });
  const page = await browser.newPage({ viewport: { width: 800, height: 450 } });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.addInitScript(
    `${readFileSync('node_modules/iwer/build/iwer.js', 'utf8')}
    window.device = new IWER.XRDevice(IWER.metaQuest3);
    device.stereoEnabled = true;
    device.installRuntime({ forceInstall: true });`,
  );
  await page.goto(`${server.url}/?name=<b>Ann</b>`);
  await expect.poll(() => page.textContent('#status'), { timeout: 30_000 }).toBe('4 in “lobby”');
  await expect.poll(() => Object.keys(witness.heard).length, { timeout: 20_000 }).toBe(4);
  await page.screenshot({ path: artifactPath('lobby/desktop.png') });

  const worn = () => [...witness.session.peers.values()].find(({ name }) => name === '<b>Ann</b>').appearance;
  await page.click('#outfit summary');
  const [top] = await page.selectOption('#outfit label:has-text("top") select', {
    index: Number(
      await page.$eval('#outfit label:has-text("top") select', (menu) => menu.selectedIndex === 0),
    ),
  });
  await expect.poll(() => worn().parts.top, { timeout: 20_000 }).toBe(top);
  await page.screenshot({ path: artifactPath('lobby/outfit.png') });

  await page.click('#enter-vr');
  await expect.poll(() => page.textContent('#enter-vr'), { timeout: 20_000 }).toBe('Exit VR');
  const armTurn = () => 1 - Math.abs(witness.heard['<b>Ann</b>'].at(-1).rotations[Joint.leftUpperArm][3]);
  const hanging = armTurn();
  await expect.poll(() => Math.abs(armTurn() - hanging), { timeout: 20_000 }).toBeGreaterThan(0.02);
  await page.screenshot({ path: artifactPath('lobby/vr.png') });
  expect(errors).toEqual([]);
});
