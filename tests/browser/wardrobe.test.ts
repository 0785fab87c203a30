import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_MANIFEST, checkAppearance } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { openSession } from '@kinroom/solver-worker';
import { Wardrobe } from '@kinroom/web-client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { kinroom, scratchFolder, startServer } from '../support/cli.ts';
import { joinAs, sleep } from '../support/clients.ts';
import { writeGarment } from '../support/garments.ts';

const TOPS = DEFAULT_MANIFEST.parts.filter(({ slot }) => slot === 'top').map(({ id }) => id);
const [TINT, COLOURS] = Object.entries(DEFAULT_MANIFEST.tints)[0];
const seenBy = ({ session }, name) =>
  [...session.members.values()].find((member) => member.name === name)?.appearance;

describe('in a room with the built-in wardrobe', () => {
  let server, url;
  beforeAll(async () => {
    server = createServer();
    url = await server.listen(0);
  });
  afterAll(() => server.close());

  test('those who say nothing get varied outfits, which all agree on', async () => {
    const members = await Promise.all(Array.from({ length: 8 }, (_, at) => joinAs(url, 'varied', `m${at}`)));
    const watcher = await joinAs(url, 'varied', 'watcher', { observer: true });
    const outfits = members.map(({ session }) => session.appearances.local);
    expect(new Set(outfits.map((outfit) => JSON.stringify(outfit))).size).toBe(8);
    await expect.poll(() => outfits.map((_, at) => seenBy(watcher, `m${at}`))).toEqual(outfits);
    expect(checkAppearance(DEFAULT_MANIFEST, outfits[0])).toEqual(outfits[0]);
    expect(watcher.session.appearances.wardrobe).toEqual({ origins: [] });
    await expect(watcher.session.wear({})).rejects.toThrow(/observer/);
  });

  test('a swap reaches the others once, and a refusal changes nothing', async () => {
    const swaps = [];
    const watcher = await openSession(
      { url, room: 'swap' },
      ({ type, member }) => type === 'appearance' && swaps.push(member.appearance),
    );
    onTestFinished(() => watcher.close());
    const appearance = { parts: { top: TOPS[0] }, tints: { [TINT]: COLOURS[0] } };
    const { session } = await joinAs(url, 'swap', 'ann', { appearance });
    const first = session.appearances.local;
    expect(first).toMatchObject(appearance);
    await expect.poll(() => watcher.members.size).toBe(1);

    const tints = { [TINT]: COLOURS[1] };
    await expect(session.wear({ tints, parts: { top: 'toga' } })).rejects.toThrow(/no "top" part "toga"/);
    await expect(session.wear({ url: `${url}/a.vrm` })).rejects.toThrow(/allows no avatars by URL/);
    await expect(session.wear({ avatar: 'a'.repeat(5000) })).rejects.toThrow(/at most 4000 bytes/);
    await expect(joinAs(url, 'swap', 'bo', { appearance: { build: 'vast' } })).rejects.toThrow(
      /no build "vast"/,
    );
    expect(session.appearances.local).toEqual(first);

    const second = await session.wear({ tints });
    expect(second).toEqual({ ...first, tints: { ...first.tints, ...tints } });
    await expect.poll(() => swaps).toEqual([second]);
    await joinAs(url, 'swap', 'cy');
    await expect.poll(() => watcher.members.size).toBe(2);
    expect(swaps).toHaveLength(1);
  });

  test('a flood of swaps is refused for a while, and one left unanswered fails', async () => {
    const { session } = await joinAs(url, 'flood', 'ann');
    const swap = (_, at = 0) => session.wear({ tints: { [TINT]: COLOURS[at % 2] } });
    const results = await Promise.allSettled(Array.from({ length: 30 }, swap));
    expect(results.slice(0, 10).map(({ status }) => status)).not.toContain('rejected');
    expect(results.find(({ reason }) => reason).reason.message).toMatch(/too many swaps: the limit is 10/);
    await sleep(600);
    await swap();
    await Promise.all([expect(swap()).rejects.toThrow(/has ended/), session.close()]);
  });
});

test('serve hosts a packed wardrobe, and allows avatars from the origins given', async () => {
  const folder = scratchFolder();
  const out = join(folder, 'out');
  await writeGarment(join(folder, 'base.glb'), [{ bones: ['Head', 'Shin.L'] }]);
  await writeGarment(join(folder, 'avatars/statue.glb'), [{ bones: ['Head', 'Shin.L'] }]);
  expect(await kinroom('pack', folder, '--out', out)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/1 part and 1 whole avatar,/),
  });
  const origins = ['https://a.example', 'https://b.example'];
  const server = await startServer(
    '--wardrobe',
    out,
    ...origins.flatMap((each) => ['--avatar-origin', each]),
  );
  onTestFinished(() => server.stop());

  const { session } = await joinAs(server.url.replace('http', 'ws'), 'r', 'ann');
  expect(session.appearances.wardrobe).toEqual({
    url: `${server.url}/wardrobe/wardrobe.json`,
    version: expect.any(String),
    origins,
  });
  expect(session.appearances.local.parts).toEqual({ body: 'base' });
  const wardrobe = await Wardrobe.load(session.appearances.wardrobe.url, { origins });
  expect((await wardrobe.part('base')).levels).toHaveLength(3);
  const response = await fetch(wardrobe.avatarUrl(await session.wear({ avatar: 'statue' })));
  expect(response.headers.get('access-control-allow-origin')).toBe('*');
  expect(
    Buffer.from(await response.arrayBuffer()).equals(readFileSync(join(folder, 'avatars/statue.glb'))),
  ).toBe(true);
  expect(wardrobe.avatarUrl(await session.wear({ url: 'https://b.example/me.vrm' })).href).toBe(
    'https://b.example/me.vrm',
  );
  await expect(session.wear({ url: 'https://c.example/me.vrm' })).rejects.toThrow(
    /not from https:\/\/c.example/,
  );

  expect(() => createServer({ avatarOrigins: ['a.example'] })).toThrow(/must look like/);
  expect(() => createServer({ wardrobeDir: folder })).toThrow(/no wardrobe.json in it/);
  rmSync(join(out, 'parts/base.glb'));
  expect(() => createServer({ wardrobeDir: out })).toThrow(/parts\/base.glb, which is missing/);
  writeFileSync(join(out, 'wardrobe.json'), '\ufeff{"version":7}', 'utf16le');
  expect(() => createServer({ wardrobeDir: out })).toThrow(/wardrobe.json: this is manifest version 7/);
});
