import { Bot } from '@kinroom/cli';
import {
  ByteWriter,
  Message,
  NEAR,
  Pose,
  StreamEncoder,
  Tier,
  groundUnder,
  quat,
  vec3,
  writePoseMessage,
  writeVoiceMessage,
} from '@kinroom/core';
import { AvatarRoom } from '@kinroom/room-server';
import { defineRoom, matchMaker } from 'colyseus';
import { describe, test } from 'vitest';
import { SOON, joinBare } from '../support/bare-client.ts';
import { joinAs } from '../support/clients.ts';
import { speechBytes } from '../support/speech-packets.ts';
import { useStockApp } from '../support/stock-app.ts';

const authenticate = ({ name }) => ({ identity: name, role: name === 'mod' ? 'moderator' : 'member' });
const app = useStockApp({
  kinroom: defineRoom(AvatarRoom.configure({ authenticate })),
  strict: defineRoom(AvatarRoom.configure({ authenticate, minScale: 0.5, maxScale: 2, spectators: false })),
});

const standing = (scale, x) => new Pose().resize(scale).transform(vec3.create(x, 2, 0), quat.IDENTITY);
const roomOf = ({ session }) => matchMaker.getLocalRoomById(session.connection.link.transport.roomId);

async function joinBot(whenFinished, room, name, options = {}) {
  const bot = await Bot.join({ url: app.url, room, name, ...options });
  whenFinished(() => bot.leave());
  return bot;
}

/** Stands and speaks until the test ends. */
async function joinSpeaker(whenFinished, room, name, scale, x) {
  const client = await joinAs(app.url, room, name, {}, whenFinished);
  const { connection } = client.session;
  const timer = setInterval(() => {
    client.send(standing(scale, x));
    const time = Math.round(connection.clock.now());
    connection.sendVoice(writeVoiceMessage(new ByteWriter(), { time, bytes: speechBytes() }));
  }, 40);
  whenFinished(() => clearInterval(timer));
  return client;
}

/** Returns the names of all who are heard, as a set that grows. */
function listen({ session }) {
  const heard = new Set();
  session.onVoice = ({ name }) => heard.add(name);
  session.connection.link.send(Message.listen, true);
  return heard;
}

const tiersOf = ({ session }) =>
  Object.fromEntries(Array.from(session.members.values(), ({ name, playout }) => [name, playout?.tier]));

describe.concurrent('scale', { timeout: 30_000 }, () => {
  test('tiers and voices go by it, and every tier stands its member on the floor', async ({
    expect,
    onTestFinished,
  }) => {
    const people = { giant: [10, 100], person: [1, 100], mouse: [0.1, 14], far: [2, 90], mid: [0.5, 10] };
    const [giant] = await Promise.all(
      Object.entries(people).map(([name, [scale, x]]) =>
        joinSpeaker(onTestFinished, 'sizes', name, scale, x),
      ),
    );
    const ann = await joinAs(app.url, 'sizes', 'ann', {}, onTestFinished);
    const facingThem = standing(1, 0);
    quat.fromAxisAngle(facingThem.rotations[0], vec3.Y, Math.PI / 2);
    ann.send(facingThem);
    const heard = listen(ann);
    await expect
      .poll(() => tiersOf(ann), SOON)
      .toEqual({ giant: Tier.near, person: Tier.place, mouse: Tier.place, far: Tier.far, mid: Tier.mid });
    await expect.poll(() => heard, SOON).toEqual(new Set(['giant', 'mid']));
    for (const [name, [scale, x]] of Object.entries(people)) {
      const pose = ann.poses[name].at(-1);
      expect(pose.scale).toBe(scale);
      expect(vec3.distance(groundUnder(vec3.create(), pose), vec3.create(x, 2, 0)) / scale).toBeLessThan(
        0.05,
      );
    }
    const { sessionId } = giant.session.connection;
    expect(roomOf(ann).scaleOf(sessionId)).toBe(10);
    expect(roomOf(ann).jointPosition(sessionId, 'head').y).toBeGreaterThan(16);
  });

  test("the server scales a bot, within the room's range", async ({ expect, onTestFinished }) => {
    const [ann, bob] = await Promise.all(['ann', 'bob'].map((name) => joinBot(onTestFinished, 'grow', name)));
    const room = roomOf(await joinAs(app.url, 'grow', 'cy', {}, onTestFinished));
    await bob.perform(() => standing(1, 3), { seconds: 0.1 });
    expect([room.setScale(bob.sessionId, 4), room.setScale('nobody', 4)]).toEqual([true, false]);
    const seen = () => ann.members.find(({ name }) => name === 'bob');
    await expect.poll(() => seen()?.scale, SOON).toBe(4);
    expect(seen().joints().head[1]).toBeGreaterThan(7.5);
    for (const bad of [11, NaN, '2'])
      expect(() => room.setScale(bob.sessionId, bad)).toThrow('from 0.1 to 10');
  });

  test('the room clamps a scale beyond its range, on the same spot', async ({ expect, onTestFinished }) => {
    const bare = await joinBare(app.url, 'clamp', { name: 'ann', type: 'strict' });
    onTestFinished(() => bare.room.connection.close());
    expect(bare.welcome.limits.scale).toEqual([0.5, 2]);
    const frame = new StreamEncoder(NEAR).encode(standing(10, 3));
    bare.room.sendBytes(Message.scaledPose, writePoseMessage(new ByteWriter(), frame, 0, 1).slice());
    await bare.sync();
    expect(app.roomOf(bare).scaleOf(bare.room.sessionId)).toBe(2);
    expect(app.roomOf(bare).jointPosition(bare.room.sessionId, 'leftToes').y).toBeCloseTo(2.05, 1);
    expect(() => AvatarRoom.configure({ minScale: 2 })).toThrow('minScale must be a number from 0.1 to 1');
  });
});

describe.concurrent('spectators', { timeout: 30_000 }, () => {
  test('see and hear from their camera, and not those who block them', async ({ expect, onTestFinished }) => {
    const [ann] = await Promise.all(
      [0, 200].map((x, i) => joinSpeaker(onTestFinished, 'watch', ['ann', 'bo'][i], 1, x)),
    );
    const eve = await joinAs(app.url, 'watch', 'eve', { spectator: true }, onTestFinished);
    const heard = listen(eve);
    const lookFrom = (x) => eve.session.sendTopic(['spectators', [x, 3, 2, 0, 0, -1, 1]]);
    lookFrom(0);
    await expect
      .poll(() => [tiersOf(eve), [...heard]], SOON)
      .toEqual([{ ann: Tier.near, bo: Tier.place }, ['ann']]);
    lookFrom(200);
    await expect
      .poll(() => [tiersOf(eve), [...heard]], SOON)
      .toEqual([{ ann: Tier.place, bo: Tier.near }, ['ann', 'bo']]);
    await ann.session.blocks.set('eve', true);
    await expect.poll(() => tiersOf(eve).ann, SOON).toBeUndefined();
    expect([...ann.session.members.values()].map(({ name }) => name)).toEqual(['bo']);
    await expect(eve.session.wear({})).rejects.toThrow('wears nothing');
  });

  test('are listed, as are earlier observers but no bridge, and can be banned', async ({
    expect,
    onTestFinished,
  }) => {
    const join = (name, options) => joinAs(app.url, 'list', name, options, onTestFinished);
    const eve = await join('eve', { spectator: true });
    const mod = await joinBot(onTestFinished, 'list', 'mod');
    const lists = [];
    mod.on('spectators', (all) => lists.push(all.map(({ name }) => name)));
    expect(mod.spectators).toMatchObject([{ name: 'eve', identity: 'eve', role: 'member' }]);
    const { code } = await (await join('ann')).session.pairing.offer();
    await (await join('bridge', { observer: true, sendOnly: true })).session.pairing.claim(code);
    const old = await joinBare(app.url, 'list', { name: 'old', observer: true });
    onTestFinished(() => old.room.connection.close());
    await expect.poll(() => lists.at(-1), SOON).toEqual(['eve', 'old']);
    expect(roomOf(eve).spectators()).toEqual(mod.spectators);
    expect([old.names(), roomOf(eve).isSpectator(old.room.sessionId)]).toEqual([['mod', 'ann'], true]);
    await mod.moderation.ban(mod.spectators[0]);
    await expect.poll(() => [eve.loss.reason, lists.at(-1)], SOON).toEqual(['banned', ['old']]);
  });

  test('are refused where the room forbids them, and an earlier observer gets no pose', async ({
    expect,
    onTestFinished,
  }) => {
    const join = (name, options) => joinBare(app.url, 'private', { name, type: 'strict', ...options });
    const ann = await join('ann');
    onTestFinished(() => ann.room.connection.close());
    for (const options of [{ spectator: true }, { observer: true, pinAll: true }])
      await expect(join('eve', options)).rejects.toThrow('this room allows no spectators');
    const old = await join('old', { observer: true });
    ann.standAt(0);
    expect([(await old.closed).reason, old.entries]).toEqual(['this room allows no spectators', []]);
  });
});
