import { readFileSync } from 'node:fs';
import { followersOf } from '@kinroom/core';
import { expect, test } from 'vitest';
import { MasterSkeleton, bakeMeshes } from './bake/bake.ts';
import { loadAvatar } from '../model/load/load-avatar.ts';
import { BUILT_IN } from './built-in.ts';

const bytesOf = (meshes) =>
  meshes.flatMap(({ geometry }) =>
    Object.values(geometry.attributes).map(({ array }) => Buffer.from(array.buffer).toString('base64')),
  );

test('the built-in wardrobe comes out as it would if it had to be recognised', async () => {
  const file = readFileSync(new URL('./default/wardrobe.glb', import.meta.url));
  const { scene } = await loadAvatar(new Uint8Array(file).buffer);
  const { manifest, masterOf, bake } = BUILT_IN;
  const [named, recognised] = [
    masterOf(scene, manifest.profile),
    new MasterSkeleton(scene, manifest.profile),
  ];
  // Only the adaptive mode reads the viewpoint and the skin, and a plain binding has no such mode.
  Object.assign(named.binding.rig, { viewpoint: recognised.rig.viewpoint, skin: recognised.rig.skin });
  Object.assign(named.binding, { followers: followersOf(named.binding) });
  expect(named.binding).toEqual(recognised.binding);
  expect(named.bones).toEqual(recognised.bones);
  for (const { levels, attach } of manifest.parts) {
    const holder = scene.getObjectByProperty('name', levels.at(-1).node.replace(/[.:/]/g, ''));
    expect(bytesOf(bake(holder, named, { attach }))).toEqual(
      bytesOf(bakeMeshes(holder, recognised, { attach })),
    );
  }
});
