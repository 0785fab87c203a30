// Takes the README's picture, of 32 bots in a real room: `node tools/readme-picture.ts`.
import { Bot } from '@kinroom/cli';
import { launchChromium } from '../scripts/chromium.ts';
import { DRAW_ON_DEMAND, serve, shoot } from './lobby/shoot.ts';

const BOTS = 32;
/** Wandering bots share a floor sixteen at a time. The second floor's groups stand between the first's. */
const FLOORS = [
  [-0.7, 0, -0.6],
  [1.3, 0, 1.4],
] as const;

const { url } = await serve();
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1500, height: 700 } });
await page.addInitScript(DRAW_ON_DEMAND);
await page.goto(`${url}/?name=Camera`, { timeout: 120_000 });
await page.addStyleTag({
  content: 'body > :not(canvas) { display: none } canvas { outline: none !important }',
});
await page.waitForFunction('lobby.visit.room', null, { timeout: 120_000 });
await page.evaluate(`{
  lobby.world.playerRig.position.set(-3.9, 0.8, 5.5);
  lobby.world.camera.rotation.set(-0.19, -0.52, 0);
  lobby.world.camera.fov = 42;
  lobby.world.camera.updateProjectionMatrix();
  lobby.visit.room.me.object.visible = false;
  lobby.visit.setComfort({ nameTags: false });
}`);
for (let index = 0; index < BOTS; index++) {
  const bot = await Bot.join({ url, room: 'lobby', name: `Bot ${index + 1}` });
  void bot.wander({ at: FLOORS[Math.floor(index / 16)] });
}
await page.waitForFunction(`lobby.visit.people.filter(({ hasPose }) => hasPose).length === ${BOTS}`);
await page.waitForTimeout(8000);
await shoot(page, 'docs/lobby.jpg');
await browser.close();
process.exit();
