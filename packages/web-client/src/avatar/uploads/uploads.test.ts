import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { builtInWardrobe, outfit, pageRoom } from '../../../../../tests/support/page-room.ts';
import { ATTRIBUTES, SURFACE_SIZE } from '../../render/uploads/decoded.ts';

/** The finest first. Each takes as many bytes of the GPU as its manifest says. */
const LEVELS = [
  { triangles: 20_000, materials: 2, atlasSize: 1024, nodes: 200, gpuBytes: 6.5e6 },
  { triangles: 6000, materials: 1, atlasSize: 512, nodes: 200, gpuBytes: 1.5e6 },
  { triangles: 2000, materials: 1, atlasSize: 256, nodes: 22, gpuBytes: 4e5 },
  { triangles: 600, materials: 1, atlasSize: 0, nodes: 22, gpuBytes: 2e4 },
].map((level, at) => ({ ...level, file: String(at) }));

// Stands in for the decoder's worker, and the network behind it.
const server = vi.hoisted(() => ({ decoder: undefined }));
vi.mock('./start.ts', async () => {
  const { RoomUploads } = await import('./room-uploads.ts');
  const backend = await import('../../render/webgl/uploads.ts');
  return { startUploads: (services) => new RoomUploads(services, backend, server.decoder, () => {}) };
});

function primitiveOf(triangles) {
  const attributes = Object.entries(ATTRIBUTES).map(([name, [Type, size]]) => [
    name,
    new Type(size * triangles),
  ]);
  const [indices, surface] = [new Uint16Array(3 * triangles), new Float32Array(SURFACE_SIZE)];
  return { attributes: Object.fromEntries(attributes), indices, surface, maps: {} };
}

let fetched, broken;
beforeEach(() => {
  [fetched, broken] = [[], new Set()];
  const download = async (folder, file) => {
    const name = `${folder.split('/').at(-2)}/${file}`;
    fetched.push(name);
    await new Promise((resolve) => setTimeout(resolve, 20));
    if (broken.has(name)) throw new Error('the server answered 404');
  };
  server.decoder = {
    openUpload: (folder) =>
      download(folder, 'manifest').then(() => ({ levels: structuredClone(LEVELS), rig: '' })),
    async decodeLevel(folder, file) {
      await download(folder, file);
      const { triangles, materials, atlasSize } = LEVELS[file];
      return {
        primitives: Array.from({ length: materials }, () => primitiveOf(triangles / materials)),
        images: atlasSize
          ? [{ source: { width: atlasSize, height: atlasSize, close() {} }, mipmaps: [] }]
          : [],
        reach: 0.3,
      };
    },
  };
});
afterEach(() => vi.useRealTimers());

async function openRoom() {
  const room = pageRoom(await builtInWardrobe());
  const { avatars } = room;
  const { crowd } = avatars;
  await import('./start.ts');
  vi.useFakeTimers();
  const stand = (id, metres, upload = `u${id}`) => {
    const member = room.add(id, { appearance: { ...outfit(), upload } });
    member.pose.hips.set([0, 0, -metres]);
    member.place();
    return member;
  };
  /** With `isAnswered` false, the worker has not answered the frame that it was last sent. */
  const run = async (seconds, isAnswered = true) => {
    for (let frame = 0; frame < 20 * seconds; frame++) {
      if (isAnswered) crowd.framesReceived = crowd.framesSent++;
      avatars.update(0.05);
      await vi.advanceTimersByTimeAsync(50);
      await vi.dynamicImportSettled();
    }
  };
  /** What three.js would be given to draw. */
  const drawn = () => {
    const meshes = crowd.children.filter(({ visible }) => visible);
    const camera = room.context.camera;
    for (const mesh of meshes) mesh.onBeforeRender(undefined, undefined, camera);
    const corners = ({ geometry: { index, drawRange, instanceCount = 1 } }) =>
      Math.min(index.count, drawRange.count) * instanceCount;
    return { draws: meshes.length, triangles: meshes.reduce((sum, mesh) => sum + corners(mesh) / 3, 0) };
  };
  return { ...room, crowd, stand, run, drawn };
}

test('eighty different uploads all show within the budget, the coarsest first and the nearest finest', async () => {
  const { avatars, crowd, stand, run, drawn, errors } = await openRoom();
  const members = Array.from({ length: 80 }, (_, at) => stand(at, 1 + at / 8));
  await run(8);
  expect(new Set(members.map(({ shownAs }) => shownAs))).toEqual(new Set(['avatar']));
  const levels = members.map(({ level }) => level);
  expect(levels).toEqual(levels.toSorted((a, b) => a - b));
  expect([levels[9], levels[79]]).toEqual([0, 2]);
  const { draws, triangles } = drawn();
  // The budget keeps a draw for each far page, also for one whose uploads are all near just now.
  const idlePages = crowd.children.filter((mesh) => mesh.takeLayer && !mesh.visible).length;
  expect(crowd.cost).toEqual({ drawCalls: draws + idlePages, triangles });
  expect(draws).toBeLessThanOrEqual(40);
  expect(triangles).toBeLessThanOrEqual(400_000);
  expect(avatars.uploads.gpuBytes).toBeLessThanOrEqual(160e6);
  const files = fetched.map((name) => name.split('/')[1]);
  // A download that finds nothing more urgent to do may start while the last manifests are on their way.
  expect(
    files.slice(0, files.lastIndexOf('3')).filter((file) => file !== '3' && file !== 'manifest').length,
  ).toBeLessThan(12);
  expect(new Set(fetched).size).toBe(fetched.length);
  expect(errors).toEqual([]);

  for (const member of members) avatars.remove(member);
  expect([avatars.uploads.gpuBytes, crowd.takenRows.includes(true)]).toEqual([0, false]);
});

test('those in the same upload share its files and draws, beside an outfit', async () => {
  const { stand, add, run, drawn } = await openRoom();
  const members = [2, 3, 15, 16, 30].map((metres, id) => stand(id, metres, 'same'));
  await run(3);
  expect(members.map(({ level }) => level)).toEqual([0, 0, 2, 2, 3]);
  expect(drawn()).toEqual({ draws: 3, triangles: 44_600 });
  expect(fetched.toSorted()).toEqual(['0', '1', '2', '3', 'manifest'].map((file) => `same/${file}`));
  const dressed = add(9);
  dressed.pose.hips.set([0, 0, -2.5]);
  dressed.place();
  await run(1);
  expect([dressed.shownAs, dressed.level]).toEqual(['outfit', 0]);
});

test('under a tight memory budget the nearest has the fine level, and nothing loads to and fro', async () => {
  const { avatars, crowd, stand, run } = await openRoom();
  crowd.budget.gpuBytes = 16e6;
  const [near, far] = [stand(1, 1), stand(2, 4)];
  await run(3);
  expect([near.level, far.level > 0]).toEqual([0, true]);
  near.object.position.z = -4.5;
  far.object.position.z = -1;
  await run(3);
  expect([near.level > 0, far.level]).toEqual([true, 0]);
  expect(avatars.uploads.gpuBytes).toBeLessThanOrEqual(16e6);
  const { length } = fetched;
  await run(3);
  expect(fetched).toHaveLength(length);
  crowd.budget.gpuBytes = 0;
  await run(2);
  expect([near.level, far.level]).toEqual([2, 2]);
});

test('nothing is drawn from a row until the worker has written it for that skeleton', async () => {
  const { stand, run, worker, crowd } = await openRoom();
  const member = stand(1, 2);
  const outfitRow = member.object.row;
  await run(2, false);
  expect([member.shownAs, member.object.row]).toEqual(['outfit', outfitRow]);
  await run(4);
  const [{ row, upload }] = worker.api.assignRow.mock.lastCall;
  expect([member.shownAs, member.level, member.object.row, upload.nodes]).toEqual(['avatar', 0, row, 200]);
  expect(crowd.takenRows.filter(Boolean)).toHaveLength(Math.ceil((152 + 12 * 200) / crowd.rowSize));
});

test('a failed download is reported once, and tried again until it comes', async () => {
  const { avatars, stand, run, errors } = await openRoom();
  broken.add('u1/manifest').add('u2/0');
  const [absent, coarse] = [stand(1, 2), stand(2, 2)];
  const failure = avatars.dress(absent);
  await run(15);
  expect((await failure).message).toContain('404');
  expect([absent.shownAs, coarse.level]).toEqual(['outfit', 1]);
  expect(fetched.filter((name) => name === 'u1/manifest')).toHaveLength(3);
  broken.clear();
  await run(32);
  expect([absent.level, coarse.level, absent.shownAs]).toEqual([0, 0, 'avatar']);
  expect(errors).toEqual([
    expect.stringMatching(/^the avatar of member 1.*404/),
    expect.stringMatching(/^a finer level.*member 2.*404/),
  ]);
});

test('a hidden avatar is not downloaded, and one that is hidden later is freed', async () => {
  const { avatars, stand, run } = await openRoom();
  avatars.hidden.add('person 1');
  const members = [stand(1, 2), stand(2, 2)];
  await run(2);
  expect(members.map(({ shownAs }) => shownAs)).toEqual(['outfit', 'avatar']);
  expect(fetched.filter((name) => name.startsWith('u1'))).toEqual([]);
  avatars.changeHidden(() => (avatars.hidesUploads = true));
  await run(1);
  expect([members[1].shownAs, members[1].object.worn.length > 1, avatars.uploads.gpuBytes]).toEqual([
    'outfit',
    true,
    0,
  ]);
});

test('an outfit that does not load is no failure under an upload that shows', async () => {
  const { avatars, stand, run } = await openRoom();
  const member = stand(1, 2);
  await run(2);
  avatars.loader.loadParts = () => Promise.reject(new Error('no part'));
  expect(await avatars.dress(member)).toBeUndefined();
  const dressed = stand(2, 2, null);
  expect((await avatars.dress(dressed)).message).toBe('no part');
});
