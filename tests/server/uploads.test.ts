import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeLicence, writeProfile } from '@kinroom/core';
import { AvatarRoom, createServer, createToken, hostUploads } from '@kinroom/room-server';
import { defineRoom, defineServer } from 'colyseus';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Bot, deleteAvatar, readAvatarLicence, uploadAvatar } from '../../packages/cli/src/index.ts';
import { SOON, joinBare } from '../support/bare-client.ts';
import { scratchFolder } from '../support/cli.ts';
import { withJson } from '../support/glb.ts';
import { JOIN_PATH, openSocket, readMetrics } from '../support/host.ts';
import { STORE_FIXTURE, avatarFile, filesIn, filledStore, storedAvatar } from '../support/uploads.ts';

const known = storedAvatar();
const secret = 'a secret that is long enough for a test';
const ABSENT = `upload:${'0'.repeat(32)}`;

async function serve(options = {}, port = 0) {
  const dataDir = 'dataDir' in options ? options.dataDir : filledStore();
  const server = createServer({ logLevel: 'silent', ...options, dataDir });
  onTestFinished(() => server.close());
  return { server, dataDir, url: await server.listen(port) };
}

async function joinBot(url, options = {}) {
  const bot = await Bot.join({ url, room: 'hall', ...options });
  onTestFinished(() => bot.leave());
  return bot;
}

const failureOf = (promise) =>
  promise.then(
    () => 'no failure',
    ({ reason, message }) => `${reason}: ${message}`,
  );
const statusOf = async (url, name = 'avatar.json', id = known.id) =>
  (await fetch(`${url}/avatars/${id}/${name}`)).status;
const head = (length) => `POST /avatars HTTP/1.1\r\nHost: here\r\n${length}\r\n\r\n`;

test('a file that two send at once is optimised and stored once, and only what the server wrote is served', async () => {
  const { url, dataDir } = await serve({ dataDir: join(scratchFolder(), 'new/data') });
  const file = await avatarFile('Twice');
  const heard = [];
  const onProgress = (progress) => heard.push(progress);
  const [first, second] = await Promise.all([1, 2].map(() => uploadAvatar(file, { url, onProgress })));
  const id = createHash('sha256').update(file).digest('hex').slice(0, 32);
  expect(first).toMatchObject({ reference: `upload:${id}`, licence: { title: 'Twice', authors: ['Ann'] } });
  expect(second).toEqual(first);
  expect(new Set(heard.map(({ stage }) => stage))).toEqual(new Set(['sending', 'queued', 'optimising']));
  expect(heard).toContainEqual(expect.objectContaining({ stage: 'sending', share: 1 }));
  expect(await readMetrics(url)).toMatchObject({
    'kinroom_uploads_total{outcome="stored"}': 1,
    'kinroom_uploads_total{outcome="known"}': 1,
    kinroom_optimise_seconds_count: 1,
    kinroom_upload_queue: 0,
  });

  const get = (name) => fetch(`${url}/avatars/${id}/${name}`, { headers: { origin: 'https://app.example' } });
  const manifest = await get('avatar.json');
  expect(manifest.headers.get('content-encoding')).toBe('gzip');
  const { levels, thumbnail, report } = await manifest.json();
  expect([first.report, first.thumbnail]).toEqual([report, `${url}/avatars/${id}/${thumbnail}`]);
  for (const level of levels) {
    const response = await get(level.file);
    expect((await response.arrayBuffer()).byteLength).toBe(level.bytes);
    expect(response.headers.get('cache-control')).toContain('immutable');
    expect(response.headers.get('access-control-allow-origin')).toBe('*');
  }
  expect(readFileSync(join(dataDir, 'avatars', id, 'original')).equals(file)).toBe(true);
  const served = new Set(['avatar.json', thumbnail, ...levels.map((level) => level.file)]);
  const hidden = filesIn(join(dataDir, 'avatars', id)).filter((name) => !served.has(name));
  expect(hidden).toHaveLength(5);
  for (const name of [...hidden, '..%2F..%2Fstore.json']) expect((await get(name)).status).toBe(404);
});

test('a damaged, empty, enormous, endless, slow or abandoned file gets its cause, and leaves nothing', async () => {
  const options = { dataDir: scratchFolder(), limits: { uploadMegabytes: 1 }, requestSeconds: 1 };
  const { url, dataDir } = await serve(options);
  const send = (file, more) => failureOf(uploadAvatar(file, { url, ...more }));
  expect(await send(known.bytes.subarray(0, 3000))).toMatch(/^request: .*(damaged|cut short|truncated)/);
  expect(await send(new Uint8Array())).toBe('request: the file is empty');
  expect(await send(known.bytes, { profile: { mode: 'sideways' } })).toMatch(/^request: in the profile/);
  expect(await send(new Uint8Array(3 << 19))).toBe(
    'request: the file is too large: it has 1.5 MB, and the server takes at most 1 MB',
  );
  const stop = new AbortController();
  const onProgress = ({ stage }) => stage === 'optimising' && stop.abort(new Error('changed my mind'));
  expect(await send(known.bytes, { signal: stop.signal, onProgress })).toContain('changed my mind');

  const answerTo = async (text) => {
    const { socket } = await openSocket(url, text);
    return new Promise((resolve) => socket.once('data', (data) => resolve(String(data))));
  };
  const chunk = `10000\r\n${'x'.repeat(0x10000)}\r\n`;
  expect(await answerTo(head('Content-Length: 9000000000'))).toContain('too large');
  expect(await answerTo(head('Transfer-Encoding: chunked') + chunk.repeat(20))).toContain('too large');
  expect(await answerTo(`${head('Content-Length: 5000')}glTF`)).toContain('too slowly');
  (await openSocket(url, `${head('Content-Length: 5000')}glTF`)).socket.end();
  await vi.waitFor(async () => {
    expect(await readMetrics(url)).toMatchObject({ 'kinroom_uploads_total{outcome="abandoned"}': 2 });
    expect(filesIn(dataDir)).toEqual(['store.json']);
  }, SOON);
});

test('a file may take longer to arrive than any other request', async () => {
  const { url } = await serve({ requestSeconds: 2 });
  const { socket, closed } = await openSocket(
    url,
    head(`Connection: close\r\nContent-Length: ${known.bytes.length}`),
  );
  socket.write(known.bytes.subarray(0, -1));
  // Another request that starts later is ended for its slowness.
  const other = await openSocket(
    url,
    `POST ${JOIN_PATH} HTTP/1.1\r\nHost: here\r\nContent-Length: 9\r\n\r\n{`,
  );
  expect(await other.closed).toContain('408');
  socket.write(known.bytes.subarray(-1));
  expect(await closed).toContain(`"stage":"done","id":"${known.id}"`);
});

test('only those whom the room admits may upload, and not too often', async () => {
  const { url } = await serve({
    secret,
    origins: ['https://app.example'],
    trustProxy: ['loopback'],
    limits: { uploadsPerHour: 2, addressUploadsPerHour: 4 },
  });
  const tokenOf = (identity, more) => createToken({ secret, room: 'hall', identity, ...more });
  const send = async (identity, more) =>
    failureOf(uploadAvatar(known.bytes, { url, token: await tokenOf(identity), ...more }));
  expect(await send('ann', { token: undefined })).toMatch(/^token: .*none was given/);
  expect(await failureOf(uploadAvatar(new Uint8Array(8e6), { url }))).toMatch(/^token: /);
  expect(await send('ann', { room: 'cellar' })).toBe('token: the token is for another room');
  const foreign = await fetch(`${url}/avatars`, {
    method: 'POST',
    headers: { origin: 'https://other.example' },
  });
  expect(foreign.status).toBe(406);

  const moderator = await joinBot(url, { token: await tokenOf('mod', { role: 'moderator' }) });
  await joinBot(url, { token: await tokenOf('troll') });
  await vi.waitUntil(() => moderator.members.length === 1, SOON);
  await moderator.moderation.ban(moderator.members[0]);
  expect(await send('troll')).toBe('banned: banned from this room');

  // A member uploads as who they are in the room, and their token is not asked for again.
  const token = vi.fn(() => tokenOf('ann'));
  const ann = await joinBot(url, { token });
  expect((await ann.wear(known.path)).upload).toBe(known.id);
  expect(token).toHaveBeenCalledOnce();
  expect(await send('ann')).toBe('no failure');
  expect(await send('ann')).toMatch(/^rate: too many uploads by one person; try again in \d+ s/);
  expect([await send('bea'), await send('cy')]).toEqual(['no failure', 'no failure']);
  expect(await send('di')).toMatch(/^rate: too many uploads from this address/);
});

test('an app sees each upload, and one that it refuses is not stored', async () => {
  const answers = ['No robots here.', true, undefined];
  const approveUpload = vi.fn(() => answers.shift() ?? Promise.reject(new Error('a secret of the app')));
  const { url, dataDir } = await serve({ approveUpload });
  const before = filesIn(dataDir);
  const file = await avatarFile('Robot', 'CC-BY-ND-4.0');
  expect(await failureOf(uploadAvatar(file, { url, room: 'hall', name: 'Ann' }))).toBe(
    'request: No robots here.',
  );
  expect(approveUpload.mock.calls[0][0]).toMatchObject({
    uploader: { identity: expect.stringMatching(/^guest:/), name: 'Ann', role: 'member' },
    room: 'hall',
    licence: { title: 'Robot', modification: 'prohibited' },
    report: { before: { bytes: file.length } },
  });
  expect(filesIn(dataDir)).toEqual(before);
  expect(await failureOf(uploadAvatar(known.bytes, { url }))).toBe('no failure');
  for (const [{ thumbnail }] of approveUpload.mock.calls)
    expect(Buffer.from(thumbnail).toString('latin1', 8, 12)).toBe('WEBP');
  expect(await failureOf(uploadAvatar(known.bytes, { url }))).toBe(
    'request: the app did not approve this avatar',
  );
});

test('an upload goes through the roster, a missing one is refused by name, and an earlier client sees the outfit', async () => {
  const { url } = await serve();
  const lacking = `the server has no avatar ${ABSENT}`;
  await expect(joinBot(url, { avatar: ABSENT })).rejects.toThrow(lacking);
  const ann = await joinBot(url, { avatar: known.reference });
  const bea = await joinBot(url);
  expect(bea.members[0].appearance).toEqual({ ...ann.appearance, upload: known.id });
  const changes = [ABSENT, known.reference, { upload: null }].map((avatar) => failureOf(bea.wear(avatar)));
  expect(await Promise.all(changes)).toEqual([expect.stringContaining(lacking), 'no failure', 'no failure']);
  expect(bea.appearance.upload).toBeUndefined();

  // As the first release reads an appearance.
  const earlier = await joinBare(url, 'hall');
  onTestFinished(() => earlier.room.connection.close());
  await vi.waitUntil(() => earlier.welcome && earlier.room.state?.members?.has(ann.sessionId), SOON);
  const { choices } = earlier.welcome;
  const places = earlier.room.state.members.get(ann.sessionId).appearance.split(',');
  const read = { parts: {}, tints: {} };
  choices.forEach(([group, name, values], at) => {
    if (places[at]) (group ? read[group] : read)[name] = values[Number(places[at])];
  });
  expect(read).toEqual({ ...ann.appearance, upload: undefined, mode: undefined });
  expect(places.slice(choices.length).join()).toBe('');
});

test('when its last owner deletes it, its wearers in every room go back to their outfits', async () => {
  const { url, dataDir } = await serve();
  await uploadAvatar(known.bytes, { url, guestKey: 'clé 二' });
  const wearers = [
    await joinBot(url, { avatar: known.reference }),
    await joinBot(url, { room: 'yard', avatar: known.reference }),
  ];
  const outfits = wearers.map(({ appearance }) => ({ ...appearance, upload: undefined }));
  const watcher = await joinBot(url);
  const remove = (guestKey) => failureOf(deleteAvatar(known.reference, { url, guestKey }));
  expect(await remove('stranger')).toBe('token: only someone who uploaded an avatar may delete it');
  expect([await remove('owner'), await statusOf(url)]).toEqual(['no failure', 200]);
  expect([await remove('clé 二'), await statusOf(url)]).toEqual(['no failure', 404]);
  await vi.waitFor(() => {
    expect([...wearers, watcher.members[0]].map(({ appearance }) => appearance)).toEqual([
      ...outfits,
      outfits[0],
    ]);
  }, SOON);
  expect(filesIn(dataDir).filter((name) => name.startsWith('avatars'))).toEqual([]);
});

test('what a moderator takes down stays down, also after a restart and with a profile', async () => {
  const { url, dataDir, server } = await serve({ secret });
  const token = await createToken({ secret, room: 'hall' });
  const ann = await joinBot(url, { token, avatar: known.reference });
  const moderator = await joinBot(url, {
    token: await createToken({ secret, room: 'hall', role: 'moderator' }),
  });
  await expect(ann.moderation.takeDown(known.reference)).rejects.toThrow('only a moderator');
  await moderator.moderation.takeDown(moderator.members[0], { reason: 'Stolen' });
  await vi.waitUntil(() => !ann.appearance.upload && !moderator.members[0].appearance.upload, SOON);
  await expect(moderator.moderation.takeDown(moderator.members[0])).rejects.toThrow('a member who wears one');
  await Promise.all([ann.leave(), moderator.leave()]);
  await server.close();

  const again = await serve({ dataDir });
  expect(await statusOf(again.url)).toBe(404);
  for (const profile of [undefined, { mode: 'rotations' }])
    expect(await failureOf(uploadAvatar(known.bytes, { url: again.url, profile }))).toMatch(
      /^request: .*taken down/,
    );
});

test('an avatar with a profile stays down though it had gone before its takedown', async () => {
  const { url, server } = await serve();
  const profile = { mode: 'rotations' };
  const hash = createHash('sha256').update(known.id + writeProfile(profile));
  await server.takeDownAvatar(`upload:${hash.digest('hex').slice(0, 32)}`);
  expect(await failureOf(uploadAvatar(known.bytes, { url, profile }))).toMatch(/^request: .*taken down/);
});

test('a wearer who returns to a server without their upload keeps their outfit', async () => {
  const { url, server } = await serve();
  const ann = await joinBot(url, { avatar: { upload: known.id, parts: { top: 'hoodie' } } });
  const outfit = { ...ann.appearance, upload: undefined };
  await server.close();
  const staticDir = scratchFolder();
  mkdirSync(join(staticDir, 'avatars'));
  writeFileSync(join(staticDir, 'avatars/me.vrm'), 'mine');
  await serve({ dataDir: scratchFolder(), staticDir }, Number(new URL(url).port));
  await vi.waitFor(() => expect([ann.connection, ann.appearance]).toEqual(['connected', outfit]), {
    timeout: 30_000,
  });
  expect(await (await fetch(`${url}/avatars/me.vrm`)).text()).toBe('mine');
});

test('textures that were left uncompressed are compressed after a restart', async () => {
  const dataDir = filledStore();
  const path = join(dataDir, 'avatars', known.id, 'record.json');
  const readRecord = () => JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(path, JSON.stringify({ ...readRecord(), isCompressed: false }));
  const { url } = await serve({ dataDir });
  await vi.waitUntil(() => readRecord().isCompressed, { timeout: 170_000, interval: 200 });
  const { levels } = await (await fetch(`${url}/avatars/${known.id}/avatar.json`)).json();
  const { file, compressed } = levels.at(-1);
  expect([await statusOf(url, file), await statusOf(url, compressed.file)]).toEqual([200, 200]);
}, 180_000);

test('a server with no store says so', async () => {
  const { url } = await serve({ dataDir: undefined });
  const none = 'the server takes no uploaded avatars';
  await expect(uploadAvatar(known.bytes, { url })).rejects.toThrow(none);
  await expect(joinBot(url, { avatar: known.reference })).rejects.toThrow(none);
  await expect((await joinBot(url)).wear(known.path)).rejects.toThrow(none);
});

test('a store of version 1 opens as it was saved, and a later one is refused', async () => {
  const dataDir = scratchFolder();
  cpSync(STORE_FIXTURE, dataDir, { recursive: true });
  const { url, server } = await serve({ dataDir, limits: { keepDays: 36_500 } });
  const { levels } = await (await fetch(`${url}/avatars/${known.id}/avatar.json`)).json();
  expect(await statusOf(url, levels[0].file)).toBe(200);
  await expect(uploadAvatar(Buffer.from('taken down'), { url })).rejects.toThrow('taken down');
  await deleteAvatar(known.reference, { url, guestKey: 'owner' });
  await server.close();
  writeFileSync(join(dataDir, 'store.json'), '{"format":"kinroom-store","version":2}');
  await expect(serve({ dataDir })).rejects.toThrow('dataDir cannot be used: it is a store of version 2');
});

test("a file's licence is read before it is sent", async () => {
  const meta = { name: 'Mio', authors: ['Ann'], avatarPermission: 'onlyAuthor', allowRedistribution: false };
  const vrm = withJson(known.bytes, (json) => (json.extensions = { VRMC_vrm: { meta } }));
  const zip = zipSync({ 'prop.glb': known.bytes, 'Mio/MIO.VRM': vrm });
  for (const file of [vrm, zip, new Blob([zipSync({ 'inner.zip': zip })])]) {
    const terms = describeLicence(await readAvatarLicence(file));
    expect(terms.slice(0, 3).join(' ')).toMatch(
      /^Mio is by Ann. Only its author may wear it. It may not be redistributed/,
    );
  }
  for (const file of [vrm.subarray(0, 40), zip.subarray(0, 400), Buffer.from('null'), new Uint8Array()])
    expect(describeLicence(await readAvatarLicence(file))).toEqual(['The file states no licence.']);
});

test("an app's own Colyseus server takes uploads", async () => {
  const uploads = await hostUploads(AvatarRoom.configure({ secret }), { dataDir: filledStore() });
  const transport = new WebSocketTransport();
  const server = defineServer({
    rooms: { kinroom: defineRoom(uploads.Room) },
    express: (app) => void app.use(uploads.routes),
    transport,
    greet: false,
    gracefullyShutdown: false,
  });
  await server.listen(0, '127.0.0.1');
  onTestFinished(async () => {
    await Promise.all([uploads.close(), server.gracefullyShutdown(false)]);
    transport.server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${transport.server.address().port}`;
  await expect(uploadAvatar(known.bytes, { url })).rejects.toThrow('only with a token');
  const headers = { origin: 'https://app.example', 'access-control-request-method': 'POST' };
  const preflight = await fetch(`${url}/avatars`, { method: 'OPTIONS', headers });
  expect(preflight.headers.get('access-control-allow-headers')).toContain('Authorization');
  expect(preflight.headers.get('access-control-allow-methods')).toContain('DELETE');
  const ann = await joinBot(url, { token: await createToken({ secret, room: 'hall' }) });
  expect((await ann.wear(known.path)).upload).toBe(known.id);
  await uploads.takeDownAvatar(known.reference);
  await vi.waitUntil(() => !ann.appearance.upload, SOON);
});

test("one person's slow uploads keep nobody else out, and count only while they last", async () => {
  const { url } = await serve();
  const slow = `${head('Authorization: Guest slow\r\nContent-Length: 5000')}glTF`;
  const held = await Promise.all([1, 2, 3, 4].map(() => openSocket(url, slow)));
  const send = (guestKey) => failureOf(uploadAvatar(known.bytes, { url, guestKey }));
  expect(await send('other')).toBe('no failure');
  expect(await send('slow')).toMatch(/^rate: too many uploads at once by one person/);
  for (const { socket } of held) socket.destroy();
  await vi.waitFor(async () => expect(await send('slow')).toBe('no failure'), SOON);
});

test('a later avatar or a leave stops an upload, and a change of outfit does not', async () => {
  const { url } = await serve();
  const bot = await joinBot(url);
  const stopped = expect.stringContaining('stopped the upload');
  const outcomes = (...calls) => Promise.all(calls.map(failureOf));
  expect(await outcomes(bot.wear(known.path), bot.wear({ upload: null }))).toEqual([stopped, 'no failure']);
  expect(bot.appearance.upload).toBeUndefined();
  await Promise.all([
    bot.wear({ upload: null }),
    bot.wear(known.path),
    bot.wear({ parts: { top: 'hoodie' } }),
  ]);
  expect(bot.appearance).toMatchObject({ upload: known.id, parts: { top: 'hoodie' } });
  expect(await outcomes(bot.wear(known.path), bot.leave())).toEqual([stopped, 'no failure']);
});

test('a guest who gave no key deletes what they uploaded or wore', async () => {
  const { url } = await serve();
  await uploadAvatar(known.bytes, { url });
  const bot = await joinBot(url);
  await bot.wear(known.path);
  await bot.leave();
  await deleteAvatar(known.reference, { url, guestKey: 'owner' });
  expect(await statusOf(url)).toBe(200);
  await deleteAvatar(known.reference, { url });
  expect(await statusOf(url)).toBe(404);
});
