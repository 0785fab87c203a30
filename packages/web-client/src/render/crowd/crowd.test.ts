import { ALL_FACE_CHANNELS, DEFAULT_SHAPE, FACE_CHANNELS, Joint, Pose, planFace } from '@kinroom/core';
import { RowAt, RowWriter } from '@kinroom/solver-worker';
import { BoxGeometry, BufferAttribute, BufferGeometry, MeshStandardMaterial, PerspectiveCamera } from 'three';
import { expect, test, vi } from 'vitest';
import { Shown } from '../first-person.ts';
import { Crowd } from './crowd.ts';
import { createMorphTexture } from './morph-texture.ts';
import { roomSkeleton } from '../../avatar/room-skeleton.ts';
import * as webgl from '../webgl/crowd.ts';

const { binding, face, bones, inverseBinds } = roomSkeleton(undefined);
const skeleton = { binding, face, bones, inverseBinds: inverseBinds.get(undefined) };
const material = new MeshStandardMaterial();

function meshOf(triangles) {
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(new Uint16Array(3 * triangles), 1));
  geometry.setAttribute('position', new BufferAttribute(Float32Array.from(DEFAULT_SHAPE.rest[0]), 3));
  geometry.setAttribute('skinIndex', new BufferAttribute(new Float32Array(4), 4));
  geometry.setAttribute('skinWeight', new BufferAttribute(Float32Array.of(1, 0, 0, 0), 4));
  return { geometry, material };
}

/** Five slots of four parts, 10,000 triangles dressed. The camera looks along -Z. */
function crowdAt(places) {
  const parts = Array.from({ length: 20 }, () => ({
    entry: {},
    levels: [2000, 700, 200].map((n) => [meshOf(n)]),
  }));
  const crowd = new Crowd(skeleton, webgl);
  const writer = new RowWriter(skeleton);
  const avatars = places.map((place, i) => {
    const avatar = crowd.createAvatar();
    crowd.dress(
      avatar,
      [0, 1, 2, 3, 4].map((slot) => parts[4 * slot + (Math.floor(i / (slot + 1)) % 4)]),
    );
    writer.write(new Pose(), crowd.palette, avatar.row * crowd.rowSize);
    avatar.position.set(...place);
    return avatar;
  });
  const camera = new PerspectiveCamera(60, 1, 0.05, 500);
  crowd.update(camera);
  const drawnBy = (eye) => {
    eye.updateMatrixWorld();
    const batches = crowd.children.filter(({ visible }) => visible);
    for (const batch of batches) batch.onBeforeRender(undefined, undefined, eye);
    const rows = batches.flatMap(({ geometry: { instanceCount, attributes } }) =>
      Array.from({ length: instanceCount }, (_, i) => attributes.crowdInstance.getW(i)),
    );
    const triangles = batches.reduce((sum, batch) => sum + batch.triangles * batch.geometry.instanceCount, 0);
    return { drawCalls: batches.length, triangles, rows };
  };
  return { crowd, avatars, camera, drawnBy };
}

test.each([0.05, 0.3, 2])(
  '100 people %s m apart keep to the budget, whole, and the nearest are finest',
  (gap) => {
    const { crowd, avatars, camera, drawnBy } = crowdAt(
      Array.from({ length: 100 }, (_, i) => [0, 0, -2 - gap * i]),
    );
    const { drawCalls, triangles, rows } = drawnBy(camera);
    expect({ drawCalls, triangles }).toEqual(crowd.cost);
    expect(drawCalls).toBeLessThanOrEqual(40);
    expect(triangles).toBeLessThanOrEqual(400_000);
    expect(rows).toHaveLength(500);
    expect(avatars[0].worn.map(({ level }) => level)).toEqual([0, 0, 0, 0, 0]);
    expect(avatars[99].worn.map(({ level }) => level)).toEqual([2, 2, 2, 2, 2]);
  },
);

test('where even the coarsest do not fit, those out of sight go first, then the farthest', () => {
  const { crowd, avatars } = crowdAt([[0, 0, 5], ...Array.from({ length: 401 }, (_, i) => [0, 0, -5 - i])]);
  expect(avatars.flatMap(({ isDrawn }, i) => (isDrawn ? [] : i))).toEqual([0, 401]);
  expect(crowd.cost.triangles).toBe(400_000);
});

test('someone behind the viewer costs them nothing, and a mirror still sees them', () => {
  const { camera, drawnBy } = crowdAt([
    [0, 0, 3],
    [0, 0, -4],
  ]);
  expect(drawnBy(camera).rows).toEqual([1, 1, 1, 1, 1]);
  const mirror = camera.clone().rotateY(Math.PI);
  expect(drawnBy(mirror).rows.filter((row) => row === 0)).toHaveLength(5);
});

test('someone whose hips are out of view is drawn while their hand may be in it', () => {
  const { crowd, avatars, camera, drawnBy } = crowdAt([[1.8, 0, -2]]);
  expect(drawnBy(camera).rows).toHaveLength(5);
  new RowWriter(skeleton).write(new Pose(DEFAULT_SHAPE.scaled(0.4)), crowd.palette, avatars[0].row);
  expect(drawnBy(camera).rows).toHaveLength(0);
});

test("a shield on the wearer's hand is hidden from them as their head is, and a sword is not", () => {
  const crowd = new Crowd(skeleton, webgl);
  const shownOf = (...size) => {
    const geometry = new BoxGeometry(...size);
    for (const [name, value] of Object.entries({ skinIndex: Joint.leftHand, skinWeight: 1 }))
      geometry.setAttribute(
        name,
        new BufferAttribute(
          new Float32Array(96).map((_, at) => (at % 4 ? 0 : value)),
          4,
        ),
      );
    const [{ batches }] = crowd.drawsOf({ entry: {}, levels: [[{ geometry, material }]] });
    return batches[0].geometry.attributes.crowdVertex.getY(0);
  };
  expect([shownOf(0.6, 0.05, 0.8), shownOf(0.05, 0.2, 1.2)]).toEqual([Shown.none, Shown.all]);
});

test('a row lists only the active face channels', () => {
  const pose = new Pose();
  pose.faceSet = 'visemes';
  pose.face[FACE_CHANNELS.visemes.indexOf('aa')] = 0.5;
  const row = new Float32Array(new Crowd(skeleton, webgl).rowSize);
  new RowWriter(skeleton).write(pose, row, 0);
  expect([row[RowAt.activeChannels], ALL_FACE_CHANNELS[row[RowAt.face]], row[RowAt.face + 1]]).toEqual([
    1,
    'aa',
    0.5,
  ]);
});

function morphDataOf(names, vertices, moved) {
  const geometry = new BufferGeometry();
  const target = new BufferAttribute(new Float32Array(3 * vertices).fill(0.01, 0, 3 * moved), 3);
  geometry.morphAttributes.position = names.map(() => target);
  return createMorphTexture(geometry, planFace({ meshes: [names] }).meshes[0]).image.data;
}

test('of 415 morph targets, only the moved vertices of those that a face drives are kept', () => {
  const names = Array.from({ length: 415 }, (_, i) => FACE_CHANNELS.arkit[i - 363] ?? `other${i}`);
  const data = morphDataOf(names, 40_000, 500);
  expect(data.byteLength).toBeLessThan(600_000);
  expect([...data.subarray(4 * 51 + 1, 4 * 51 + 3)]).toEqual([0, 500]);
});

test('morph targets beyond the memory limit are left out with a warning', () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const data = morphDataOf(ALL_FACE_CHANNELS, 40_000, 40_000);
  expect(data.byteLength).toBeLessThanOrEqual(2 ** 25);
  expect(warn).toHaveBeenCalledOnce();
  warn.mockRestore();
});
