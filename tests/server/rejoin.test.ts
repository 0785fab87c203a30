import { Message } from '@kinroom/core';
import { AvatarRoom, createServer, createToken } from '@kinroom/room-server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SOON, joinBare } from '../support/bare-client.ts';
import { joinAs } from '../support/clients.ts';

const secret = 'a secret for tests';
const EXPIRED = { code: 401, message: 'the token has expired' };
const tokenOf = (identity, more = {}) => createToken({ secret, room: 'r', identity, seconds: 60, ...more });

async function host(options = {}, port = 0) {
  const rooms = [];
  class Room extends AvatarRoom {
    onCreate = () => void rooms.push(this);
  }
  const server = createServer({ secret, room: Room, logLevel: 'silent', datagrams: false, ...options });
  onTestFinished(() => server.close());
  const url = await server.listen(port);
  const restart = async (changed) => (await server.close(), host(changed, Number(new URL(url).port)));
  return { url, rooms, restart };
}

/** Moves the date on. Timers and the rooms' clocks are left alone. */
function passSeconds(seconds) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + 1000 * seconds);
}

/** Joins, and gives the options with which that client would join again. */
async function visit(url, identity) {
  const options = { token: await tokenOf(identity), seatKey: `${identity}'s`, topics: true };
  const bare = await joinBare(url, 'r', options);
  return { bare, options: { ...options, rejoinPass: bare.got[Message.rejoin][0].pass } };
}

test('a client comes through restart after restart with an expired token, as who it was', async () => {
  let server = await host();
  const token = await tokenOf('ann', { name: 'Ann', role: 'moderator' });
  const ann = await joinAs(server.url, 'r', 'not her name', { token });
  for (const restarts of [1, 2]) {
    passSeconds(800);
    server = await server.restart();
    await expect.poll(() => ann.events.filter((event) => event === 'rejoined').length, SOON).toBe(restarts);
    expect(ann.session.local).toMatchObject({ identity: 'ann', name: 'Ann', role: 'moderator' });
  }
  await expect(joinBare(server.url, 'r', { token })).rejects.toMatchObject(EXPIRED);

  await server.restart({ secret: 'another secret' });
  await expect.poll(() => ann.loss.reason, SOON).toBe('token');
});

test('a pass is renewed for as long as its client stays', async () => {
  const { url } = await host({ limits: { rejoinSeconds: 1 } });
  const { bare, options } = await visit(url, 'ann');
  passSeconds(7200);
  await expect(joinBare(url, 'r', options)).rejects.toMatchObject(EXPIRED);
  await bare.sync();
  const { pass } = await bare.next(Message.rejoin);
  expect((await joinBare(url, 'r', { ...options, rejoinPass: pass })).identity).toBe('ann');
});

test('a pass is for one client with one token, for a time, and gives way to a kick or a ban', async () => {
  const server = await host();
  const { url, rooms } = server;
  const [ann, bo, cy] = await Promise.all(['ann', 'bo', 'cy'].map((name) => visit(url, name)));
  const unused = await tokenOf('ann', { role: 'moderator' });
  const pass = ann.options.rejoinPass;
  passSeconds(900);
  for (const change of [
    { token: unused },
    { seatKey: 'another' },
    { rejoinPass: bo.options.rejoinPass },
    { rejoinPass: pass.replace(/^\d+/, Date.now()) },
    { rejoinPass: 'é' },
    { rejoinPass: undefined },
  ])
    await expect(joinBare(url, 'r', { ...ann.options, ...change })).rejects.toMatchObject(EXPIRED);
  await expect(joinBare(url, 'other', ann.options)).rejects.toMatchObject({ code: 401 });
  await expect(joinBare(url, 'r', { token: pass })).rejects.toMatchObject({ code: 401 });

  rooms[0].kick(bo.bare.room.sessionId);
  for (let tries = 0; tries < 2; tries++)
    await expect(joinBare(url, 'r', bo.options)).rejects.toMatchObject({ code: 410 });
  await rooms[0].ban({ identity: 'cy' });
  await expect(joinBare(url, 'r', cy.options)).rejects.toMatchObject({ code: 403 });

  expect((await joinBare(url, 'r', ann.options)).identity).toBe('ann');
  const strict = await server.restart({ limits: { rejoinSeconds: 0 } });
  await expect(joinBare(url, 'r', ann.options)).rejects.toMatchObject(EXPIRED);
  await strict.restart();
  passSeconds(91);
  await expect(joinBare(url, 'r', ann.options)).rejects.toMatchObject(EXPIRED);
});
