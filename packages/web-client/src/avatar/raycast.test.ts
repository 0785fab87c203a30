import { Pose, quat, vec3 } from '@kinroom/core';
import { Raycaster, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { cartoonWardrobe } from '../../../../tests/support/cartoon-model.ts';
import { builtInWardrobe, posedRoom } from '../../../../tests/support/page-room.ts';
import { SHEET_POSES } from '../../../../tests/support/sheet-poses.ts';
import { raycast } from './raycast.ts';

const AHEAD = new Vector3(0, 0, -1);
const IN_HAT = { parts: { body: 'body', hat: 'hat' }, tints: {} };
const standing = (z) => new Pose().transform(vec3.create(0, 0, z), quat.IDENTITY);
const rayFrom = (x, y, z, ...range) => new Raycaster(new Vector3(x, y, z), AHEAD, ...range);

async function roomOf(wardrobe, appearance?) {
  const room = posedRoom(wardrobe);
  const local = await room.join(0, { isLocal: true, appearance });
  const others = [await room.join(1, { appearance }), await room.join(2, { appearance })];
  const remote = new Map(others.map((member) => [member.id, member]));
  return { ...room, local, others, cast: (raycaster) => raycast({ local, remote }, raycaster) };
}

test.each([
  ['an outfit', builtInWardrobe, undefined, 1.2],
  ['a cartoon in a hat', cartoonWardrobe, IN_HAT, 1.4],
])(
  '%s, scaled on a platform in a moved scene, is hit where three.js hits its triangles',
  async (_, load, appearance, mostArea) => {
    const { avatars, context, others, show, cast } = await roomOf(await load(), appearance);
    const [member] = others;
    const scene = context.scene.rotateY(0.7).translateX(3);
    scene.scale.setScalar(0.5);
    const platform = {
      position: vec3.create(5, 2, -3),
      rotation: quat.fromYawPitchRoll(quat.create(), -0.3, 0, 0),
    };
    // So one metre of them is one of the world's.
    const pose = new Pose().copy(SHEET_POSES.crouch).resize(2);
    show(member, pose, platform);
    scene.updateMatrixWorld();
    const { min, max } = member.bounds().applyMatrix4(scene.matrixWorld);
    const rays = Array.from({ length: 20 * 20 }, (_, at) =>
      rayFrom(
        min.x + ((max.x - min.x) * (at % 20)) / 19,
        min.y + ((max.y - min.y) * Math.floor(at / 20)) / 19,
        max.z + 2,
      ),
    );
    const inCrowd = rays.map(cast);

    await avatars.showAsSkeleton(member, true);
    show(member, pose, platform);
    scene.updateMatrixWorld(true);
    const meshes = member.figure.getObjectsByProperty('isSkinnedMesh', true);
    for (const mesh of meshes) mesh.computeBoundingBox();
    const truth = rays.map((ray) => ray.intersectObjects(meshes, false).at(0));
    const count = truth.filter(Boolean).length;
    expect(count).toBeGreaterThan(50);
    for (const hits of [inCrowd, rays.map(cast)]) {
      const errors = truth.flatMap((hit, at) =>
        hit && hits[at] ? hits[at].point.distanceTo(hit.point) : [],
      );
      expect(errors.length / count).toBeGreaterThan(0.98);
      expect(hits.filter(Boolean).length / count).toBeLessThan(mostArea);
      expect(errors.toSorted((a, b) => a - b)[errors.length >> 1]).toBeLessThan(0.04);
    }
  },
);

test('a placeholder is hit on the right joint, the nearest first, between near and far, unless hidden', async () => {
  const { avatars, others, show, cast } = await roomOf(undefined);
  const [front, back] = others;
  expect(cast(rayFrom(0, 1.2, 5))).toBeUndefined();
  show(back, standing(-4));
  show(front, standing(-2));
  const on = (joint, towards = joint) => {
    const { x, y } = front.jointPosition(joint).lerp(front.jointPosition(towards), 0.5);
    return cast(rayFrom(x, y, 0))?.joint;
  };
  expect([on('eyes'), on('leftLowerArm', 'leftHand'), on('rightLowerLeg', 'rightFoot')]).toEqual([
    'head',
    'leftLowerArm',
    'rightLowerLeg',
  ]);
  const { member, point, distance } = cast(rayFrom(0, 1.2, 0));
  expect([member.id, point.toArray()]).toEqual([front.id, [0, 1.2, -distance]]);
  expect(distance).toBeCloseTo(1.87, 1);
  expect(cast(rayFrom(0, 1.2, 0, 3)).member.id).toBe(back.id);
  const misses = [rayFrom(0, 1.2, 0, 0, 1.5), rayFrom(0, 1.2, -5), rayFrom(0.5, 0.5, 0), rayFrom(NaN, 1, 0)];
  expect(misses.map((ray) => cast(ray)?.joint)).toEqual(misses.map(() => undefined));

  for (const [owner, key, value] of [
    [front.object, 'visible', false],
    [front, 'opacity', 0],
    [front, 'intruding', true],
    [front, 'hasPose', false],
  ]) {
    const before = owner[key];
    owner[key] = value;
    avatars.update(0);
    expect(cast(rayFrom(0, 1.2, 0)).member.id, key).toBe(back.id);
    owner[key] = before;
  }
  avatars.dispose();
  expect(cast(rayFrom(0, 1.2, 0))).toBeUndefined();
});

test("the wearer's big head and hands stop no ray of their own, but do stop one from behind", async () => {
  const { local, others, show, cast } = await roomOf(cartoonWardrobe(), IN_HAT);
  show(local, standing(0));
  show(others[0], standing(-3));
  const { x, y, z } = local.jointPosition('eyes');
  expect(cast(rayFrom(x, y, z)).member.id).toBe(1);
  show(others[1], new Pose().transform(vec3.create(-3, 0, 0), quat.IDENTITY));
  expect(cast(new Raycaster(local.jointPosition('leftHand'), new Vector3(-1, 0, 0))).member.id).toBe(2);
  const { member, joint } = cast(rayFrom(x, y, 2));
  expect([member.id, joint]).toEqual([0, 'head']);
});

test("three.js's own ray hits neither the crowd's rest pose nor a hidden figure", async () => {
  const { avatars, context, others, show } = await roomOf(cartoonWardrobe(), IN_HAT);
  const [member] = others;
  const count = () => {
    show(member, standing(-3));
    context.scene.updateMatrixWorld(true);
    return rayFrom(0.01, 1.5, 2).intersectObjects(context.scene.children).length;
  };
  expect([member.mesh.isMesh, count()]).toEqual([true, 0]);
  await avatars.showAsSkeleton(member, true);
  expect(count()).toBeGreaterThan(0);
  member.object.visible = false;
  expect(count()).toBe(0);
});
