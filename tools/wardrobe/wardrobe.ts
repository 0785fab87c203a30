import { WARDROBE_VERSION, type Manifest } from '@kinroom/core';
import type { BufferGeometry } from 'three';
import { BUILDS, DESIGNS, SLOTS, TINTS } from './catalogue.ts';
import { writeGlb } from './glb.ts';
import { simplified } from './levels.ts';

const FILE = 'wardrobe.glb';
/** Of the finest level's triangles. */
const COARSER_LEVELS = [0.35, 0.11];

const trianglesOf = (geometry: BufferGeometry) => geometry.index!.count / 3;

/** The default wardrobe. The same seed gives the same bytes. */
export async function createWardrobe(seed = 1): Promise<{ manifest: Manifest; glb: Uint8Array }> {
  const meshes = new Map<string, BufferGeometry>();
  const parts = DESIGNS.map(({ create, ...entry }) => {
    const finest = create({ level: 0, seed });
    const coarser = COARSER_LEVELS.map((share, index) =>
      simplified(create({ level: index + 1, seed }), share * trianglesOf(finest)),
    );
    const levels = [finest, ...coarser].map((geometry, level) => {
      const node = `${entry.id}_${level}`;
      meshes.set(node, geometry);
      return { node, triangles: trianglesOf(geometry) };
    });
    return { ...entry, file: FILE, levels };
  });
  return {
    manifest: { version: WARDROBE_VERSION, skeleton: FILE, slots: SLOTS, parts, tints: TINTS, builds: BUILDS, avatars: [] },
    glb: await writeGlb(meshes),
  };
}
