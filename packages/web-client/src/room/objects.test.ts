import { Joint, quat, systemClock } from '@kinroom/core';
import { LocalBody, TopicClient } from '@kinroom/solver-worker';
import { BoxGeometry, Group, Mesh, Quaternion, Vector3 } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { builtInWardrobe, pageRoom } from '../../../../tests/support/page-room.ts';
import { Tracking } from '../input/tracking.ts';
import { XrReader } from '../input/xr/xr-reader.ts';
import { Features } from './features.ts';
import { ObjectsFront } from './objects-front.ts';

const FRAME_MS = 10;
const OTHER = 2;
const fire = (target, type, fields) => target.dispatchEvent(Object.assign(new Event(type), fields));
const near = (values, digits = 2) => [...values].map((value) => expect.closeTo(value, digits));
const block = (...size) => new Mesh(new BoxGeometry(...size));

/** A page with a real solver and avatar, in a room that agrees to everything. */
function openPage(wardrobe?) {
  vi.stubGlobal('window', new EventTarget()).stubGlobal('document', {}).stubGlobal('HTMLElement', Map);
  let time = 1e6;
  const clock = vi.spyOn(systemClock, 'now').mockImplementation(() => time);
  const { context, worker, avatars, add } = pageRoom(wardrobe);
  const { scene, camera, renderer } = context;
  const rig = new Group().add(camera);
  scene.add(rig);
  camera.position.y = 1.6;
  renderer.xr = { getReferenceSpace: () => space };
  renderer.domElement.getBoundingClientRect = () => ({ left: 0, top: 0, width: 200, height: 200 });
  worker.api.clockOffset = async () => 0;
  const space = new EventTarget();
  const me = add(1, { isLocal: true });
  const roster = { local: me, remote: new Map([[OTHER, add(OTHER)]]) };
  const tracking = new Tracking({ ...context, desktopControls: false }, () => {}, scene);
  tracking.xr = new XrReader();
  const tell = (message) => topics.handleEvent({ type: 'topic', message });
  const requests = [];
  const topics = new TopicClient(([, request, number]) => {
    if (!number) return;
    const { action, id, settings, data, ...rest } = request;
    const placement = { position: [0, 0, 0], rotation: [0, 0, 0, 1], platform: 0, time: 0, by: 1, ...rest };
    const state = { id, number, settings, data, locked: false, offer: false, placement };
    const change = action === 'data' ? { data } : action === 'offer' ? { offer: rest.to } : { placement };
    requests.push(request);
    tell([
      'objects',
      action === 'spawn' ? [action, state] : action === 'remove' ? [action, id] : ['change', id, change],
    ]);
    tell(['objects', { value: id }, number]);
  });
  const objects = new ObjectsFront(() => features.load('objects').then(() => features.load('hands')));
  const features = new Features({
    options: context,
    topics,
    worker,
    avatars,
    tracking,
    roster,
    objects,
    on() {},
  });
  onTestFinished(() => (features.dispose(), clock.mockRestore(), void vi.unstubAllGlobals()));

  const controllers = ['left', 'right'].map((handedness, side) => ({
    handedness,
    targetRayMode: 'tracked-pointer',
    gripSpace: { position: new Vector3(0.5 * side - 0.25, 1.2, -0.3), orientation: new Quaternion() },
    gamepad: { buttons: [{ value: 0 }, { value: 0 }] },
  }));
  const xrFrame = {
    session: { inputSources: controllers },
    getViewerPose: () => ({ transform: { position: camera.position, orientation: camera.quaternion } }),
    getPose: (transform) => ({ transform }),
  };
  const body = new LocalBody();
  const page = {
    objects,
    me,
    rig,
    scene,
    camera,
    controllers,
    xrFrame,
    requests,
    tell,
    dressed: avatars.dress(me),
    isInXr: false,
    palm: (side) => me.anchor(`${side}Grip`).getWorldPosition(new Vector3()),
    run: async (ms, each = () => {}) => {
      for (const end = time + ms; time < end;) {
        each();
        const frame = page.isInXr ? xrFrame : undefined;
        const sample = tracking.read((time += FRAME_MS), frame);
        features.get('objects')?.read(sample, frame);
        features.get('hands')?.pose(sample);
        me.pose
          .copy(body.solve(sample))
          .resize(sample.scale)
          .transform(sample.rig.position, sample.rig.rotation);
        me.place();
        avatars.rows.writeLocal(me);
        avatars.update(0);
        features.update(FRAME_MS / 1000, frame);
      }
      await new Promise(setImmediate);
    },
    async squeeze(side, value) {
      controllers[side].gamepad.buttons[1].value = value;
      await page.run(FRAME_MS);
    },
    click: async (point, { drag = 0, ms = 50 } = {}) => {
      const { x, y } = point.clone().project(camera);
      const at = { pointerId: 1, pointerType: 'mouse', isPrimary: true, button: 0, clientY: 100 - 100 * y };
      const send = (type, right, timeStamp) =>
        renderer.domElement.dispatchEvent(
          Object.defineProperty(
            Object.assign(new Event(type), at, { clientX: 100 + 100 * x + right }),
            'timeStamp',
            { value: timeStamp },
          ),
        );
      send('pointerdown', 0, 0);
      send('pointermove', drag, 0);
      send('pointerup', 0, ms);
      await page.run(500);
    },
  };
  return page;
}

async function inHeadset(model, position) {
  const page = Object.assign(openPage(), { isInXr: true });
  await page.objects.enableGrabbing();
  await page.objects.bind('thing', model);
  const thing = await page.objects.spawn({ id: 'thing', position });
  await page.run(300);
  return { page, thing };
}

test('a listener from before the code has loaded hears of a spawn, and models come and go by kind', async () => {
  const { objects, scene, run } = openPage();
  const heard = [];
  objects.on('spawn', ({ id }) => heard.push(objects.get(id).id));
  expect([objects.size, [...objects], objects.get('a')]).toEqual([0, [], undefined]);
  const mug = await objects.spawn({ id: 'a', position: new Vector3(1, 2, 3), data: { kind: 'mug' } });
  await objects.bindKind('mug', ({ id }) => Object.assign(block(1, 1, 1), { name: id }));
  await objects.spawn({ id: 'b', data: { kind: 'mug' } });
  const model = scene.getObjectByName('a');
  expect([heard, model.position.toArray()]).toEqual([
    ['a', 'b'],
    [1, 2, 3],
  ]);

  const update = vi.spyOn(mug.view, 'update');
  await run(30);
  expect(update).not.toHaveBeenCalled();
  await mug.place({ position: [4, 5, 6] });
  await run(10);
  expect(model.position.toArray()).toEqual([4, 5, 6]);
  await mug.setData({ kind: 'plate' });
  await objects.get('b').remove();
  expect([model.parent, scene.getObjectByName('b')]).toEqual([null, undefined]);
  await expect(objects.bind('a', {})).rejects.toThrow('must be a three.js Object3D');
  await expect(objects.enableGrabbing({ handReach: -1 })).rejects.toThrow('handReach must be');
});

test('a grab from afar puts it upright in the drawn palm in every frame, and the fingers close by its size', async () => {
  const { objects, me, rig, scene, run, palm, dressed } = openPage(await builtInWardrobe());
  await dressed;
  const mug = await objects.spawn({ id: 'mug', position: [5, 0, 5] });
  const bend = () => quat.angle(me.pose.rotations[Joint.rightMiddleIntermediate], quat.IDENTITY);
  await run(100);
  const [hanging, relaxed] = [palm('right').y, bend()];
  await mug.grab('rightHand');
  expect(mug.holder).toBe(me);
  await run(800);
  expect(palm('right').y).toBeGreaterThan(hanging + 0.2);
  expect(new Vector3(0, 1, 0).applyQuaternion(new Quaternion(...mug.rotation)).y).toBeGreaterThan(0.95);
  const roundThin = bend();

  await run(200, () => {
    expect(mug.position).toEqual(near(palm('right'), 5));
    rig.rotateY(0.05).translateZ(-0.02);
  });
  await mug.release();
  const model = block(0.08, 0.1, 0.08);
  scene.add(new Group().add(model).translateX(3).rotateY(1));
  await objects.bind(mug, model);
  await mug.grab('rightHand');
  await run(500);
  expect(model.getWorldPosition(new Vector3()).toArray()).toEqual(near(mug.position, 5));
  expect(palm('right').distanceTo(new Vector3(...mug.position))).toBeCloseTo(0.022, 3);
  expect([bend() > relaxed + 0.2, bend() < roundThin - 0.2]).toEqual([true, true]);
});

test("a squeeze takes only what is near, and a throw has the hand's velocity but none from a teleport", async () => {
  const { page, thing } = await inHeadset(block(0.05, 0.05, 0.05), [0.25, 1.2, -0.35]);
  await page.squeeze(0, 1);
  expect(thing.holder).toBeUndefined();
  await page.squeeze(1, 1);
  expect(thing.hands).toEqual(['rightHand']);
  page.rig.rotateY(Math.PI / 2);
  await page.run(200);
  // The mannequin's hand is solid, so the block lies against it.
  expect(page.palm('right').distanceTo(new Vector3(...thing.position))).toBeCloseTo(0.054, 2);
  const swing = () => page.controllers[1].gripSpace.position.add(new Vector3(0, 0.01, -0.02));
  await page.run(90, swing);
  page.rig.position.x += 5;
  swing();
  await page.squeeze(1, 0);
  expect(page.requests.at(-1).flight.velocity).toEqual(near([-2, 1, 0]));
});

test('the other hand takes over a small object, and joins in holding a long one', async () => {
  const { page, thing } = await inHeadset(block(0.8, 0.03, 0.03), [0, 1.2, -0.3]);
  await page.squeeze(1, 1);
  await page.run(200);
  await page.squeeze(0, 1);
  expect(thing.hands).toEqual(['rightHand', 'leftHand']);
  await page.run(200, () => (page.controllers[0].gripSpace.position.y += 0.01));
  const along = new Vector3(1, 0, 0).applyQuaternion(new Quaternion(...thing.rotation));
  expect(along.y).toBeLessThan(-0.25);
  await page.squeeze(1, 0);
  expect(thing.hands).toEqual(['leftHand']);

  await page.objects.bind(thing, block(0.8, 0.03, 0.03), { bothHands: false });
  await page.squeeze(1, 1);
  await page.squeeze(0, 0);
  expect(thing.hands).toEqual(['rightHand']);
});

test('a hand that is closed round what another holds gets it when they let go', async () => {
  const { page, thing } = await inHeadset(block(0.05, 0.05, 0.05), [0.25, 1.2, -0.3]);
  const atRest = { ...thing.placement, by: OTHER };
  // Their grab is not due to be shown, so it stays within reach.
  const grip = { ...atRest, hand: 'leftHand' };
  page.tell(['objects', ['change', 'thing', { placement: { ...atRest, time: 1e9, grip } }]]);
  await page.squeeze(1, 1);
  await page.run(500);
  expect(thing.holder.id).toBe(OTHER);
  page.tell(['objects', ['change', 'thing', { placement: atRest }]]);
  await page.run(10);
  expect(thing.holder).toBe(page.me);
});

test('a lost hand keeps hold for a while, and the end of the session lets go at once', async () => {
  const { page, thing } = await inHeadset(block(0.05, 0.05, 0.05), [0.25, 1.2, -0.3]);
  await page.squeeze(1, 1);
  page.xrFrame.session.inputSources = [];
  await page.run(2900);
  expect(thing.isMine).toBe(true);
  await page.run(200);
  expect([thing.holder, thing.isMoving]).toEqual([undefined, false]);

  await thing.place({ position: [0.25, 1.2, -0.3] });
  page.xrFrame.session.inputSources = page.controllers;
  await page.run(100);
  expect(thing.isMine).toBe(true);
  page.isInXr = false;
  await page.run(10);
  expect([thing.holder, thing.isMoving]).toEqual([undefined, false]);
});

test('a click picks up and puts down, a drag does neither, and a key or a long press throws', async () => {
  const { objects, scene, camera, run, click, tell, requests } = openPage();
  const [mugAt, tableAt] = [new Vector3(-0.3, 1.05, -1.5), new Vector3(0.3, 1, -1.6)];
  scene.add(block(2, 1, 1).translateY(0.5).translateZ(-1.5));
  await objects.enableGrabbing();
  await objects.bind('mug', block(0.08, 0.1, 0.08));
  const mug = await objects.spawn({ id: 'mug', position: mugAt });
  camera.rotateX(-0.3);
  await run(100);
  await click(mugAt, { drag: 20 });
  expect(mug.holder).toBeUndefined();
  await click(mugAt);
  expect(mug.hands).toEqual(['rightHand']);
  await click(tableAt);
  expect([mug.holder, mug.position]).toEqual([undefined, near([0.3, 1.05, -1.6])]);

  for (const fling of [() => fire(window, 'keydown', { code: 'KeyF' }), () => click(tableAt, { ms: 600 })]) {
    await mug.grab();
    await fling();
    await run(200);
    expect(requests.at(-1).flight.velocity[2]).toBeLessThan(-5);
  }

  // The hand waits for what another holds, and takes it when they let go.
  await mug.place({ position: mugAt });
  const { placement } = mug;
  tell([
    'objects',
    [
      'change',
      'mug',
      { placement: { ...placement, by: OTHER, time: 1e9, grip: { ...placement, hand: 'leftHand' } } },
    ],
  ]);
  await run(200);
  await click(mugAt);
  expect(mug.holder.id).toBe(OTHER);
  tell(['objects', ['change', 'mug', { offer: 1 }]]);
  await run(10);
  expect(mug.isMine).toBe(true);
});
