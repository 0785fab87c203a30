import { Joint, Joints, ManualClock, Message, Pose, Tier, groundUnder, quat, vec3 } from '@kinroom/core';
import { openSession, type TrackingSample } from '@kinroom/solver-worker';
import { Box3, Group, PerspectiveCamera, Scene, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { Playout } from '../../packages/solver-worker/src/playout/playout.ts';
import { MemoryRoom } from '../../packages/solver-worker/src/session/memory-transport.ts';
import { Tracking } from '../../packages/web-client/src/input/tracking.ts';
import { PersonalSpace } from '../../packages/web-client/src/room/personal-space.ts';
import { start } from '../../packages/web-client/src/room/spectators.ts';
import { builtInWardrobe, pageRoom } from '../support/page-room.ts';
import { Rehearsal, standing } from '../support/person.ts';

function page() {
  const [scene, rig, camera, errors] = [new Scene(), new Group(), new PerspectiveCamera(), []];
  const cart = new Group().add(rig.add(camera));
  scene.add(cart);
  const tracking = new Tracking({ renderer: { xr: {} }, camera, desktopControls: false }, () => {}, scene);
  Object.assign(tracking.space, { scales: [0.1, 10], onFault: ({ message }) => errors.push(message) });
  let time = 0;
  return {
    scene,
    cart,
    rig,
    camera,
    tracking,
    errors,
    read: (pose?) => tracking.read((time += 14), undefined, pose),
  };
}

test('the scale is that of the player rig and its parents, in the space of the scene', () => {
  const { scene, cart, rig, tracking, errors, read } = page();
  scene.position.set(5, 1, 0);
  scene.rotation.y = 1;
  scene.scale.setScalar(0.05);
  cart.scale.setScalar(2);
  rig.scale.setScalar(1.5);
  rig.position.x = 1;
  tracking.bodyOptions.groundHeight = () => 0.6;
  const sample = read(new Pose());
  expect([sample.scale, errors]).toEqual([3, []]);
  expect(sample.scaleOnGround).toBeCloseTo(1.5);
  expect(vec3.distance(sample.rig.position, vec3.create(2, 0, 0))).toBeLessThan(1e-9);
  expect(sample.groundHeights[0]).toBeCloseTo(0.2);
});

test.each([
  [[20, 20, 20], 10, 'from 0.1 to 10 in this room, not 20'],
  [[0.01, 0.01, 0.01], 0.1, 'not 0.01'],
  [[1, 2, 1], 2, 'the same along x, y and z'],
  [[-1, 1, 1], 1, 'positive'],
])('a rig scaled by %j counts as %d, with one error', (axes, scale, cause) => {
  const { rig, errors, read } = page();
  rig.scale.fromArray(axes);
  expect([read().scale, read().scale]).toEqual([scale, scale]);
  expect(errors).toEqual([expect.stringContaining(cause)]);
});

test('a mouse and a giant take the steps of a person, and a change of scale takes none', () => {
  const walk = (scaleAt, speed) =>
    new Rehearsal().run(2, (seconds, sample: TrackingSample) => {
      sample.scale = sample.scaleOnGround = scaleAt(seconds);
      sample.rig.position[2] = 50 - speed * sample.scale * seconds;
      sample.rigOnGround.copy(sample.rig);
      return standing();
    });
  const gap = (a, b) =>
    Math.max(...a.map((frame, i) => vec3.distance(frame.at('leftFoot'), b[i].at('leftFoot'))));
  const person = walk(() => 1, 2);
  for (const scale of [0.1, 10]) {
    const frames = walk(() => scale, 2);
    expect([gap(frames, person) < 0.002, frames.at(-1).pose.cuts]).toEqual([true, 0]);
  }
  expect(
    gap(
      walk((seconds) => 1 + 4 * seconds, 0),
      walk(() => 1, 0),
    ),
  ).toBeLessThan(0.002);
});

test.each([
  ['at once', (ms) => (ms < 1000 ? 10 : 0.1)],
  ['gradually', (ms) => Math.min(10, 0.1 * 10 ** Math.max(0, ms / 500 - 1))],
])('someone whose scale changes %s is shown on the floor throughout', (_, scaleAt) => {
  for (const [tier, interval] of [
    [Tier.near, 33],
    [Tier.far, 200],
  ]) {
    const [playout, shown] = [new Playout(), new Pose()];
    for (let now = 0, due = 0; now < 2500; now += 11) {
      for (; due <= now - (now > 1000 && now < 1150 ? 150 : 0); due += interval)
        playout.add(new Pose().resize(scaleAt(due)), tier, interval, due, now);
      playout.sample(now, 0, shown);
      expect(Math.abs(groundUnder(vec3.create(), shown)[1])).toBeLessThan(1e-6);
      expect(shown.scale > 0.0999 && shown.scale < 10.001).toBe(true);
    }
    expect(shown.scale).toBe(scaleAt(2500));
  }
});

test("joints, anchors, height, bounds and the level of detail have the member's scale, wherever the scene is", async () => {
  const { context, avatars, add } = pageRoom(await builtInWardrobe());
  const member = add(1, { isLocal: true });
  await avatars.dress(member);
  context.scene.position.set(3, 1, 0);
  context.scene.rotation.y = 2;
  context.scene.scale.setScalar(0.2);
  const measure = (scale) => {
    member.pose.copy(new Pose()).resize(scale);
    member.place();
    avatars.rows.writeLocal(member);
    avatars.update(0);
    const anchors = ['head', 'headTop', 'leftGrip'].map((name) =>
      context.scene.worldToLocal(member.anchor(name).getWorldPosition(new Vector3())),
    );
    const { min, max } = member.bounds(new Box3());
    const size = member.anchor('leftGrip').getWorldScale(new Vector3()).x;
    return [
      member.height,
      size,
      ...[member.jointPosition('leftHand'), min, max, ...anchors].flatMap((each) => each.toArray()),
    ];
  };
  for (const isFigure of [false, true]) {
    await avatars.showAsSkeleton(member, isFigure);
    const person = measure(1);
    expect(person[9]).toBeGreaterThan(1.6);
    for (const scale of [0.1, 10])
      measure(scale).forEach((value, i) => expect(value / scale).toBeCloseTo(person[i], 2));
  }
  const other = add(2);
  await avatars.dress(other);
  const levels = [0.1, 1, 10].map((scale) => {
    other.pose
      .copy(new Pose())
      .resize(scale)
      .transform(
        context.scene
          .worldToLocal(new Vector3())
          .add(new Vector3(20, 0, 0))
          .toArray(),
        quat.IDENTITY,
      );
    other.place();
    avatars.crowd.replan();
    avatars.update(0);
    return other.object.wantedLevel;
  });
  expect(levels).toEqual([3, 2, 0]);
});

test("personal space grows with the wearer, and a giant's hand reaches into it from afar", () => {
  const { add } = pageRoom(undefined);
  const [local, other, space] = [add(1, { isLocal: true }), add(2), new PersonalSpace(0.5)];
  const intrudes = (ownScale, scale, place) => {
    local.pose.copy(new Pose()).resize(ownScale);
    other.pose.copy(new Pose()).resize(scale).transform(place, quat.IDENTITY);
    for (const each of [local, other]) each.place();
    other.intruding = false;
    space.update(local, new Map([[2, other]]), () => {});
    return other.intruding;
  };
  const hand = new Joints().update(new Pose().resize(10)).positions[Joint.leftHand];
  expect([intrudes(1, 1, [0, 0, 0.3]), intrudes(0.1, 0.1, [0, 0, 0.3]), intrudes(10, 10, [0, 0, 3])]).toEqual(
    [true, false, true],
  );
  expect(intrudes(1, 10, [-hand[0], 1.2 - hand[1], -hand[2]])).toBe(true);
});

test('a server of the first release takes no spectator, and is sent no scaling', async () => {
  const room = new MemoryRoom(new ManualClock());
  const options = { url: 'http://127.0.0.1', room: 'old' };
  await expect(openSession({ ...options, spectator: true }, undefined, room)).rejects.toThrow(
    'too old for spectators',
  );
  expect([room.roster.size, room.transports.size]).toEqual([0, 0]);
  const types = [];
  const session = await openSession(options, undefined, room);
  room.onMessage = (_, type) => types.push(type);
  session.sender.send(new Pose().resize(3), 1);
  await session.close();
  expect(types).toEqual([Message.pose]);
});

test("a spectator's own member has no pose, and has its eyes at the camera, which the room is told of", () => {
  const { scene, rig, camera, tracking, errors, read } = page();
  const [local, sent] = [pageRoom(undefined).add(1, { isLocal: true }), []];
  const topics = { follow() {}, send: async (_, view) => void sent.push(view) };
  const feature = start({ topics, tracking, roster: { local }, options: { spectator: true }, on() {} });
  new Group().add(scene, rig);
  scene.scale.setScalar(0.05);
  camera.position.set(0, 1.5, 1);
  camera.lookAt(0, 0.5, 0);
  for (let frame = 0; frame < 40; frame++) {
    read();
    feature.update(0.014);
  }
  expect([local.hasPose, errors, sent]).toEqual([
    false,
    [],
    [[0, 30, 20, 0, -0.71, -0.71, 20].map((each) => expect.closeTo(each))],
  ]);
  expect(local.jointPosition('eyes').distanceTo(new Vector3(0, 30, 20))).toBeLessThan(1e-6);
  expect(new Vector3(0, 0, 1).applyQuaternion(local.jointRotation('head')).y).toBeCloseTo(-0.71);
});
