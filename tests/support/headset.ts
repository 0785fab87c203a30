import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { savePhoto } from './browser.ts';
import { drawSeldom } from './drawing.ts';

const IWER = resolve(import.meta.dirname, '../../node_modules/iwer/build/iwer.min.js');
const TRACKING = resolve(import.meta.dirname, 'headset-page.js');

/** Opens the lobby, and gathers its errors. */
export async function openWatchedPage(
  browser,
  url,
  { viewport = { width: 640, height: 400 }, before = '', ...options } = {},
) {
  const page = await browser.newPage({ viewport, ...options });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.addInitScript(`${before};\n${readFileSync(TRACKING, 'utf8')}`);
  await page.addInitScript(drawSeldom);
  await page.goto(url);
  await page.waitForFunction(() => window.lobby);
  return {
    page,
    errors,
    /** Drawing in software is most of a test's time. The page runs on without it. */
    draw: (isOn) => page.evaluate((visible) => void (scene.visible = visible), isOn),
    /** Draws one frame of the scene, to artifacts/lobby. */
    async photograph(name) {
      const photo = await page.evaluate(async () => {
        const wasDrawn = scene.visible;
        scene.visible = window.drawsAlways = true;
        await new Promise(requestAnimationFrame);
        scene.visible = wasDrawn;
        window.drawsAlways = false;
        return lobby.world.renderer.domElement.toDataURL();
      });
      savePhoto(`lobby/${name}.png`, photo);
    },
    /** Turns the view to a point of the world, and clicks it. */
    async click(point) {
      const { x, y } = await page.evaluate(async (place) => {
        const { camera } = lobby.world;
        camera.lookAt(...place);
        // Above the page's buttons. A seated head also moves as it turns.
        camera.rotateX(-0.2);
        await new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame));
        camera.updateWorldMatrix(true, false);
        return camera.position.clone().fromArray(place).project(camera);
      }, point);
      await page.mouse.click(((1 + x) * viewport.width) / 2, ((1 - y) * viewport.height) / 2);
    },
    /** By name, the seat of each person whose hips are drawn on theirs. */
    seated: () =>
      page.evaluate(() => {
        const isOn = ({ seat, object }) =>
          seat && object.position.clone().fromArray(seat.position).distanceTo(object.position) < 0.2;
        const people = [lobby.visit.room.me, ...lobby.visit.people].filter(isOn);
        return Object.fromEntries(people.map(({ name, seat }) => [name, seat.id]));
      }),
    shows: (name) => page.evaluate((wanted) => scene.getObjectByName(wanted).visible, name),
  };
}

/** The real lobby, in an emulated Quest 3 that holds controllers. Options are those of `browser.newPage`. */
export async function openHeadset(browser, url, options = {}) {
  const watched = await openWatchedPage(browser, url, { ...options, before: readFileSync(IWER, 'utf8') });
  const { page } = watched;
  /** Changes the emulated device, and lets the page see it. */
  const act = async (change, argument) => {
    await page.evaluate(change, argument);
    await page.evaluate(() => wearer.frames(3));
  };
  const until = (name, visible) =>
    page.waitForFunction((wanted) => scene.getObjectByName(wanted.name).visible === wanted.visible, {
      name,
      visible,
    });

  const headset = {
    ...watched,
    act,
    until,

    async enterVr() {
      await page.click('#enter-vr');
      await page.waitForFunction(() => device.activeSession && scene.getObjectByName('headset').visible);
    },

    /** `controller` or `hand`. */
    use: (kind) => act((mode) => void (device.primaryInputMode = mode), kind),
    stick: (side, x, forward) =>
      act((to) => device.controllers[to.side].updateAxes('thumbstick', to.x, -to.forward), {
        side,
        x,
        forward,
      }),
    button: (side, name, value) =>
      act((to) => device.controllers[to.side].updateButtonValue(to.name, to.value), { side, name, value }),
    /** `default`, `point`, `steer` or `fist`. */
    shape: (side, poseId) => act((to) => void (device.hands[to.side].poseId = to.poseId), { side, poseId }),
    /** In the tracking space: a position, and degrees of yaw, pitch and roll. `part` is `head`, `left` or `right`. */
    place: (part, position, angles = [0, 0, 0]) => act((to) => wearer.place(...to), [part, position, angles]),
    headInWorld: () => page.evaluate(() => wearer.headInWorld()),

    async teleport() {
      await headset.stick('left', 0, 1);
      await headset.stick('left', 0, 0);
    },

    async openMenu() {
      if (await watched.shows('menu')) return;
      await headset.button('left', 'y-button', 1);
      await headset.button('left', 'y-button', 0);
      await until('menu', true);
    },

    menuText: () => page.evaluate(() => scene.getObjectByName('menu').items.map(({ label }) => label)),

    /** Points the right hand at the first button with this label, and pulls the trigger or pinches. */
    async choose(label) {
      await page.waitForFunction((wanted) => wearer.buttonAt('menu', wanted), label);
      await act((wanted) => wearer.pointAt(wearer.buttonAt('menu', wanted)), label);
      await act(() => wearer.select(1));
      await act(() => wearer.select(0));
    },

    /** Pushes a button with the right index finger. */
    async poke(panel, label) {
      for (const metres of [0.05, -0.005, 0.05])
        await act((to) => wearer.putFingertip(wearer.buttonAt(to.panel, to.label, to.metres)), {
          panel,
          label,
          metres,
        });
    },
  };
  return headset;
}
