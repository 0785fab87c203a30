import { join } from 'node:path';
import { Joints } from '@kinroom/core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { savePhoto, startHarness } from '../support/browser.ts';
import { kinroom as runKinroom, scratchFolder, startServer } from '../support/cli.ts';
import { joinAs } from '../support/clients.ts';
import { writeGarment } from '../support/garments.ts';
import { readMetrics } from '../support/host.ts';
import { startProxy } from '../support/proxy.ts';
import { standingAt } from '../support/poses.ts';

let harness;
beforeAll(async () => (harness = await startHarness()));
afterEach(() => harness.closePages());
afterAll(() => harness.stop());

async function joinedPage(room, options = {}) {
  const page = await harness.open();
  await page.evaluate((all) => app.join(all), { room, name: 'me', ...options });
  await page.waitForFunction(() => app.room.me.hasPose);
  return page;
}

const closeTo = (values, digits) => values.map((value) => expect.closeTo(value, digits));

test('members appear at their true place, with parts that share one master pose', async () => {
  const ann = await joinAs(harness.url, 'a', 'ann');
  const page = await joinedPage('a');
  expect(await page.evaluate(() => [app.member('ann').hasPose, app.member('ann').object.isDrawn])).toEqual([
    false,
    false,
  ]);
  await page.evaluate(() => {
    app.afterUpdate = () =>
      (app.first ??= app.member('ann').hasPose ? app.drawnJoint(app.member('ann'), 'hips').x : undefined);
  });
  ann.send(standingAt(4));
  await page.waitForFunction(() => app.first !== undefined);
  await page.waitForFunction(() => app.member('ann').object.worn.length > 1);
  const seen = await page.evaluate(() => {
    const member = app.member('ann');
    const parts = member.object.worn;
    const held = member.anchor('leftIndexTip').getWorldPosition(new THREE.Vector3());
    const skeletons = app.scene.getObjectsByProperty('isSkinnedMesh', true).length;
    return {
      first: app.first,
      parts: parts.length,
      skeletons,
      tip: member.jointPosition('leftIndexTip').x,
      held: held.x,
    };
  });
  expect(seen.parts).toBeGreaterThanOrEqual(4);
  expect([seen.first, seen.skeletons, seen.tip, seen.held]).toEqual(closeTo([4, 0, 4.873, 4.873], 2));
});

test.each([-600_000, 1500])(
  "a page whose clock is %i ms from its worker's, as after sleep, is in time",
  async (ms) => {
    const ann = await joinAs(harness.url, `slept ${ms}`, 'ann');
    const ages = [];
    ann.session.onFrame = (_, entry) => ages.push(ann.session.connection.clock.now() - entry.time);
    ann.send(standingAt(1));
    const page = await harness.open();
    await page.evaluate(
      (by) => Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + by }),
      ms,
    );
    await page.evaluate((room) => app.join({ room, name: 'me' }), `slept ${ms}`);
    await page.keyboard.down('w');
    await expect.poll(() => ages.length).toBeGreaterThan(10);
    expect(Math.min(...ages.map(Math.abs))).toBeLessThan(500);
    await page.waitForFunction(() => app.member('ann').hasPose);
    const sinceCapture = () => performance.timeOrigin + performance.now() - app.member('ann').poseTime;
    expect(await page.evaluate(sinceCapture)).toSatisfy((age) => age > -200 && age < 60_000);
  },
);

test("a page's poses go both ways as datagrams, unless it declines them", async () => {
  const ann = await joinAs(harness.url, 'udp', 'ann');
  const plain = await joinedPage('udp', { name: 'plain', datagrams: false });
  const page = await joinedPage('udp', { url: harness.url.replace('127.0.0.1', 'localhost') });
  await page.waitForFunction(() => app.room.stats.transport === 'datagrams');
  ann.poses.me = [];
  await page.keyboard.down('w');
  ann.send(standingAt(3));
  await page.waitForFunction(() => Math.abs(app.member('ann').pose.hips[0] - 3) < 0.01);
  await expect.poll(() => ann.poses.me.length).toBeGreaterThan(10);
  await expect.poll(async () => (await readMetrics(harness.url)).kinroom_datagram_clients).toBe(1);
  expect(await plain.evaluate(() => app.room.stats.transport)).toBe('websocket');
});

test('someone who leaves with a pose in flight leaves no body, and their rejoin stays', async () => {
  const page = await joinedPage('b');
  const bodies = () => page.evaluate(() => app.scene.children.filter((child) => child.worn).length);
  const first = await joinAs(harness.url, 'b', 'bo');
  first.send(standingAt(1));
  void first.session.close();
  (await joinAs(harness.url, 'b', 'bo')).send(standingAt(2));
  await page.waitForFunction(() => app.events.length === 3 && app.member('bo')?.hasPose);
  expect(await bodies()).toBe(2);
  expect(await page.evaluate(() => app.member('bo').pose.hips[0])).toBeCloseTo(2, 2);
});

test('leave frees the avatars, their GPU memory and the worker, and leaves nothing stored', async () => {
  const ann = await joinAs(harness.url, 'c', 'ann');
  ann.send(standingAt(1));
  const page = await harness.open();
  const census = () =>
    page.evaluate(
      () => (
        app.photo([0, 1, 5], [0, 1, 0]),
        { ...app.renderer.info.memory, objects: app.scene.children.length }
      ),
    );
  // The first standard material makes a lookup texture that the renderer keeps.
  await page.evaluate(() =>
    app.scene.add(new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial())),
  );
  const before = await census();
  await page.evaluate(() => app.join({ room: 'c', name: 'me' }));
  await page.waitForFunction(() => app.member('ann').hasPose);
  expect((await census()).textures).toBeGreaterThan(before.textures);
  await page.evaluate(() => Promise.all([app.room.leave(), app.room.leave()]));
  expect(await census()).toEqual(before);
  expect(await page.evaluate(() => app.events)).toEqual(['leave ann', 'connection left']);
  await expect.poll(() => page.workers().length).toBe(0);
  await expect.poll(() => ann.events).toEqual(['join me', 'leave me']);
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
  expect(harness.pageErrors).toEqual([]);
});

test.each([
  ['is not found', { workerUrl: '/absent.js' }, /worker did not start from \/absent.js/],
  [
    'throws as it starts',
    { workerUrl: 'data:text/javascript,throw new Error("boom")' },
    /worker did not start/,
  ],
  ['is refused by the server', { name: 'x'.repeat(99) }, /at most 64 characters/],
])('joinRoom rejects when its worker %s', async (_, options, cause) => {
  const page = await harness.open();
  await expect(page.evaluate((all) => app.join(all), { room: 'd', ...options })).rejects.toThrow(cause);
  await expect.poll(() => page.workers().length).toBe(0);
});

test('a wardrobe that fails shows in the console of an app with no listener, and dresses everyone when it comes', async () => {
  const ann = await joinAs(harness.url, 'late', 'ann');
  ann.send(standingAt(1));
  const page = await harness.open();
  await page.route('**/wardrobe*.glb*', (route) => route.fulfill({ status: 503 }), { times: 1 });
  const wardrobeAtJoin = await page.evaluate(async () => {
    const { renderer, scene, camera } = app;
    app.room = await kinroom.joinRoom({ url: location.origin, room: 'late', renderer, scene, camera });
    return app.room.wardrobe !== undefined;
  });
  expect(wardrobeAtJoin).toBe(false);
  await page.waitForFunction(
    () => app.member('ann')?.object.worn.length > 1 && app.room.me.object.worn.length > 1,
  );
  await page.waitForFunction(() => Math.abs(app.drawnJoint(app.member('ann'), 'hips').x - 1) < 0.01);
  expect(harness.pageErrors.splice(0)).toEqual([expect.stringMatching(/the wardrobe did not load.*503/)]);
});

test('a page that stays through a restart takes up the new wardrobe and origins', async () => {
  const folder = scratchFolder();
  await writeGarment(join(folder, 'base.glb'), [{ bones: ['Head', 'Chest', 'Shin.L', 'Shin.R'] }]);
  const [before] = await Promise.all([
    startServer(),
    runKinroom('pack', folder, '--out', join(folder, 'out')),
  ]);
  onTestFinished(() => before.stop('SIGKILL'));
  const ann = await joinAs(before.url, 'restart', 'ann');
  const page = await joinedPage('restart', { url: before.url });
  await page.waitForFunction(() => app.member('ann').object.worn.length > 1);
  await page.evaluate(() => void app.room.on('wardrobe', (wardrobe) => (app.changed = wardrobe)));

  await before.stop('SIGKILL');
  const origins = ['https://a.example'];
  const flags = [
    '--port',
    new URL(before.url).port,
    '--wardrobe',
    join(folder, 'out'),
    '--avatar-origin',
    ...origins,
  ];
  const after = await startServer(...flags);
  onTestFinished(() => after.stop('SIGKILL'));
  await expect.poll(() => ann.events, { timeout: 20_000 }).toContain('rejoined');
  ann.send(standingAt(1));
  await page.waitForFunction(
    () =>
      app.changed &&
      [app.room.me, app.member('ann')].every((member) => member?.shownAs === 'outfit' && member.hasPose),
  );
  await page.waitForFunction(() => Math.abs(app.drawnJoint(app.member('ann'), 'hips').x - 1) < 0.01);
  expect(
    await page.evaluate(() => ({
      isCurrent: app.room.wardrobe === app.changed,
      origins: app.changed.origins,
      worn: [app.room.me, app.member('ann')].map(({ appearance, object }) => [
        appearance.parts,
        object.worn.length,
      ]),
      errors: app.events.filter((event) => event.startsWith('error')),
    })),
  ).toEqual({ isCurrent: true, origins, worn: Array(2).fill([{ body: 'base' }, 1]), errors: [] });
  savePhoto('new-wardrobe.png', await page.evaluate(() => app.photo([0.5, 1.2, 4], [0.5, 0.9, 0])));
  // The browser logs each try while the server is away.
  expect(harness.pageErrors.splice(0).filter((error) => !/ERR_CONNECTION|status of 5/.test(error))).toEqual(
    [],
  );
});

test('a lost server gives a state and an error, and the wearer keeps their body', async () => {
  const server = await startServer();
  const page = await joinedPage('e', { url: server.url, reconnect: false });
  await server.stop('SIGKILL');
  await page.waitForFunction(() => app.events.length === 2);
  expect(await page.evaluate(() => app.events)).toEqual([
    'connection disconnected',
    expect.stringMatching('^error .*was lost'),
  ]);
  await page.keyboard.down('w');
  await expect
    .poll(() => page.evaluate(() => app.room.me.pose.hips[2]), { timeout: 5000 })
    .toBeLessThan(-0.3);
});

test('mouse and keyboard look, walk and wave, as others see', async () => {
  const ann = await joinAs(harness.url, 'f', 'ann');
  const page = await joinedPage('f');
  await page.mouse.move(470, 200);
  await page.mouse.down();
  await page.mouse.move(20, 200, { steps: 10 });
  await page.keyboard.down('w');
  await page.keyboard.down('q');
  await expect.poll(() => ann.lastX('me'), { timeout: 8000 }).toBeLessThan(-1.5);
  await page.keyboard.up('w');
  const [wrist, hips] = await page.evaluate(() =>
    ['leftHand', 'hips'].map((joint) => app.room.me.jointPosition(joint).toArray()),
  );
  expect(wrist[1]).toBeGreaterThan(1.3);
  expect(Math.abs(hips[2])).toBeLessThan(0.3);
});

test('under a moving, turned player rig the body is where it is at the origin, with no lag', async () => {
  const page = await harness.open();
  await page.evaluate(async () => {
    await app.enterVr();
    await app.join({ room: 'g' });
  });
  await page.waitForFunction(() => app.room.me.hasPose);
  await page.waitForTimeout(2500);
  const { still, moving } = await page.evaluate(async () => {
    const local = () =>
      ['hips', 'head', 'leftHand'].flatMap((joint) =>
        app.playerRig.worldToLocal(app.room.me.jointPosition(joint)).toArray(),
      );
    const result = { still: local(), moving: [] };
    app.playerRig.position.set(10, 0, -5);
    app.playerRig.rotation.y = Math.PI / 2;
    app.beforeUpdate = () => (app.playerRig.position.x += 0.04);
    await new Promise((resolve) => (app.afterUpdate = () => result.moving.push(local()) > 30 && resolve()));
    return result;
  });
  for (const frame of moving) expect(frame).toEqual(closeTo(still, 2));
});

test('a controller held straight ahead gives a straight wrist, and its buttons move the fingers', async () => {
  const page = await harness.open();
  await page.evaluate(async () => {
    await app.enterVr();
    await app.join({ room: 'h' });
    app.device.controllers.right.position.set(0.17, 1.22, -0.42);
    app.device.controllers.left.position.set(-0.17, 1.22, -0.42);
    app.device.controllers.right.updateButtonValue('squeeze', 1);
    app.device.controllers.left.updateButtonValue('trigger', 1);
    app.device.controllers.left.updateButtonTouch('thumbstick', true);
  });
  await page.waitForTimeout(1500);
  const hands = await page.evaluate(() =>
    ['left', 'right'].map((side) => {
      const at = (joint) => app.room.me.jointPosition(side + joint);
      const reach = (finger) => at(`${finger}Tip`).distanceTo(at('Hand'));
      const bend = at('MiddleProximal')
        .sub(at('Hand'))
        .angleTo(at('Hand').sub(at('LowerArm')));
      return {
        bend,
        index: reach('Index'),
        middle: reach('Middle'),
        thumbUp: at('IndexProximal').y - at('LittleProximal').y,
      };
    }),
  );
  await page.evaluate(() =>
    app.renderer.xr
      .getSession()
      .end()
      .then(() => (app.room.update = () => {})),
  );
  savePhoto('controllers.png', await page.evaluate(() => app.photo([0.5, 1.5, -1.2], [0, 1.2, -0.3])));
  for (const { bend, thumbUp } of hands) {
    expect(bend).toBeLessThan(0.5);
    expect(thumbUp).toBeGreaterThan(0.04);
  }
  expect(hands[0].index).toBeLessThan(hands[1].index - 0.04);
  expect(hands[1].middle).toBeLessThan(hands[0].middle - 0.04);
});

test('the system menu and a swap to hands and back throw nothing, and tracking resumes', async () => {
  const page = await harness.open();
  await page.evaluate(async () => {
    await app.enterVr();
    await app.join({ room: 'i' });
  });
  const wristHeight = () => page.evaluate(() => app.room.me.jointPosition('leftHand').y);
  const settles = () => expect.poll(wristHeight, { timeout: 5000 });
  await settles().toBeGreaterThan(1.35);
  await page.evaluate(() => app.device.updateVisibilityState('visible-blurred'));
  await settles().toBeLessThan(1.1);
  await page.evaluate(() => {
    app.device.updateVisibilityState('visible');
    app.device.primaryInputMode = 'hand';
    app.device.hands.left.position.y = 1.85;
  });
  await settles().toBeGreaterThan(1.65);
  await page.evaluate(() => (app.device.primaryInputMode = 'controller'));
  await settles().toBeLessThan(1.6);
  const changes = await page.evaluate(() => app.handEvents.filter((event) => event.startsWith('left')));
  expect(changes.slice(0, 3)).toEqual(['left controller', 'left lost', 'left hand']);
  expect(changes.at(-1)).toBe('left controller');
  expect(await page.evaluate(() => app.room.me.jointPosition('leftHand').x)).toBeLessThan(-0.1);
  expect(harness.pageErrors).toEqual([]);
});

test("a desktop user's hand goes to an object in a moved scene, and touches a hand", async () => {
  const ann = await joinAs(harness.url, 'hands', 'ann');
  const page = await joinedPage('hands');
  ann.send(standingAt(0));
  await page.waitForFunction(() => app.member('ann').hasPose);
  const touch = await page.evaluate(async () => {
    app.scene.position.set(5, 2, 0);
    app.playerRig.position.set(0.7, 0, 0.4);
    await app.room.body.setHand('rightHand', { target: app.member('ann').anchor('leftGrip') });
    const { members, hands, position } = await new Promise((resolve) => app.room.on('touch', resolve));
    return { names: members.map(({ name }) => name), hands, x: position[0], events: app.handEvents };
  });
  expect(touch).toEqual({
    names: ['me', 'ann'],
    hands: ['rightHand', 'leftHand'],
    x: expect.closeTo(0.78, 0.7),
    events: [],
  });
  // An emote that is stopped while its code loads never starts.
  await page.evaluate(() => {
    const motion = new core.Motion();
    motion.push(0, new core.Pose());
    return Promise.all([app.room.emote(motion, { loop: true }), app.room.stopEmote()]);
  });
  expect(harness.pageErrors).toEqual([]);
});

test('a clip from another rig plays as an emote that others see, and ends', async () => {
  const ann = await joinAs(harness.url, 'j', 'ann');
  const page = await joinedPage('j');
  const wristHeight = () => ann.poses.me && new Joints().update(ann.poses.me.at(-1)).positions[9][1];
  await page.evaluate(() => {
    const bones = core.DEFAULT_SHAPE.scaled(70).offsets.map((offset, joint) => {
      const bone = Object.assign(new THREE.Bone(), { name: core.JOINT_NAMES[joint] });
      bone.position.fromArray(offset);
      return bone;
    });
    const model = new THREE.Group();
    bones.forEach((bone, joint) => (bones[core.PARENTS[joint]] ?? model).add(bone));
    const raised = new THREE.QuaternionKeyframeTrack(
      'leftUpperArm.quaternion',
      [0, 1],
      [0, 0, 0.6, 0.8, 0, 0, 0.6, 0.8],
    );
    const motion = kinroom.motionFromClip(new THREE.AnimationClip('hand up', 1, [raised]), model);
    app.emoting = app.room.emote(motion, { loop: true });
  });
  await expect.poll(wristHeight, { timeout: 5000 }).toBeGreaterThan(1.8);
  await page.waitForFunction(() => app.room.me.jointPosition('leftHand').y > 1.8, undefined, {
    timeout: 5000,
  });
  await page.evaluate(() => (app.room.stopEmote(), app.emoting));
  await expect.poll(wristHeight, { timeout: 5000 }).toBeLessThan(1);
});

test('the wearer sits on an object, is seen there, and stands up by a walking key', async () => {
  const ann = await joinAs(harness.url, 'seats', 'ann');
  const page = await joinedPage('seats');
  const seat = await page.evaluate(async () => {
    app.room.on('seat', (member) => app.events.push(`seat ${member.seat?.id}`));
    const chair = Object.assign(new THREE.Object3D(), { name: 'chair' });
    chair.position.set(3, 0.45, 0);
    await app.room.body.sit(chair);
    return app.room.me.seat;
  });
  expect(seat).toMatchObject({ id: 'chair', position: [3, 0.45, 0], height: 0.45 });
  const hips = () => [...(Object.values(ann.poses)[0]?.at(-1).hips ?? [])];
  await expect.poll(hips, { timeout: 10_000 }).toEqual(closeTo([3, 0.596, 0], 2));
  await page.keyboard.down('w');
  await page.waitForFunction(() => !app.room.me.seat && app.playerRig.position.y > -1e-6);
  expect(await page.evaluate(() => app.events.filter((event) => !event.startsWith('join')))).toEqual([
    'seat chair',
    'seat undefined',
  ]);
});

test('the body can be configured, saved, and stood on the ground and on trackers', async () => {
  const page = await joinedPage('k', { calibration: { height: 1.9 } });
  const joint = (name) =>
    expect.poll(() => page.evaluate((it) => app.room.me.jointPosition(it).y, name), { timeout: 5000 });
  expect(await page.evaluate(() => app.room.body.save())).toMatchObject({
    version: 1,
    height: expect.closeTo(1.9, 6),
  });
  await expect(page.evaluate(() => app.room.body.configure({ height: 190 }))).rejects.toThrow(
    'height must be',
  );
  await expect(page.evaluate(() => app.room.body.calibrateTPose())).rejects.toThrow('both hands');
  await page.evaluate(() => {
    app.room.body.recalibrate();
    app.room.body.groundHeight = (x) => (x < 0 ? 0.2 : 0);
  });
  await joint('leftToes').toBeCloseTo(0.225, 1);
  await joint('rightToes').toBeCloseTo(0.025, 1);
  await page.evaluate(() => app.playerRig.add((app.room.body.trackers.rightFoot = new THREE.Object3D())));
  await page.waitForTimeout(500);
  await page.evaluate(() => (app.room.body.trackers.rightFoot.position.y += 0.3));
  await joint('rightToes').toBeCloseTo(0.325, 1);
  await page.evaluate(() => app.room.leave());
  await expect(page.evaluate(() => app.room.body.save())).rejects.toThrow('has been left');
  expect(await page.evaluate(() => app.events)).toEqual(['connection left']);
});

test('without its weights the body is still solved, and the app is told', async () => {
  const page = await harness.open();
  await page.context().route(/body-prior/, (route) => route.fulfill({ status: 404 }));
  await page.evaluate(() => app.join({ room: 'l' }));
  await page.waitForFunction(() => app.events.length > 0 && app.room.me.hasPose);
  expect(await page.evaluate(() => app.events)).toEqual([
    expect.stringMatching('without its learned prior.*404'),
  ]);
});

test('two people on a lift at 5 m/s see each other on its floor, however late the poses come', async () => {
  const proxy = await startProxy(harness.url, 80);
  const pages = [
    await joinedPage('m', { name: 'ann', url: proxy.url }),
    await joinedPage('m', { url: proxy.url }),
  ];
  for (const page of pages) {
    await page.evaluate(() => {
      app.lift = new THREE.Group().add(app.playerRig);
      app.lift.rotation.y = 1;
      app.playerRig.position.x = 1;
      app.scene.add(app.lift);
      app.room.platforms.set(7, app.lift);
      app.room.body.platform = 7;
      app.beforeUpdate = (time) => (app.lift.position.y = time * 0.005);
    });
  }
  await pages[1].waitForFunction(() => app.member('ann')?.pose.platform === 7);
  const seen = await pages[1].evaluate(async () => {
    const ann = app.member('ann');
    const frames = [];
    const onLift = (point) => app.lift.worldToLocal(point).toArray();
    const look = () => [
      ann.jointPosition('leftToes'),
      app.drawnJoint(ann, 'leftToes'),
      ann.anchor('leftToes').getWorldPosition(new THREE.Vector3()),
    ];
    await new Promise(
      (resolve) => (app.afterUpdate = () => frames.push(look().map(onLift)) > 40 && resolve()),
    );
    return { frames, age: performance.timeOrigin + performance.now() - ann.poseTime };
  });
  expect(seen.age).toBeGreaterThan(160);
  for (const [x, y] of seen.frames.flat())
    expect([Math.abs(x - 0.9) < 0.15, Math.abs(y - 0.025) < 0.02]).toEqual([true, true]);
});
