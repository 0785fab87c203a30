import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DEFAULT_MANIFEST, Tier, writeKin } from '@kinroom/core';
import { createServer, createToken } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startProxy } from '../../tools/network/proxy.ts';
import { kinroom, startServer } from '../support/cli.ts';
import { joinAs, sleep } from '../support/clients.ts';
import { standingAt, wavingMotion } from '../support/poses.ts';

const secret = 'a secret';
const GRACE_SECONDS = 5;
const server = createServer({ secret, limits: { graceSeconds: GRACE_SECONDS, pins: 2 }, logLevel: 'silent' });
const noise = [];
for (const level of ['warn', 'info', 'error'])
  vi.spyOn(console, level).mockImplementation((text) => noise.push(text));
let url;
beforeAll(async () => (url = await server.listen(0)));
afterAll(() => server.close());

const until = (read) => vi.waitFor(() => expect(read()).toBeTruthy(), { timeout: 25_000 });
const memberNamed = ({ session }, name) =>
  [...session.members.values()].find((member) => member.name === name);

/** Ann reaches the room through a proxy, and Bo directly. Each has seen the other. */
async function meet({ task, onTestFinished: whenFinished }, options = {}) {
  const room = task.id;
  const proxy = await startProxy(url);
  const enter = (name, at = url, more = {}) => {
    const tokens = { asked: 0, secret };
    const role = name === 'bo' ? 'moderator' : 'member';
    const token = () => (tokens.asked++, createToken({ secret: tokens.secret, room, identity: name, role }));
    return joinAs(at, room, name, { token, ...more }, whenFinished).then((member) => ({ ...member, tokens }));
  };
  whenFinished(() => proxy.close());
  const bo = await enter('bo');
  const ann = await enter('ann', proxy.url, options);
  ann.send(standingAt(1));
  bo.send(standingAt(2));
  await until(() => ann.poses.bo && bo.poses.ann);
  return { ann, bo, proxy, enter };
}

test.concurrent(
  'after a restart guests meet again with their identities and pins, and play and record go on',
  async ({ onTestFinished }) => {
    const first = await startServer('--max-avatar-height', 3.5);
    const folder = mkdtempSync(join(tmpdir(), 'kinroom-'));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    const file = join(folder, 'dancer.kin');
    writeFileSync(file, writeKin(wavingMotion({ seconds: 6 })));
    const flags = ['--url', first.url, '--room', 'a', '--reconnect', 60];
    const recording = kinroom('record', join(folder, 'takes'), ...flags, '--seconds', 12);
    const playing = kinroom('play', file, ...flags);
    const [ann, bo] = await Promise.all(
      ['ann', 'bo'].map((name) => joinAs(first.url, 'a', name, {}, onTestFinished)),
    );
    ann.send(standingAt(0));
    bo.send(standingAt(500));
    await until(() => ann.poses.dancer && ann.poses.bo && existsSync(join(folder, 'takes')));
    const { id, identity } = memberNamed(ann, 'bo');
    ann.session.pin([id]);
    expect(ann.session.connection.limits.avatarHeight).toBe(3.5);
    await first.stop('SIGKILL');
    const second = await startServer('--port', new URL(first.url).port);
    onTestFinished(() => second.stop('SIGKILL'));
    await until(() => ann.events.includes('rejoined') && memberNamed(ann, 'bo')?.playout?.tier === Tier.near);
    expect([memberNamed(ann, 'bo').identity, ann.lastX('bo')]).toEqual([identity, expect.closeTo(500, 1)]);
    expect(ann.session.connection.limits.avatarHeight).toBe(2.3);
    expect([(await playing).code, (await recording).code]).toEqual([0, 0]);
    expect(readdirSync(join(folder, 'takes'))).toContain('bo-2.kin');
    expect(noise.filter((text) => /sdk|Room connection|reconnection\]/.test(text))).toEqual([]);
  },
);

test.concurrent.for(['cut', 'vanish'])(
  'after a %s within the grace, the same member returns',
  async (fault, context) => {
    const { ann, bo, proxy } = await meet(context);
    const { connection } = ann.session;
    const before = [connection.id, memberNamed(ann, 'bo'), memberNamed(bo, 'ann')];
    proxy[fault]();
    await until(() => connection.state === 'reconnecting');
    if (fault === 'cut') await until(() => before[2].away);
    ann.send(standingAt(5));
    bo.send(standingAt(6));
    proxy.restore();
    await until(() => bo.lastX('ann') > 4.9 && ann.lastX('bo') > 5.9 && !before[2].away);
    [connection.id, memberNamed(ann, 'bo'), memberNamed(bo, 'ann')].forEach((now, i) =>
      expect(now).toBe(before[i]),
    );
    expect([ann.events, bo.events]).toEqual([['join bo', 'reconnecting', 'resumed'], ['join ann']]);
    expect(ann.tokens.asked).toBe(1);
  },
);

test.concurrent(
  'after the grace, a fresh join keeps the outfit, the blocks and the others',
  async (context) => {
    const { ann, bo, proxy, enter } = await meet(context);
    const cy = await enter('cy');
    await until(() => memberNamed(ann, 'cy'));
    const { connection } = ann.session;
    const { id } = connection;
    const outfit = await ann.session.wear({ tints: { top: DEFAULT_MANIFEST.tints.top[2] } });
    proxy.cut();
    await until(() => bo.events.includes('leave ann'));
    await ann.session.blocks.set('cy', true);
    proxy.restore();
    await until(
      () =>
        ann.events.includes('rejoined') && memberNamed(bo, 'ann')?.playout && memberNamed(cy, 'ann')?.hidden,
    );
    expect(connection.id).not.toBe(id);
    expect(memberNamed(bo, 'ann')).toMatchObject({ id: connection.id, identity: 'ann', appearance: outfit });
    expect(ann.events).toEqual(['join bo', 'join cy', 'reconnecting', 'rejoined']);
    // Each attempt at a fresh join asks, and one may be made before the link is back.
    expect(ann.tokens.asked).toBeGreaterThanOrEqual(2);
  },
);

test.concurrent.for(['drop', 'leave'])('a request on a dead link rejects at the %s', async (end, context) => {
  const { ann, proxy } = await meet(context);
  const { connection } = ann.session;
  proxy.vanish();
  const outcome = ann.session.appMessages
    .request('score', 1, { timeout: 50_000 })
    .catch(({ message }) => message);
  if (end === 'leave') await connection.close();
  else connection.check();
  expect(await outcome).toMatch('connection closed');
});

test.concurrent('a block made while away holds on return', async (context) => {
  const { ann, bo, proxy } = await meet(context);
  proxy.cut();
  await until(() => ann.events.includes('reconnecting'));
  await ann.session.blocks.set('bo', true);
  expect(memberNamed(ann, 'bo')).toMatchObject({ blocked: true, hidden: true });
  proxy.restore();
  await until(() => memberNamed(bo, 'ann')?.hidden);
});

test.concurrent.for(['up', 'down'])('a stall of five seconds %s is no drop', async (direction, context) => {
  const { ann, proxy } = await meet(context);
  proxy.stall(direction, 5000);
  await ann.session.connection.flush();
  await sleep(2500);
  expect(ann.events).toEqual(['join bo']);
});

test.concurrent(
  'a leave removes the member at once, and one while reconnecting ends the tries',
  async (context) => {
    const { ann, bo, proxy, enter } = await meet(context);
    const cy = await enter('cy');
    await until(() => memberNamed(bo, 'cy'));
    const seen = memberNamed(bo, 'cy');
    await cy.session.close();
    await until(() => bo.events.includes('leave cy'));
    expect(seen.away).toBe(false);
    proxy.cut();
    await until(() => ann.events.includes('reconnecting'));
    await ann.session.close();
    proxy.restore();
    await until(() => bo.events.includes('leave ann'));
    expect([ann.session.connection.state, ann.events.at(-1)]).toEqual(['left', 'reconnecting']);
  },
);

test.concurrent('someone kicked stays out, and is told why', async (context) => {
  const { ann, bo } = await meet(context);
  expect(() => ann.session.pin([1, 2, 3])).toThrow('at most 2');
  await bo.session.moderate({
    action: 'kick',
    id: ann.session.connection.id,
    reason: 'calm down',
  });
  await until(() => ann.loss.reason);
  expect(ann.loss).toEqual({ reason: 'kicked', message: expect.stringMatching('calm down') });
  expect(ann.events).toEqual(['join bo', 'lost']);
});

test.concurrent('someone kicked while away learns of it on return, and stays out', async (context) => {
  const { ann, bo, proxy } = await meet(context);
  proxy.cut();
  await until(() => memberNamed(bo, 'ann').away);
  await bo.session.moderate({ action: 'kick', id: memberNamed(bo, 'ann').id });
  proxy.restore();
  await until(() => ann.loss.reason);
  expect([ann.loss.reason, memberNamed(bo, 'ann')]).toEqual(['kicked', undefined]);
});

test.concurrent('a token that no longer admits ends the tries', async (context) => {
  const { ann, bo, proxy } = await meet(context);
  ann.tokens.secret = 'another';
  proxy.cut();
  await until(() => bo.events.includes('leave ann'));
  proxy.restore();
  await until(() => ann.loss.reason);
  expect(ann.loss.reason).toBe('token');
});

test.concurrent('a failed join gives its reason', async (context) => {
  const { proxy, enter } = await meet(context, { reconnect: false });
  await expect(enter('cy', url, { token: undefined })).rejects.toMatchObject({ reason: 'token' });
  await expect(enter('cy', url, { blocks: 'bo' })).rejects.toMatchObject({ reason: 'request' });
  proxy.cut();
  await expect(enter('cy', proxy.url)).rejects.toMatchObject({ reason: 'unreachable' });
});
