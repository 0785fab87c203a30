import { BONE_COUNT, DEFAULT_SHAPE, Joint } from '@kinroom/core';
import { Box3, Triangle, Vector3, type BufferGeometry } from 'three';
import { describe, expect, test } from 'vitest';
import { outfitColours } from './colours.ts';
import { createDefaultParts } from './parts.ts';

const parts = createDefaultParts();

function trianglesOf(geometry: BufferGeometry, attribute: string): Triangle[] {
  const index = geometry.index!;
  return Array.from({ length: index.count / 3 }, (_, face) => {
    const [a, b, c] = index.array.slice(3 * face, 3 * face + 3);
    return new Triangle().setFromAttributeAndIndices(geometry.getAttribute(attribute), a, b, c);
  });
}

describe.each(parts)('the $name', ({ name, geometry }) => {
  const { position, normal, color, skinIndex, skinWeight } = geometry.attributes;

  test('has finite attributes and valid indices', () => {
    for (const attribute of [position, normal, color, skinIndex, skinWeight]) {
      expect(attribute.count).toBe(position.count);
      expect(attribute.array.every(Number.isFinite)).toBe(true);
    }
    expect(Math.max(...geometry.index!.array)).toBeLessThan(position.count);
    expect(Math.max(...skinIndex.array)).toBeLessThan(BONE_COUNT);
  });

  test('has weights that sum to 1', () => {
    expect(Math.min(...skinWeight.array)).toBeGreaterThanOrEqual(0);
    for (let vertex = 0; vertex < position.count; vertex++) {
      const [a, b, c, d] = skinWeight.array.slice(4 * vertex, 4 * vertex + 4);
      expect(a + b + c + d).toBeCloseTo(1, 5);
    }
  });

  test('winds neighbouring triangles the same way', () => {
    const indices = geometry.index!.array;
    const edges = Array.from(indices, (from, i) => `${from} ${indices[i % 3 === 2 ? i - 2 : i + 1]}`);
    expect(new Set(edges).size).toBe(edges.length);
  });

  test('faces away from the bones that it follows', () => {
    const normals = trianglesOf(geometry, 'normal');
    const facing = new Vector3();
    let outward = 0;
    let total = 0;
    trianglesOf(geometry, 'position').forEach((triangle, face) => {
      triangle.getNormal(facing);
      expect(facing.dot(normals[face].getMidpoint(new Vector3())), `${name} ${face}`).toBeGreaterThan(0);
      const bone = new Vector3().fromArray(
        DEFAULT_SHAPE.rest[skinIndex.getX(geometry.index!.getX(3 * face))],
      );
      if (facing.dot(bone.sub(triangle.a)) < 0) outward += triangle.getArea();
      total += triangle.getArea();
    });
    // Hollows, such as the insides of cuffs, rightly face their bone.
    expect(outward / total).toBeGreaterThan(0.75);
  });
});

test('the avatar keeps within 9,000 triangles', () => {
  expect(parts.reduce((sum, { geometry }) => sum + geometry.index!.count / 3, 0)).toBeLessThanOrEqual(9000);
});

test('the soles are on the floor', () => {
  const bounds = new Box3();
  for (const { geometry } of parts) bounds.union(new Box3().setFromArray(geometry.attributes.position.array));
  expect(bounds.min.y).toBe(0);
});

test('every bone moves something, and the eyes move only what the wearer cannot see', () => {
  const bonesOf = (some: typeof parts) =>
    new Set(some.flatMap(({ geometry }) => [...geometry.attributes.skinIndex.array]));
  expect(bonesOf(parts).size).toBe(BONE_COUNT);
  expect(bonesOf(parts.filter((part) => !part.onHead))).not.toContain(Joint.leftEye);
});

test('consecutive seeds differ in every colour', () => {
  for (let seed = 0; seed < 100; seed++) {
    const next = Object.values(outfitColours(seed + 1));
    Object.values(outfitColours(seed)).forEach((colour, tint) => expect(colour).not.toBe(next[tint]));
  }
});
