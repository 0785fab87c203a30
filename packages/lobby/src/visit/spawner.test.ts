import { Group, MathUtils, PerspectiveCamera, Vector3 } from 'three';
import { beforeEach, expect, test, vi } from 'vitest';
import { entrancePoint, isWalkable } from '../world/floor-plan.ts';
import { Spawner } from './spawner.ts';

const FRAME_MS = 20;
const DELAY_FRAMES = 10;

beforeEach(() => {
  MathUtils.seededRandom(1);
  const random = vi.spyOn(Math, 'random').mockImplementation(() => MathUtils.seededRandom());
  return () => random.mockRestore();
});

/** Pages that see each other's rigs 200 ms late. `standing` are there already, as `[id, x, z]`. */
function arrive(ids, standing = [], eachFrame = () => {}) {
  const members = new Map(
    standing.map(([id, x, z]) => [
      id,
      { id, hasPose: false, object: { position: new Vector3() }, path: [new Vector3(x, 0, z)] },
    ]),
  );
  for (const id of ids)
    members.set(id, { id, hasPose: false, object: { position: new Vector3() }, path: [] });
  const pages = ids.map((id) => {
    const camera = new PerspectiveCamera();
    const world = { camera, playerRig: new Group().add(camera), renderer: { xr: {} } };
    const others = new Map([...members].filter(([other]) => other !== id));
    return { id, ...world, spawner: new Spawner(world, { me: { id }, members: others }), isOver: false };
  });
  for (let frame = 0; pages.some(({ isOver }) => !isOver); frame++) {
    const time = eachFrame(frame, pages) ?? frame * FRAME_MS;
    for (const page of pages) {
      page.isOver ||= page.spawner.isOver(time);
      members.get(page.id).path.push(page.playerRig.position.clone());
    }
    if (frame < DELAY_FRAMES) continue;
    for (const member of members.values()) {
      member.hasPose = true;
      member.object.position.copy(member.path[frame - DELAY_FRAMES] ?? member.path[0]);
    }
  }
  const places = [...members.values()].map(({ path }) => path.at(-1));
  const leastApart = Math.min(...places.flatMap((a, at) => places.slice(0, at).map((b) => a.distanceTo(b))));
  return { pages, places, leastApart };
}

const degreesOff = ({ camera, playerRig }, x, z) =>
  (camera
    .getWorldDirection(new Vector3())
    .setY(0)
    .angleTo(new Vector3(x, 0, z).sub(playerRig.position)) *
    180) /
  Math.PI;

test.each([2, 8, 20])('%d who arrive together end a metre apart', (count) => {
  const { places, leastApart } = arrive(Array.from({ length: count }, (_, id) => id));
  expect(leastApart).toBeGreaterThanOrEqual(1);
  expect(places.every(({ x, z }) => isWalkable(x, z))).toBe(true);
});

test('a friend arrives clear of the host and facing them, wherever they stand', () => {
  for (const { x, z } of [entrancePoint(1), entrancePoint(2), { x: 0, z: 4.5 }, { x: -5, z: -2 }]) {
    const { pages, leastApart } = arrive([2], [[1, x, z]]);
    expect(leastApart).toBeGreaterThanOrEqual(1);
    expect(degreesOff(pages[0], x, z)).toBeLessThan(1);
  }
});

test('a page that stalls as it starts still moves clear, also of a later member who stays put', () => {
  const { x, z } = entrancePoint(2);
  for (const id of [1, 3])
    expect(
      arrive([2], [[id, x, z]], (frame) => frame * FRAME_MS + (frame && 9000)).leastApart,
    ).toBeGreaterThan(1);
});

test('someone who has looked round is not turned, and someone who has walked is not moved', () => {
  const looked = arrive([2], [[1, 5, 5]], (_, [{ camera }]) => void (camera.rotation.y = 0.5));
  expect(looked.pages[0].playerRig.rotation.y).toBe(0);
  const walked = arrive([2], [[1, 0, 0]], (_, [{ playerRig }]) => void playerRig.position.set(0, 0, 0.5));
  expect(walked.leastApart).toBe(0.5);
});
