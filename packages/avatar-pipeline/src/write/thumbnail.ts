// A picture of an avatar's head and shoulders, drawn with no GPU.
import { FirstPersonMark, vec3 } from '@kinroom/core';
import sharp from 'sharp';
import { litColour } from '../atlas/bake.ts';
import { fillTriangle } from '../atlas/raster.ts';
import { toSrgb } from '../model/image.ts';
import type { Model } from '../model/model.ts';
import { SurfacePoint } from '../model/paint.ts';
import { Alpha } from '../model/surface.ts';
import { areaOf, trianglesOf } from '../model/topology.ts';

const SIDE = 256;
const DRAWN_SIDE = 2 * SIDE;
const LIGHT = vec3.normalize(vec3.create(), vec3.create(0.35, 0.5, 1));

const MARGIN = 1.07;

/** Head and shoulders, or more of a figure whose head is large or is its whole body. */
function frameOf({ surface: { mesh, indices }, focus: { face } }: Model): {
  left: number;
  top: number;
  metres: number;
} {
  const [middle, eyes] = face.centre;
  let [floor, crown, halfWidth] = [Infinity, eyes + face.radius, face.radius];
  for (const vertex of indices) {
    const [aside, height] = [Math.abs(mesh.positions[3 * vertex] - middle), mesh.positions[3 * vertex + 1]];
    floor = Math.min(floor, height);
    if (aside < 2 * face.radius) crown = Math.max(crown, height);
    if (height > eyes) halfWidth = Math.max(halfWidth, aside);
  }
  // A very tall hat or wide wings are cut off, rather than make the face small.
  const above = Math.min(crown - eyes, 3 * face.radius);
  const below = Math.min(eyes - floor, Math.max(2 * face.radius, 1.1 * above));
  const metres = MARGIN * Math.max(above + below, 2 * Math.min(halfWidth, 3.5 * face.radius));
  return { left: middle - metres / 2, top: eyes + above + metres * (1 - 1 / MARGIN), metres };
}

/** A square WebP with a clear background. */
export function drawThumbnail(model: Model): Promise<Uint8Array> {
  const { surface, isDoubleSided } = model;
  const {
    indices,
    alphas,
    mesh: { positions, normals, marks },
  } = surface;
  const { left, top, metres } = frameOf(model);
  const data = new Uint8Array(4 * DRAWN_SIDE ** 2);
  const depths = new Float32Array(DRAWN_SIDE ** 2).fill(-Infinity);
  const [corners, colour, point, facing] = [
    new Float32Array(6),
    new Float32Array(4),
    new SurfacePoint(),
    vec3.create(),
  ];
  const isBlended = (triangle: number): number => Number(alphas[indices[3 * triangle]] === Alpha.blended);
  for (const triangle of trianglesOf(indices).sort((a, b) => isBlended(a) - isBlended(b))) {
    if (marks[indices[3 * triangle]] === FirstPersonMark.firstPersonOnly) continue;
    const area = areaOf(positions, indices, triangle, facing);
    if (facing[2] < 0 && !isDoubleSided) continue;
    const [a, b, c] = [0, 1, 2].map((i) => 3 * indices[3 * triangle + i]);
    [a, b, c].forEach((at, i) => {
      corners[2 * i] = ((positions[at] - left) / metres) * DRAWN_SIDE;
      corners[2 * i + 1] = ((top - positions[at + 1]) / metres) * DRAWN_SIDE;
    });
    point.footprint = (metres / DRAWN_SIDE) * Math.sqrt(surface.pixelsOf(indices, triangle) / (area || 1));
    fillTriangle(corners, 0, DRAWN_SIDE, (pixel, s, t) => {
      const mix = (values: Float32Array, i: number): number =>
        (1 - s - t) * values[a + i] + s * values[b + i] + t * values[c + i];
      if (mix(positions, 2) < depths[pixel]) return;
      const paint = surface.paints[surface.pointOn(indices, triangle, s, t, point).paint];
      const { alphaMode, cutoff, shading } = paint.material;
      litColour(paint, point, colour);
      const alpha = isBlended(triangle)
        ? Math.min(1, colour[3])
        : Number(colour[3] >= (alphaMode === 'MASK' ? cutoff : 0.5));
      if (alpha > 0.9) depths[pixel] = mix(positions, 2);
      const lit = Math.abs(
        LIGHT[0] * mix(normals, 0) + LIGHT[1] * mix(normals, 1) + LIGHT[2] * mix(normals, 2),
      );
      const light = shading === 'unlit' ? 1 : shading === 'toon' ? 0.75 + 0.25 * lit : 0.35 + 0.7 * lit;
      const behind = (data[4 * pixel + 3] / 255) * (1 - alpha);
      for (let i = 0; i < 3 && alpha > 0; i++)
        data[4 * pixel + i] =
          (alpha * toSrgb(light * colour[i]) + behind * data[4 * pixel + i]) / (alpha + behind);
      data[4 * pixel + 3] = Math.round(255 * (alpha + behind));
    });
  }
  return sharp(data, { raw: { width: DRAWN_SIDE, height: DRAWN_SIDE, channels: 4 } })
    .resize(SIDE)
    .webp({ quality: 85 })
    .toBuffer();
}
