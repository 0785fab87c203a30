import { WARDROBE_VERSION, type Manifest } from '@kinroom/core';
import type { BufferGeometry } from 'three';
import { BUILDS, DESIGNS, SLOTS, TINTS } from './catalogue.ts';
import { writeGlb } from './glb.ts';
import { simplified } from './levels.ts';

const FILE = 'wardrobe.glb';

const trianglesOf = (geometry: BufferGeometry) => geometry.index!.count / 3;

/** The default wardrobe. The same seed gives the same bytes. */
export async function createWardrobe(seed = 1): Promise<{ manifest: Manifest; glb: Uint8Array }> {
  const meshes = new Map<string, BufferGeometry>();
  const parts = DESIGNS.map(({ create, budget, ...entry }) => {
    const levels = budget.map((triangles, level) => {
      const geometry = simplified(create(level, seed), triangles, level === 0);
      const node = `${entry.id}_${level}`;
      meshes.set(node, geometry);
      return { node, triangles: trianglesOf(geometry) };
    });
    return { ...entry, file: FILE, levels };
  });
  return {
    manifest: {
      version: WARDROBE_VERSION,
      skeleton: FILE,
      slots: SLOTS,
      parts,
      tints: TINTS,
      builds: BUILDS,
      avatars: [],
    },
    glb: await writeGlb(meshes),
  };
}
