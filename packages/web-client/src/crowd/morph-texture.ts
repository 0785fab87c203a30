import { ALL_FACE_CHANNELS } from '@kinroom/core';
import {
  DataTexture,
  DataUtils,
  RGBAIntegerFormat,
  UnsignedIntType,
  type BufferAttribute,
  type BufferGeometry,
  type InterleavedBufferAttribute,
} from 'three';
import { plainName } from '../parts/face.ts';

export const MORPH_TEXTURE_WIDTH = 1024;
/** 32 MB, and as tall as every WebGL 2 device allows. */
const MAX_TEXELS = MORPH_TEXTURE_WIDTH * 2048;
const CHANNELS = ALL_FACE_CHANNELS.map(plainName);

type Attribute = BufferAttribute | InterleavedBufferAttribute;

/**
 * The morph targets that a face can drive, and no others. The first texels say, by channel: where its morph
 * starts, the first vertex that it moves, and how many follow. Each of those then has one texel of half floats.
 */
export function createMorphTexture(geometry: BufferGeometry): DataTexture | undefined {
  const { position: positions = [], normal: normals = [] } = geometry.morphAttributes;
  const names = ((geometry.userData.morphNames ?? []) as string[]).map(plainName);
  const morphs = CHANNELS.map((channel) => names.indexOf(channel));
  const spans = new Map<number, [start: number, first: number, count: number]>();
  let texels = CHANNELS.length;
  let pruned = 0;
  for (const morph of new Set(morphs)) {
    if (!positions[morph]) continue;
    const [first, count] = movedSpan(positions[morph], normals[morph]);
    if (texels + count > MAX_TEXELS) pruned++;
    else if (count > 0) {
      spans.set(morph, [texels, first, count]);
      texels += count;
    }
  }
  if (pruned > 0) console.warn(`kinroom: ${pruned} face shapes of a mesh are left out, to keep within 32 MB`);
  if (spans.size === 0) return undefined;

  const height = Math.ceil(texels / MORPH_TEXTURE_WIDTH);
  const data = new Uint32Array(4 * MORPH_TEXTURE_WIDTH * height);
  morphs.forEach((morph, channel) => data.set(spans.get(morph) ?? [], 4 * channel));
  for (const [morph, [start, first, count]] of spans) {
    for (let i = 0; i < count; i++) {
      for (let axis = 0; axis < 3; axis++) {
        const shift = DataUtils.toHalfFloat(positions[morph].getComponent(first + i, axis));
        const turn = DataUtils.toHalfFloat(normals[morph]?.getComponent(first + i, axis) ?? 0);
        data[4 * (start + i) + axis] = shift | (turn << 16);
      }
    }
  }
  const texture = new DataTexture(data, MORPH_TEXTURE_WIDTH, height, RGBAIntegerFormat, UnsignedIntType);
  texture.needsUpdate = true;
  return texture;
}

function movedSpan(position: Attribute, normal: Attribute | undefined): [first: number, count: number] {
  const moves = (vertex: number): boolean =>
    isSet(position, vertex) || (normal !== undefined && isSet(normal, vertex));
  let first = 0;
  let end = position.count;
  while (first < end && !moves(first)) first++;
  while (end > first && !moves(end - 1)) end--;
  return [first, end - first];
}

function isSet(attribute: Attribute, vertex: number): boolean {
  return attribute.getX(vertex) !== 0 || attribute.getY(vertex) !== 0 || attribute.getZ(vertex) !== 0;
}
