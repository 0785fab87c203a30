import { MUGS, SEATS } from '@kinroom/core/lobby-plan';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { STAND } from '../../packages/lobby/src/world/floor-plan.ts';
import { launchChromium } from '../../scripts/chromium.ts';
import { startLobbyServer } from '../support/cli.ts';
import { describeWithData } from '../support/data.ts';
import { openHeadset, openWatchedPage } from '../support/headset.ts';
import { readQuestHand } from '../support/quest-recording.ts';

const SMALL = { viewport: { width: 420, height: 320 } };
const PATIENT = { timeout: 20_000 };
/** Off the middle of the play space, so that a move about the rig's origin would show. */
const HEAD = [0.4, 1.6, 0.3];
const fromHead = (x, y, z) => [HEAD[0] + x, HEAD[1] + y, HEAD[2] + z];

let server, browser, ann;
beforeAll(async () => {
  [server, browser] = await Promise.all([startLobbyServer(), launchChromium()]);
  ann = await openHeadset(browser, `${server.url}/?name=Ann`, SMALL);
  await ann.draw(false);
  await ann.page.waitForSelector('body[data-phase="present"]', { state: 'attached' });
  await ann.enterVr();
  await ann.place('head', HEAD);
});
afterAll(() => Promise.all([server?.stop(), browser?.close()]));

/** Puts the rig where the head is over this place, facing -Z, with the hands at the waist. */
async function standAt(x, z) {
  await ann.page.evaluate(
    (place) => {
      const rig = lobby.world.playerRig;
      rig.position.set(...place);
      rig.rotation.set(0, 0, 0);
    },
    [x - HEAD[0], 0, z - HEAD[2]],
  );
  await ann.place('left', fromHead(-0.2, -0.5, -0.3));
  await ann.place('right', fromHead(0.2, -0.5, -0.3));
}

const near = (x, z, degreesRight = 0) => ({ x: expect.closeTo(x, 1), z: expect.closeTo(z, 1), degreesRight });

const CONTROLS = {
  controller: {
    aim: (isOn) => ann.stick('left', 0, Number(isOn)),
    walk: (isOn) => ann.stick('left', 0, Number(isOn)),
    turn: () => ann.stick('right', 1, 0).then(() => ann.stick('right', 0, 0)),
    grab: (isOn) => ann.button('right', 'squeeze', Number(isOn)),
    openMenu: () => ann.openMenu(),
  },
  hand: {
    aim: (isOn) => ann.shape('left', isOn ? 'steer' : 'default'),
    walk: (isOn) => (isOn ? pull('left', -0.2, -0.45) : ann.shape('left', 'default')),
    turn: () => pull('right', 0.35, -0.3).then(() => ann.shape('right', 'default')),
    grab: (isOn) => ann.shape('right', isOn ? 'fist' : 'default'),
    async openMenu() {
      await ann.place('left', fromHead(0.1, -0.15, -0.4), [-80, 0, -50]);
      await ann.until('wrist button', true);
      await ann.poke('wrist button', 'Menu');
      await ann.until('menu', true);
      await ann.shape('right', 'default');
      await ann.place('left', fromHead(-0.2, -0.5, -0.3));
    },
  },
};

async function pull(side, x, z) {
  await ann.shape(side, 'steer');
  await ann.until(`${side} pull mark`, true);
  await ann.place(side, fromHead(x, -0.5, z));
}

/** Who holds a thing on this page, and whether its model is at their drawn hand. */
const holding = ({ page }, id) =>
  page.evaluate((wanted) => {
    const { holder, hands } = lobby.visit.room.objects.get(wanted) ?? {};
    if (!holder) return 'nobody';
    const { position } = scene.getObjectByName(wanted);
    const palm = holder.anchor(hands[0].replace('Hand', 'Grip')).getWorldPosition(position.clone());
    return palm.distanceTo(position) < 0.2 ? holder.name : 'apart from the hand';
  }, id);

const placeOfMug = ({ page }) => page.evaluate(() => lobby.visit.room.objects.get('mug-4').position);

async function mugGap(...viewers) {
  const [one, other] = await Promise.all(viewers.map(placeOfMug));
  return Math.hypot(...one.map((metres, axis) => metres - other[axis]));
}

const soon = (read) => expect.poll(read, PATIENT);

test.each(['controller', 'hand'])(
  'with a %s: teleport, turn, the menu, a walk and the staff',
  async (kind) => {
    const { aim, walk, turn, grab, openMenu } = CONTROLS[kind];
    await ann.use(kind);
    await standAt(1, 3);
    const jump = async () => {
      await aim(true);
      await ann.until('teleport arc', true);
      await aim(false);
    };
    await jump();
    expect(await ann.headInWorld()).toEqual(near(0.8, -0.85));
    await standAt(1, -4);
    await jump();
    expect(await ann.headInWorld()).toEqual(near(1, -4));
    await turn();
    expect(await ann.headInWorld()).toEqual(near(1, -4, 45));

    await openMenu();
    for (const label of ['Moving', 'Smooth', 'Close']) await ann.choose(label);
    await standAt(1, 3);
    await walk(true);
    await expect.poll(async () => (await ann.headInWorld()).z, PATIENT).toBeLessThan(2.6);
    expect(await ann.shows('vignette')).toBe(true);
    await walk(false);
    await openMenu();
    for (const label of ['Teleport', 'Close']) await ann.choose(label);

    await standAt(STAND.x - 0.2, STAND.z + 0.5);
    await ann.place('right', fromHead(0.2, -0.55, -0.5));
    await grab(true);
    await soon(() => holding(ann, 'staff')).toBe('Ann');
    await grab(false);
    await soon(() => holding(ann, 'staff')).toBe('nobody');
  },
);

test('a headset that is taken off is away', async () => {
  for (const state of ['hidden', 'visible']) {
    await ann.page.evaluate((to) => device.updateVisibilityState(to), state);
    await expect
      .poll(() => ann.page.evaluate(() => lobby.visit.room.me.away), PATIENT)
      .toBe(state === 'hidden');
  }
});

test("the system's menu calls off an aim", async () => {
  await ann.use('controller');
  await standAt(1, 3);
  await ann.stick('left', 0, 1);
  await ann.act(() => device.updateVisibilityState('visible-blurred'));
  expect(await ann.shows('teleport arc')).toBe(false);
  await ann.stick('left', 0, 0);
  await ann.act(() => device.updateVisibilityState('visible'));
  expect(await ann.headInWorld()).toEqual(near(1, 3));
});

describeWithData('with recorded hands, and a second page', () => {
  test('they sit side by side, pass a mug both ways, and write until one blocks the other', async () => {
    const BO = '<b>Bo</b>';
    const bo = await openWatchedPage(browser, `${server.url}/?name=${BO}`, SMALL);
    onTestFinished(() => bo.page.close());
    await bo.draw(false);
    await ann.use('hand');
    await ann.act(
      (shapes) => shapes.forEach((shape) => wearer.learnShape(...shape)),
      [
        ['recordedOpen', 'default', readQuestHand('rest')],
        ['recordedFist', 'fist', readQuestHand('grab')],
      ],
    );
    await ann.shape('right', 'recordedOpen');

    // Ann takes a mug from the counter.
    const [x, y, z] = MUGS[3].position;
    await standAt(x - 0.2, z + 0.45);
    await ann.act((point) => wearer.putPalm(point), [x, y + 0.05, z]);
    await ann.shape('right', 'recordedFist');
    await soon(() => holding(ann, 'mug-4')).toBe('Ann');
    await bo.page.waitForFunction(() => lobby.visit.room?.me.hasPose);
    await soon(() => holding(bo, 'mug-4')).toBe('Ann');

    // She pinches at a sofa with her other hand, and Bo clicks the place beside her.
    const [hers, his] = ['sofa-1', 'sofa-2'].map((name) => SEATS.find(({ id }) => id === name));
    await standAt(-3.5, hers.position[2]);
    await ann.act((point) => wearer.pointAt(wearer.inRig(point), 'left'), hers.position);
    for (const pinch of [1, 0]) await ann.act((value) => device.hands.left.updatePinchValue(value), pinch);
    await bo.page.evaluate(
      ([, , along]) => void lobby.world.playerRig.position.set(-3.5, 0, along + 0.3),
      his.position,
    );
    await bo.click(his.position);
    for (const viewer of [ann, bo]) await soon(() => viewer.seated()).toEqual({ Ann: hers.id, [BO]: his.id });

    // Bo reaches for the mug, and gets it when her hand opens. Then he offers it back.
    await ann.place('right', fromHead(-0.15, -0.35, -0.4));
    await soon(() => mugGap(ann, bo)).toBeLessThan(0.02);
    await bo.click(await placeOfMug(bo));
    await ann.shape('right', 'recordedOpen');
    for (const viewer of [ann, bo]) await soon(() => holding(viewer, 'mug-4')).toBe(BO);
    await bo.click(await bo.page.evaluate(() => lobby.visit.people[0].jointPosition('chest').toArray()));
    await ann.page.waitForFunction(() => lobby.visit.room.objects.get('mug-4').canGrab);
    // His arm is still on its way, so her hand follows the mug in each frame.
    await ann.page.waitForFunction(() => {
      const mug = lobby.visit.room.objects.get('mug-4');
      wearer.putPalm(mug.position);
      window.framesNear = (window.framesNear ?? 0) + 1;
      if (framesNear > 3) device.hands.right.poseId = 'recordedFist';
      return mug.isMine;
    });
    await soon(() => holding(bo, 'mug-4')).toBe('Ann');
    await ann.shape('right', 'default');

    await ann.use('controller');
    await bo.page.keyboard.press('t');
    await bo.page.keyboard.type('<i>mix</i> 1\n');
    await ann.openMenu();
    await ann.choose('Say');
    await Promise.all([
      bo.page.waitForFunction(() => scene.getObjectByName('speech bubble')?.visible),
      ann.choose('Cheers!'),
    ]);
    await ann.choose('Chat');
    await soon(() => bo.page.textContent('#chat-lines')).toBe(`${BO} <i>mix</i> 1Ann Cheers!`);
    await soon(() => ann.menuText()).toContainEqual(expect.stringContaining('<i>mix</i> 1'));
    for (const label of ['People', 'Block', 'Chat']) await ann.choose(label);
    await soon(async () => (await ann.menuText()).join()).not.toContain('mix');
    for (const label of ['People', 'Unblock', 'Close']) await ann.choose(label);

    // Aiming a teleport stands her up, and so does the page's button for him.
    await ann.teleport();
    await bo.page.keyboard.press('Escape');
    await bo.page.click('#seat');
    await soon(() =>
      bo.page.evaluate(() => [lobby.visit.room.me, ...lobby.visit.people].some(({ seat }) => seat)),
    ).toBe(false);
    expect(bo.errors).toEqual([]);
  });
});

test("the figures show in the headset, and the report keeps the session's after it", async () => {
  await ann.use('controller');
  await ann.openMenu();
  for (const label of ['Home', 'Seated: off', 'Pair a bridge', 'Figures: off']) await ann.choose(label);
  await expect
    .poll(() => ann.menuText(), PATIENT)
    .toEqual(expect.arrayContaining(['Seated: on', expect.stringMatching(/--pair \w{4}-\w{4}$/)]));
  expect(await ann.shows('figures')).toBe(true);
  await ann.photograph('headset-menu');
  await ann.choose('Leave VR');
  await expect.poll(() => ann.page.textContent('#enter-vr'), PATIENT).toBe('Enter VR');
  const report = () => ann.page.textContent('#figures-text');
  await expect.poll(report, PATIENT).toMatch(/Latest VR session.*XR features +[^\n]*hand-tracking/s);
  const [session] = (await report()).match(/Latest VR session.*?\n\n/s);
  for (const figure of [
    /Frame time +\d/,
    /worker +\d/,
    /Bytes up +\d/,
    /Pose age +\d/,
    /Members +[12]/,
    /bare hands/,
  ])
    expect(session).toMatch(figure);
  expect(ann.errors).toEqual([]);
});
