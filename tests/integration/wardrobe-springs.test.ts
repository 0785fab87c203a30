import { readFileSync } from 'node:fs';
import { Springs, readSprings } from '@kinroom/core';
import { RowAt, RowWriter, rowSize } from '@kinroom/solver-worker';
import { Figure, MasterSkeleton } from '@kinroom/web-client';
import { Line3, Vector3 } from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { paletteSkeleton } from '../../packages/web-client/src/render/crowd/palette-skeleton.ts';
import { builtInWardrobe, outfit } from '../support/page-room.ts';
import { poseFrom } from '../support/sheet-poses.ts';

/** Runs in a circle with high knees, shaking the head. */
function running(seconds) {
  const wave = (hertz) => Math.sin(2 * Math.PI * hertz * seconds);
  const pose = poseFrom({
    hips: [0, 200 * seconds, 0],
    head: [25 * wave(0.9), 50 * wave(1.3), 20 * wave(0.7)],
    leftUpperLeg: [-30 - 50 * wave(1.5), 0, 5],
    rightUpperLeg: [-30 + 50 * wave(1.5), 0, -5],
    leftLowerLeg: [40, 0, 0],
    rightLowerLeg: [40, 0, 0],
  });
  pose.hips[0] = Math.cos(3 * seconds);
  pose.hips[2] = Math.sin(3 * seconds);
  return pose;
}

const dressed = (wardrobe) =>
  Figure.dressed(wardrobe, outfit({ parts: { hair: 'ponytail', bottom: 'skirt' }, build: 'regular' }));

test('the default skirt swings, and its hem stays clear of the thighs', async () => {
  const figure = await dressed(await builtInWardrobe());
  const [skirt] = figure.getObjectByName('bottom').children;
  const { position } = skirt.geometry.attributes;
  const hem = [...Array(position.count).keys()].filter(
    (at) => position.getY(at) < 0.62 && Math.abs(position.getX(at)) > 0.06,
  );
  const placeOf = (name) => figure.getObjectByName(name).getWorldPosition(new Vector3());
  const [point, nearest] = [new Vector3(), new Vector3()];
  let [clearance, swing] = [Infinity, 0];
  for (let frame = 0; frame < 200; frame++) {
    figure.update(running(frame / 72), 1 / 72);
    figure.updateMatrixWorld(true);
    const [left, right] = ['left', 'right'].map(
      (side) => new Line3(placeOf(`${side}UpperLeg`), placeOf(`${side}LowerLeg`)),
    );
    for (const at of hem) {
      skirt.getVertexPosition(at, point);
      (position.getX(at) > 0 ? left : right).closestPointToPoint(point, true, nearest);
      clearance = Math.min(clearance, nearest.distanceTo(point));
    }
    swing = Math.max(swing, 2 * Math.acos(figure.getObjectByName('leftSkirtBack').quaternion.w));
  }
  expect(swing).toBeGreaterThan(0.3);
  // A thigh is 6 cm in radius there.
  expect(clearance).toBeGreaterThan(0.07);
});

test("a row of the crowd's palette swings as a figure does", async () => {
  const wardrobe = await builtInWardrobe();
  const { master } = wardrobe;
  const figure = await dressed(wardrobe);
  const [swinging, riding] = [0, 1].map(() => new RowWriter(paletteSkeleton(master)));
  swinging.springs = new Springs(master.binding, readSprings(master.springs, master.rig)).createMotion();
  const rows = [0, 1].map(() => new Float32Array(rowSize(master.bones.length)));
  for (let frame = 0; frame < 50; frame++) {
    const pose = running(frame / 72);
    figure.update(pose, 1 / 72);
    [swinging, riding].forEach((writer, at) => writer.write(pose, rows[at], 0, true, 1 / 72));
  }
  figure.updateMatrixWorld(true);
  const [swung, ridden] = rows.map((row) =>
    figure.skeleton.bones.flatMap(({ name, matrixWorld: { elements } }, bone) =>
      [0, 1, 2].some((i) => Math.abs(elements[4 + i] - row[RowAt.bones + 12 * bone + 4 * i + 1]) > 1e-3)
        ? name
        : [],
    ),
  );
  expect(swung).toEqual([]);
  expect(ridden).toHaveLength(11);
});

test('stored springs of version 1 open, and faults are named', async () => {
  const { rig } = (await builtInWardrobe()).master;
  const stored = JSON.parse(readFileSync(new URL('../fixtures/springs-v1.json', import.meta.url), 'utf8'));
  const { colliders, chains } = readSprings(stored, rig);
  expect([colliders[0], chains[0].joints[0]].map(({ node }) => rig.nodes[node].name)).toEqual([
    'head',
    'ponytail1',
  ]);
  expect(rig.nodes[chains[0].center].name).toBe('hips');
  expect(() => readSprings({ ...stored, version: 2 }, rig)).toThrow(/version must be 1/);
  expect(() => readSprings({ ...stored, colliders: [] }, rig)).toThrow(
    /chains\[0\].colliders\[0\] must be a place/,
  );
  stored.chains[0].joints[0].node = 'wing';
  expect(() => readSprings(stored, rig)).toThrow(/chains\[0\].joints\[0\].node must be the name/);
});

test("a room leaves out a hosted wardrobe's faulty springs, and says why", async () => {
  const { objects, springs } = (await builtInWardrobe()).master;
  const model = objects[0].parent.clone();
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  expect(new MasterSkeleton(model).checkedSprings()).toEqual(springs);
  model.userData.kinroomSprings.version = 2;
  expect(new MasterSkeleton(model).checkedSprings()).toBeUndefined();
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/outfits do not swing: .*version must be 1/)]]);
});
