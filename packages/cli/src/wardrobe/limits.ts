import type { Document } from '@gltf-transform/core';

/** For one part. A crowd multiplies its triangles, and every client holds its textures and morphs. */
export const PART_LIMITS = { triangles: 32_000, texturePixels: 2048, morphMegabytes: 32 };

/** For one input, which may hold many parts, with its buffers and textures. */
export const MAX_INPUT_MEGABYTES = 256;

/** A position and a normal, each as four floats. */
const BYTES_PER_MORPHED_VERTEX = 32;

/** Throws, stating the limit. */
export function expectWithin(figure: number, limit: number, unit: string): void {
  if (figure > limit) throw new Error(`it has ${Math.ceil(figure)} ${unit}, and the limit is ${limit}`);
}

export function checkPartLimits(
  document: Document,
  triangles: number,
  maxTriangles = PART_LIMITS.triangles,
): void {
  const root = document.getRoot();
  expectWithin(triangles, maxTriangles, 'triangles');
  checkTextures(document, PART_LIMITS.texturePixels);
  const morphed = root
    .listMeshes()
    .flatMap((mesh) => mesh.listPrimitives())
    .reduce((sum, each) => sum + each.listTargets().length * each.getAttribute('POSITION')!.getCount(), 0);
  expectWithin((morphed * BYTES_PER_MORPHED_VERTEX) / 1e6, PART_LIMITS.morphMegabytes, 'MB of morph targets');
}

export function checkTextures(document: Document, maxPixels: number): void {
  for (const texture of document.getRoot().listTextures()) {
    if (!texture.getImage()?.length) throw new Error(`its texture ${texture.getURI()} is missing`);
    expectWithin(Math.max(...(texture.getSize() ?? [0])), maxPixels, 'pixels along the side of a texture');
  }
}
