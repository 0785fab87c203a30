import { readFileSync, writeFileSync } from 'node:fs';
import { createToken } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../scripts/chromium.ts';
import { speak, toWav } from '../../scripts/speech.ts';
import { artifactPath } from '../support/browser.ts';
import { scratchFolder, startLobbyServer, startServer } from '../support/cli.ts';
import { joinAs } from '../support/clients.ts';
import { faintText } from '../support/contrast.ts';
import { drawSeldom } from '../support/drawing.ts';
import { openHeadset, openWatchedPage } from '../support/headset.ts';
import { startProxy } from '../support/proxy.ts';
import { crampedControls } from '../support/touch-targets.ts';
import { avatarFile } from '../support/uploads.ts';

const secret = 'a secret that is long enough for this test';
const ANN = '<b>Ann</b> 🌸';
const MARYAM = 'مريم';
const UNDRAWN = `addEventListener('DOMContentLoaded', () => window.lobby && (lobby.world.scene.visible = false))`;

let server, browser;
beforeAll(async () => {
  const speech = artifactPath('lobby/speech.wav');
  writeFileSync(speech, toWav(speak('Hello there. How are you this evening? Come over to the fire.')));
  [server, browser] = await Promise.all([
    startLobbyServer('--secret', secret, '--max-members', 2),
    launchChromium(
      '--use-fake-device-for-media-stream',
      `--use-file-for-fake-audio-capture=${speech}`,
      '--autoplay-policy=no-user-gesture-required',
    ),
  ]);
});
afterAll(() => Promise.all([server.stop(), browser.close()]));

const soon = (read) => expect.poll(read, { timeout: 30_000, interval: 50 });
const linkTo = async (url, room, claims = {}) =>
  `${url}/?room=${room}&token=${await createToken({ secret, room, ...claims })}`;
const phaseOf = (page) => soon(() => page.getAttribute('body', 'data-phase'));
const focusOf = (page) =>
  page.evaluate(() => document.activeElement.id || document.activeElement.textContent.trim());
const placeOf = (page) => page.evaluate(() => ({ ...lobby.world.playerRig.position }));

/** What a page makes of the other person in its room. */
const otherOn = (page) =>
  page.evaluate(() => {
    const { visit, world } = lobby;
    const [other] = visit.people;
    const tags = world.scene.getObjectByName('name tags');
    if (!other) return { tags: tags.geometry.instanceCount };
    const { id, name, away, speaking, hasPose, appearance } = other;
    const head = other.jointPosition('head');
    return {
      id,
      name,
      away,
      speaking,
      hasPose,
      z: head.z,
      top: appearance.parts.top,
      handOverHead: other.jointPosition('rightHand').y - head.y,
      heard: visit.room.voice.secondsHeard(other),
      tags: tags.geometry.instanceCount,
      tagOverHead: tags.feet.getY(0) - head.y,
      tagSpeaks: tags.looks.getZ(0) === 1,
    };
  });

async function openDesktop(url, options) {
  const desktop = await openWatchedPage(browser, url, {
    viewport: { width: 480, height: 420 },
    before: UNDRAWN,
    reducedMotion: 'reduce',
    ...options,
  });
  onTestFinished(() => desktop.page.close());
  return desktop;
}

test('a whole visit, by a headset and a desktop', { timeout: 180_000 }, async () => {
  const proxy = await startProxy(server.url);
  const links = await Promise.all([proxy, server].map(({ url }) => linkTo(url, 'evening')));
  const [desktop, headset] = await Promise.all([
    openDesktop(links[0]),
    openHeadset(browser, links[1], {
      viewport: { width: 480, height: 320 },
      permissions: ['microphone'],
    }),
  ]);
  onTestFinished(() => headset.page.close());
  await headset.draw(false);
  const { page } = desktop;
  const seenByDesktop = () => otherOn(page);
  const seenByHeadset = () => otherOn(headset.page);

  // Dress and join.
  await page.fill('#name', ANN);
  await page.getByRole('radio', { name: 'Hoodie' }).check();
  await page.waitForFunction(() => lobby.world.scene.getObjectByProperty('isSkinnedMesh', true));
  expect(await faintText(page)).toEqual([]);
  const [vrm] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download as VRM' }).click(),
  ]);
  expect(readFileSync(await vrm.path()).includes(`"meta":{"name":"${ANN}"`)).toBe(true);
  await page.press('#name', 'Enter');
  await headset.page.fill('#name', MARYAM);
  await headset.page.getByRole('radio', { name: 'Sweater' }).check();
  await headset.page.click('#join');
  await soon(seenByDesktop).toMatchObject({ name: MARYAM, top: 'sweater', hasPose: true, tags: 1 });
  await soon(seenByHeadset).toMatchObject({ name: ANN, top: 'hoodie', hasPose: true, tags: 1 });
  expect(await page.textContent('#status')).toBe('2 here');
  expect((await seenByDesktop()).tagOverHead).toBeCloseTo(0.3, 1);
  expect(await page.isVisible('#hud .invite')).toBe(false);
  expect(page.url()).not.toContain('token');

  // Talk.
  await headset.page.click('#microphone');
  await headset.enterVr();
  await soon(seenByDesktop).toMatchObject({ speaking: true, tagSpeaks: true });
  await soon(async () => (await seenByDesktop()).heard).toBeGreaterThan(0.3);
  await page.keyboard.press('m');
  await soon(() => page.textContent('#notice')).toContain('The microphone is blocked');

  // Move.
  const start = await placeOf(page);
  await page.evaluate(() => lobby.world.playerRig.rotation.set(0, 0, 0));
  // A checkbox keeps the focus, and takes no letters.
  await page.click('[aria-controls=settings]');
  await page.check('#hide-uploads');
  await page.keyboard.down('w');
  await soon(async () => (await seenByHeadset()).z).toBeLessThan(start.z - 1.5);
  await page.keyboard.up('w');
  await headset.place('right', [0.3, 2, -0.1]);
  await soon(async () => (await seenByDesktop()).handOverHead).toBeGreaterThan(0.2);
  await page.keyboard.press('3');
  await soon(async () => (await seenByHeadset()).handOverHead).toBeGreaterThan(0.1);

  // Swap a part.
  await page.click('[aria-controls=outfit]');
  await page.getByRole('radio', { name: 'Jacket' }).check();
  await soon(seenByHeadset).toMatchObject({ top: 'jacket' });
  await page.keyboard.press('Escape');
  expect(await focusOf(page)).toBe('Outfit');

  // Block, from the headset, and undo it.
  await headset.openMenu();
  await headset.choose('People');
  await headset.choose('Block');
  for (const seen of [seenByDesktop, seenByHeadset])
    await soon(seen).toMatchObject({ hasPose: false, tags: 0 });
  await headset.choose('Unblock');
  await soon(seenByDesktop).toMatchObject({ hasPose: true, tags: 1 });

  // Block in another tab, and undo it there. A frame shares storage as a tab does.
  const saveElsewhere = (isBlocked) =>
    page.evaluate((blocks) => {
      const frame = document.body.appendChild(document.createElement('iframe'));
      const saved = JSON.parse(localStorage.getItem('kinroom.lobby'));
      saved.blocks = blocks ? [{ identity: lobby.visit.people[0].identity, name: '' }] : [];
      frame.hidden = true;
      frame.contentWindow.localStorage.setItem('kinroom.lobby', JSON.stringify(saved));
    }, isBlocked);
  for (const isBlocked of [true, false]) {
    await saveElsewhere(isBlocked);
    await soon(seenByHeadset).toMatchObject({ hasPose: !isBlocked });
  }

  // Drop the connection, and return as the same member.
  const { id } = await seenByHeadset();
  proxy.cut();
  await phaseOf(page).toBe('reconnecting');
  await soon(seenByHeadset).toMatchObject({ away: true });
  expect(await faintText(page)).toEqual([]);
  proxy.restore();
  await phaseOf(page).toBe('present');
  await soon(seenByHeadset).toMatchObject({ id, away: false, hasPose: true });

  // Block from the desktop, and leave. All is remembered.
  await page.click('[aria-controls=people]');
  expect(await page.locator('#people bdi').allTextContents()).toEqual([ANN, MARYAM]);
  await page.getByRole('button', { name: /^Block/ }).click();
  await soon(seenByHeadset).toMatchObject({ hasPose: false });
  await page.click('#leave');
  await soon(seenByHeadset).toEqual({ tags: 0 });
  await page.reload();
  expect(await page.inputValue('#name')).toBe(ANN);
  await soon(() => page.getByRole('radio', { name: 'Jacket' }).isChecked()).toBe(true);
  expect(await page.evaluate(() => lobby.visit.settings.blocks)).toMatchObject([{ name: MARYAM }]);
  expect([...desktop.errors, ...headset.errors]).toEqual([]);
});

test(
  'a phone that is turned away is told why, and then walks and moderates',
  { timeout: 120_000 },
  async () => {
    const room = 'small';
    const admit = async (name) =>
      joinAs(server.url, room, name, { token: await createToken({ secret, room }) });
    const [first, second] = [await admit('First'), await admit('Second')];
    const link = await linkTo(server.url, room, { role: 'moderator' });
    const { page, errors } = await openDesktop(`${await linkTo(server.url, room)}&name=Mo`, {
      viewport: { width: 320, height: 560 },
      isMobile: true,
      hasTouch: true,
    });
    await soon(() => page.textContent('#state-title')).toBe('This room is full');
    expect(await focusOf(page)).toBe('state');
    expect(await faintText(page)).toEqual([]);
    await second.session.close();
    await page.tap('#retry');
    await page.tap('#leave');
    // A moderator would not have been turned away.
    await page.goto(`${link}&name=Mo`);
    await phaseOf(page).toBe('present');

    const start = await placeOf(page);
    const touches = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => touches.send('Input.dispatchTouchEvent', { type, touchPoints });
    const { x, y, width } = await page.locator('#stick').boundingBox();
    const thumb = { id: 1, x: x + width / 2, y: y + 10 };
    await touch('touchStart', thumb);
    await soon(async () => (await placeOf(page)).z).toBeLessThan(start.z - 0.3);
    await touch('touchStart', thumb, { id: 2, x: 300, y: 200 });
    await touch('touchMove', thumb, { id: 2, x: 200, y: 200 });
    await soon(() => page.evaluate(() => lobby.world.camera.rotation.y)).toBeCloseTo(0.35, 1);
    // A finger that lifts in mid-move is a fling, and Chromium takes the next tap as stopping it.
    await page.waitForTimeout(300);
    await touch('touchEnd');

    for (const panel of ['chat', 'emotes', 'outfit', 'settings', 'people']) {
      await page.tap(`[aria-controls=${panel}]`);
      await soon(() => focusOf(page)).toBe(panel);
      expect(await crampedControls(page)).toEqual([]);
      expect(await faintText(page)).toEqual([]);
    }
    expect(await page.textContent('#room-upload')).toContain('--data');
    // A double click only asks. The leaver can be banned from a row that stays under the pointer.
    const ban = page.getByRole('button', { name: /^Ban .*First/ });
    const dialog = page.getByRole('dialog');
    await page.getByRole('button', { name: /^Send out/ }).dblclick();
    await dialog.getByRole('textbox').fill('<b>wasd</b>');
    expect(await faintText(page)).toEqual([]);
    expect(first.loss).toEqual({});
    await page.keyboard.press('Enter');
    await soon(() => first.loss).toEqual({
      reason: 'kicked',
      message: expect.stringContaining(': <b>wasd</b>'),
    });
    await page.getByRole('button', { name: 'Left' }).tap();
    await ban.hover();
    const place = await ban.boundingBox();
    await (await admit('Third')).session.close();
    await page.getByRole('button', { name: /^Ban .*Third/ }).waitFor();
    expect(await ban.boundingBox()).toEqual(place);
    await ban.click();
    await dialog.getByRole('button', { name: 'Ban' }).press('Enter');
    await soon(() => page.textContent('#notice')).toMatch(/First.* is banned for 1 hour/);
    expect(await page.locator('.new-room:visible').count()).toBe(0);
    await page.tap('#hud .invite');
    await dialog.getByRole('button', { name: 'Make a link' }).press('Enter');
    const invitation = new URL(await dialog.getByRole('textbox').inputValue());
    await joinAs(server.url, room, 'Guest', { token: invitation.searchParams.get('token') });

    await page.goto(`${server.url}/studio`);
    expect(await faintText(page)).toEqual([]);
    expect(errors).toEqual([]);
  },
);

test(
  'an avatar goes from the studio into a room, and is hidden, taken down and deleted',
  { timeout: 400_000 },
  async () => {
    const room = 'masks';
    const host = await startServer('--secret', secret, '--guests', '--data', scratchFolder());
    onTestFinished(() => host.stop());
    const glb = async (name, ...terms) => ({
      name,
      mimeType: 'model/gltf-binary',
      buffer: await avatarFile(...terms),
    });
    const fox = await glb('<i>Fox.glb', '<b>Fox</b>', 'CC-BY-ND-4.0');
    const page = await browser.newPage({ viewport: { width: 360, height: 640 }, reducedMotion: 'reduce' });
    onTestFinished(() => page.close());
    await page.addInitScript(UNDRAWN);
    await page.addInitScript(drawSeldom);
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    const press = (name, on = page) => on.getByRole('button', { name }).click();
    const says = (text, where = '#welcome-upload') => soon(() => page.innerText(where)).toContain(text);
    const pick = (file, form = '#welcome-upload') => page.setInputFiles(`${form} input[type=file]`, file);
    const posts = [];
    page.on('request', (request) => /\/avatars\?/.test(request.url()) && posts.push(request.url()));
    page.on('dialog', (dialog) => void dialog.accept());

    await page.goto(
      (await linkTo(host.url, room, { identity: 'ann', name: 'Ann' })).replace('/?', '/studio?'),
    );
    await page.setInputFiles('[data-role=avatar] input', fox);
    await page.getByLabel('Mode', { exact: true }).selectOption('Rotations scaled');
    await press('Wear in the lobby');
    await says('Its licence forbids changing it.');
    await says('<b>Fox</b> is by Ann.');
    expect([await page.inputValue('#name'), await page.isEditable('#name')]).toEqual(['Ann', false]);
    expect(await crampedControls(page)).toEqual([]);
    expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe('Terms of <i>Fox.glb');
    expect(await page.getByRole('button', { name: 'Accept and share' }).isDisabled()).toBe(true);
    await pick({ ...fox, name: 'fox.blend' });
    await says('fox.blend is not a model');
    expect(await faintText(page)).toEqual([]);
    expect(posts).toEqual([]);

    // A cancel goes back to the terms, with the file still chosen.
    await page.route(/\/avatars\?/, () => {}, { times: 1 });
    await page.getByLabel('I made it').check();
    await press('Accept and share');
    await soon(() => posts.length).toBe(1);
    await page.keyboard.press('Enter');
    await press('Accept and share');
    await page.getByText('What was changed').first().click({ timeout: 120_000 });
    await says('Triangles');
    expect(await faintText(page)).toEqual([]);
    const id = await page.evaluate(() => lobby.visit.upload.reference.slice(7));
    expect((await (await fetch(`${host.url}/avatars/${id}/avatar.json`)).json()).profile.mode).toBe(
      'rotations-scaled',
    );

    await soon(() =>
      page.locator('#welcome-upload img').evaluate((image) => image.naturalWidth),
    ).toBeGreaterThan(0);
    await page.goto(`${host.url}/?room=${room}&name=Ann`);
    const mo = await openDesktop(
      `${await linkTo(host.url, room, { identity: 'mo', role: 'moderator' })}&name=Mo`,
      { permissions: ['clipboard-read', 'clipboard-write'] },
    );
    mo.page.on('dialog', (dialog) => void dialog.accept());
    const annIsShownAs = () => soon(() => mo.page.evaluate(() => window.lobby?.visit.people[0]?.shownAs));
    await annIsShownAs().toBe('avatar');
    // Guests need no token here, and the link must not give the moderator's away.
    await mo.page.click('#hud .invite');
    await soon(() => mo.page.evaluate(() => navigator.clipboard.readText())).toBe(
      `${host.url}/?room=${room}`,
    );
    await page.click('[aria-controls=outfit]');
    await press(/^Take off/);
    await annIsShownAs().toBe('outfit');
    await press(/^Wear .*Fox/);
    await annIsShownAs().toBe('avatar');

    await press('People', mo.page);
    await press(/^Hide avatar/, mo.page);
    await annIsShownAs().toBe('outfit');
    await mo.page.reload();
    await press('People', mo.page);
    await annIsShownAs().toBe('outfit');
    await press(/^Show avatar/, mo.page);
    await annIsShownAs().toBe('avatar');
    await press('Settings', mo.page);
    await mo.page.getByLabel('Hide all uploaded avatars').check();
    await annIsShownAs().toBe('outfit');

    const remembered = await page.evaluate(() => localStorage.getItem('kinroom.lobby'));
    await press('People', mo.page);
    await press(/^Take down avatar/, mo.page);
    await says('The server no longer has <i>Fox.glb', '#room-upload');
    await mo.page.close();

    // A link with a name joins at once, in an upload that has gone.
    await page.evaluate((text) => localStorage.setItem('kinroom.lobby', text), remembered);
    await page.goto(`${host.url}/?room=${room}&name=Ann`);
    await phaseOf(page).toBe('present');
    await page.click('[aria-controls=outfit]');
    await says('The server no longer has', '#room-upload');

    await pick({ ...fox, buffer: fox.buffer.subarray(0, 500) }, '#room-upload');
    await press('Accept and share');
    await says('<i>Fox.glb was not uploaded', '#room-upload');
    await pick(await glb('owl.glb', 'Owl'), '#room-upload');
    await says('Owl is by', '#room-upload');
    await press('Accept and share');
    const worn = () => page.evaluate(() => lobby.visit.room.me.appearance.upload);
    await expect.poll(worn, { timeout: 120_000 }).toBeDefined();
    const owl = await worn();
    // The room vouches for a member, whose token may have expired.
    await page.evaluate(() => (lobby.visit.link.token = 'of no use'));
    await press(/^Delete/);
    await says('owl.glb is deleted', '#notice');
    expect(await worn()).toBeUndefined();
    expect((await fetch(`${host.url}/avatars/${owl}/avatar.json`)).status).toBe(404);
    expect([...errors, ...mo.errors]).toEqual([]);
  },
);
