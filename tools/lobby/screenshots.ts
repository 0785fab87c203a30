// Pictures of every screen and state of the lobby, in artifacts/screens: `node tools/lobby/screenshots.ts [DEVICE]`.
import { Bot } from '@kinroom/cli';
import { createToken } from '@kinroom/room-server';
import type { Page } from 'playwright-core';
import { startProxy } from '../network/proxy.ts';
import { launchChromium } from '../../scripts/chromium.ts';
import { DRAW_ON_DEMAND, serve, shoot } from './shoot.ts';

const DEVICES = {
  desktop: { viewport: { width: 1280, height: 800 } },
  phone: { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true },
  narrow: { viewport: { width: 320, height: 568 }, isMobile: true, hasTouch: true },
};
const NAMES = [
  '<b>Ann</b> & co',
  'مريم (ضيفة)',
  '美咲 🌸',
  'Wolfeschlegelsteinhausenbergerdorff the Second, of Somewhere',
];
const room = 'lobby';
const secret = crypto.randomUUID();

const server = await serve(
  '--secret',
  secret,
  '--max-members',
  String(NAMES.length + 2),
  '--grace-seconds',
  '60',
);
const proxy = await startProxy(server.url, { delay: 0 });
const browser = await launchChromium();
const joinBot = async (name: string, role?: 'moderator'): Promise<Bot> =>
  Bot.join({
    url: server.url,
    room,
    name,
    token: await createToken({ secret, room, role }),
    observer: !name,
  });
const host = await joinBot('Host', 'moderator');
const guests = await Promise.all(NAMES.map((name) => joinBot(name)));
for (const bot of [host, ...guests]) void bot.wander();
await host.moderation.mute(host.members.find(({ name }) => name === NAMES[2])!);

async function tour(page: Page, take: (name: string) => Promise<void>): Promise<void> {
  const phase = (name: string): Promise<unknown> =>
    page.waitForSelector(`[data-phase=${name}]`, { state: 'attached' });
  const open = async (role: 'member' | 'moderator', query = ''): Promise<unknown> =>
    page.goto(`${proxy.url}/?token=${await createToken({ secret, room, role })}${query}`);
  const holdNotice = (): Promise<void> => page.evaluate('clearTimeout(lobby.visit.noticeTimer)');
  const panel = (id: string): Promise<void> => page.click(`[aria-controls=${id}]`);

  await page.goto(proxy.url);
  await page.waitForFunction('lobby.world.scene.getObjectByProperty("isSkinnedMesh", true)');
  await page.fill('#name', 'Robin');
  await take('welcome');
  proxy.stall('down', 4000);
  await page.click('#join');
  await take('connecting');
  await phase('stopped');
  await take('refused');

  await open('moderator', '&name=Robin');
  await phase('present');
  await page.waitForTimeout(6000);
  await take('room');
  for (const id of ['people', 'outfit', 'emotes']) {
    await panel(id);
    await take(id);
  }
  await page.click('#emote-list button:has-text("Dance")');
  await page.waitForTimeout(1000);
  await take('emote');
  await panel('settings');
  await take('settings');
  await page.click('#pair');
  await page.locator('#copy-command').scrollIntoViewIfNeeded();
  await take('pairing');
  await page.check('#show-figures');
  await page.keyboard.press('Escape');
  await page.waitForTimeout(1200);
  await take('figures');
  await page.evaluate('lobby.visit.showFigures(false), lobby.visit.emote()');
  await page.click('#microphone');
  await page.waitForSelector('#notice:has-text("microphone")');
  await holdNotice();
  await take('no-microphone');
  await page.locator('#no-vr').dispatchEvent('click');
  await holdNotice();
  await take('no-vr');
  await page.evaluate('lobby.visit.say("")');
  proxy.cut();
  await phase('reconnecting');
  await take('reconnecting');
  proxy.restore();
  await phase('present');
  await page.click('#leave');

  await open('member', '&name=Kim');
  await phase('present');
  await host.moderation.kick(
    host.members.find(({ name }) => name === 'Kim')!,
    { reason: 'Take a breather' },
  );
  await phase('stopped');
  await take('sent-away');
  const last = await joinBot('');
  await page.click('#retry');
  await page.waitForSelector('#state-title:has-text("full")');
  await take('full');
  await last.leave();

  await page.addInitScript('HTMLCanvasElement.prototype.getContext = () => null');
  await page.reload();
  await take('no-webgl');
}

for (const [device, options] of Object.entries(DEVICES)) {
  if (process.argv[2] && process.argv[2] !== device) continue;
  const page = await browser.newPage(options);
  page.setDefaultTimeout(90_000);
  page.on('pageerror', (error) => console.error(error));
  await page.addInitScript(DRAW_ON_DEMAND);
  await tour(page, (name) => shoot(page, `artifacts/screens/${device}-${name}.png`));
  await page.close();
}
await browser.close();
process.exit();
