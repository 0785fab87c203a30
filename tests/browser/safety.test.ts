import { matchMaker } from '@colyseus/core';
import { createToken } from '@kinroom/room-server';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { savePhoto, startHarness } from '../support/browser.ts';
import { scratchFolder, startServer } from '../support/cli.ts';
import { joinAs } from '../support/clients.ts';
import { Game } from '../support/game-room.ts';
import { standingAt } from '../support/poses.ts';
import { startProxy } from '../support/proxy.ts';
import { avatarFile } from '../support/uploads.ts';

let harness;
beforeAll(
  async () => (harness = await startHarness({ room: Game, limits: { graceSeconds: 3 }, logLevel: 'silent' })),
);
afterEach(() => harness.closePages());
afterAll(() => harness.stop());

const poll = (read) => expect.poll(read, { timeout: 20_000 });

test('blocks and personal space hide a member with all that hangs on them', async () => {
  const [ann, bo] = [await joinAs(harness.url, 'a', 'ann'), await joinAs(harness.url, 'a', 'bo')];
  const page = await harness.open();
  await page.evaluate(async () => {
    await app.join({ room: 'a', name: 'me', personalSpace: 0.6 });
    app.member('bo').object.visible = false;
    app.hat = new THREE.Mesh(
      new THREE.ConeGeometry(0.15, 0.7),
      new THREE.MeshBasicMaterial({ color: 'red' }),
    );
    app.member('ann').anchor('head').add(app.hat);
    await app.room.showAsSkeleton(app.member('ann'));
  });
  const place = (member, x, z) => {
    const pose = standingAt(x, z);
    pose.cuts = member.cuts = (member.cuts ?? 0) + 1;
    member.send(pose);
  };
  const shown = () =>
    page.evaluate(() => {
      const { figure, hasPose, intruding } = app.member('ann');
      let hat = false;
      app.scene.traverseVisible((object) => (hat ||= object === app.hat));
      return { hasPose, intruding, figure: figure.visible, hat, bo: app.member('bo').object.isDrawn };
    });
  const photo = async (name) =>
    savePhoto(`safety-${name}.png`, await page.evaluate(() => app.photo([3, 2, -6], [0, 1, -1])));
  const standsAt = (z) =>
    page.waitForFunction((at) => Math.abs(app.member('ann').pose.hips[2] - at) < 0.02, z);
  const drawn = { hasPose: true, intruding: false, figure: true, hat: true, bo: true };
  const unseen = { ...drawn, figure: false, hat: false };
  place(bo, -2, -1);
  place(ann, 0, -2);
  await page.waitForFunction(() => app.member('bo').hasPose);
  await poll(shown).toEqual({ ...drawn, bo: false });
  await page.evaluate(() => (app.member('bo').object.visible = true));
  await poll(shown).toEqual(drawn);
  await photo('apart');

  const { z } = await page.evaluate(() => app.room.me.jointPosition('hips'));
  place(ann, 0, z - 0.4);
  await poll(shown).toEqual({ ...unseen, intruding: true });
  await photo('intruding');
  place(ann, 0, z - 0.68);
  await standsAt(z - 0.68);
  expect((await shown()).intruding).toBe(true);
  await page.evaluate(() => void app.room.personalSpaceExempt.add(app.member('ann').identity));
  await poll(shown).toEqual(drawn);

  await page.evaluate(() => app.room.block(app.member('ann')));
  await bo.session.blocks.set(await page.evaluate(() => app.room.me.identity), true);
  await poll(shown).toEqual({ ...unseen, hasPose: false, bo: false });
  await photo('blocked');
  expect(await page.evaluate(() => app.room.blocks)).toEqual([ann.session.local.identity]);
  place(ann, 1, -3);
  await page.evaluate(() => app.room.unblock(app.member('ann')));
  await standsAt(-3);
  await poll(shown).toEqual({ ...drawn, bo: false });
  await photo('unblocked');
  await expect(page.evaluate(() => app.room.moderation.kick(app.member('ann')))).rejects.toThrow(/moderator/);
});

test("a page comes back by itself with the app's state, and a closed tab leaves at once", async () => {
  const ann = await joinAs(harness.url, 'b', 'ann');
  const proxy = await startProxy(harness.url);
  const page = await harness.open();
  const first = await page.evaluate(async (url) => {
    app.tokens = 0;
    await app.join({ url, room: 'b', name: 'me', token: async () => `token-${++app.tokens}` });
    const { room } = app;
    app.kept = [room.me, app.member('ann'), room.state];
    app.received = [];
    app.scores = {};
    room.onMessage('hello', ({ big }) => app.received.push(big));
    room.onMessage('echo', (bytes) => app.received.push([...bytes]));
    room.callbacks.onChange('scores', (key, points) => (app.scores[key] = points));
    room.callbacks.onRemove('scores', (_, key) => setTimeout(() => delete app.scores[key]));
    await room.sendBytes('echo', Uint8Array.of(1, 2));
    const failures = [room.request('cheat'), room.send('score', 'x'.repeat(5000)), room.send(101)].map(
      (sent) => sent.catch((error) => error.reason ?? error.name),
    );
    return {
      round: room.state.round,
      double: await room.request('double', 4),
      failures: await Promise.all(failures),
    };
  }, proxy.url);
  expect(first).toEqual({ round: 1, double: 8, failures: ['not allowed', 'RangeError', 'RangeError'] });
  await poll(() => page.evaluate(() => app.received)).toEqual([1234567890123, [1, 2]]);
  const scored = (points) => page.waitForFunction((n) => app.scores[app.room.me.sessionId] === n, points);
  const seenByAnn = () => [...ann.session.members.values()][0];

  proxy.cut();
  await page.waitForFunction(() => app.room.connection === 'reconnecting');
  await page.evaluate(() => app.room.send('score', 7));
  proxy.restore();
  await scored(7);
  expect(ann.events).toEqual(['join me']);

  proxy.cut();
  await page.waitForFunction(() => app.room.connection === 'reconnecting');
  await page.evaluate(() => (app.camera.position.x = 3));
  await page.waitForFunction(() => app.room.me.pose.hips[0] > 2.5);
  await poll(() => ann.events).toContain('leave me');
  proxy.restore();
  await page.evaluate(() => dispatchEvent(new Event('online')));
  await page.waitForFunction(() => app.room.connection === 'connected');
  await page.evaluate(() => app.room.send('score', 9));
  await scored(9);
  await poll(() => ann.lastX('me')).toBeGreaterThan(2.5);
  expect(
    await page.evaluate(() => ({
      same: [app.room.me, app.member('ann'), app.room.state].every((now, i) => now === app.kept[i]),
      id: app.room.me.id,
      scores: app.room.state.scores.size,
      askedAgain: app.tokens > 1,
      events: app.events.join(),
    })),
  ).toEqual({
    same: true,
    id: seenByAnn().id,
    scores: 2,
    askedAgain: true,
    events: 'connection reconnecting,connection connected,connection reconnecting,connection connected',
  });

  // The app's own Colyseus client, on the main thread, sees what kinroom's does.
  await page.evaluate(async () => {
    const { Client } = await app.loadColyseus();
    const request = { protocol: core.PROTOCOL_VERSION, room: 'b', name: '', observer: true };
    app.own = await new Client(location.origin).joinOrCreate(core.ROOM_TYPE, request);
    app.own.onMessage('*', () => {});
    app.own.send('score', 11);
  });
  await page.waitForFunction(() =>
    [app.own, app.room].every(({ state }) => state.scores?.get(app.own.sessionId) === 11),
  );

  const last = seenByAnn();
  await page.close();
  await poll(() => ann.session.members.size).toBe(0);
  expect([last.away, harness.pageErrors]).toEqual([false, []]);
});

test('a page wears a file on a server at another origin, is told of a refusal, and loses what is taken down', async () => {
  const secret = 'a secret that is long enough for a test';
  const { url, stop } = await startServer(
    '--data',
    scratchFolder(),
    '--secret',
    secret,
    '--max-uploads-per-hour',
    1,
  );
  onTestFinished(() => stop());
  const token = await createToken({ secret, room: 'u', role: 'moderator' });
  const page = await harness.open();
  const worn = await page.evaluate(
    async ({ bytes, ...options }) => {
      await app.join({ ...options, room: 'u', name: 'me' });
      const stages = new Set();
      const file = new File([Uint8Array.from(bytes)], 'me.glb');
      const { upload } = await app.room.wear(file, { onProgress: ({ stage }) => stages.add(stage) });
      const refusal = await app.room.wear(new ArrayBuffer(8e6)).catch(({ reason }) => reason);
      return {
        stages: [...stages],
        refusal,
        shownAs: app.room.me.shownAs,
        isKept: app.room.me.appearance.upload === upload,
      };
    },
    { url, token, bytes: [...(await avatarFile('Mine'))] },
  );
  expect(worn).toEqual({
    stages: ['sending', 'queued', 'optimising'],
    refusal: 'rate',
    shownAs: 'avatar',
    isKept: true,
  });
  await page.evaluate(() => app.room.moderation.takeDown(app.room.me));
  await poll(() => page.evaluate(() => [app.room.me.shownAs, app.room.me.appearance.upload])).toEqual([
    'outfit',
    undefined,
  ]);
}, 120_000);

test('the server dresses, locks and moves the wearer, and data goes both ways', async () => {
  const page = await harness.open();
  const sessionId = await page.evaluate(async () => {
    await app.join({ room: 'directed', name: 'me' });
    app.room.on('data', ({ member, key, value }) => app.events.push(`${member?.name} ${key} ${value}`));
    await app.room.data.set('team', 'red');
    return app.room.me.sessionId;
  });
  const [{ roomId }] = await matchMaker.query({ room: 'directed' });
  const room = matchMaker.getLocalRoomById(roomId);
  await room.sharedData.set('leader', room.dataOf(sessionId).get('team'));
  room.dress(sessionId, { tints: { top: '#123456' } }, { lock: true });
  room.moveMember(sessionId, { position: [4, 1, -2], heading: Math.PI / 2 });
  await poll(() =>
    page.evaluate(() => {
      const { x, z } = app.room.me.jointPosition('eyes');
      return [app.events, app.room.me.appearance.tints.top, x, z];
    }),
  ).toEqual([
    ['me team red', 'undefined leader red'],
    '#123456',
    expect.closeTo(4, 1),
    expect.closeTo(-2, 1),
  ]);
});
