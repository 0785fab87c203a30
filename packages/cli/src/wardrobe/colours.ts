import type { Document, Material, Mesh, Primitive } from '@gltf-transform/core';
import { joinPrimitives, listTextureInfoByMaterial } from '@gltf-transform/functions';
import { matchesName } from './inputs.ts';

const BUT_COLOUR = new Set(['name', 'extras', 'baseColorFactor']);

/** Readies the named materials to take a tint, which multiplies their colour. Returns how many primitives do. */
export function markTinted(
  document: Document,
  primitives: readonly Primitive[],
  names?: readonly string[],
): number {
  // Shares that were painted by hand stay.
  if (!names && primitives.some((primitive) => primitive.getAttribute('_TINT'))) return primitives.length;
  return primitives.filter((primitive) => {
    const material = primitive.getMaterial();
    const isTinted = names?.some((name) => matchesName(name, material?.getName() ?? '')) ?? true;
    if (isTinted) material?.setBaseColorFactor([1, 1, 1, material.getAlpha()]);
    const shares = new Float32Array(primitive.getAttribute('POSITION')!.getCount()).fill(Number(isTinted));
    if (names) primitive.setAttribute('_TINT', document.createAccessor().setArray(shares));
    return isTinted;
  }).length;
}

/** Makes one draw of primitives that differ only in a flat colour, which becomes that of their vertices. */
export function joinFlatColours(document: Document, mesh: Mesh): void {
  const groups: Primitive[][] = [];
  for (const primitive of mesh.listPrimitives().filter(isFlat)) {
    const group = groups.find(([first]) => canJoin(first, primitive));
    if (group) group.push(primitive);
    else groups.push([primitive]);
  }
  for (const group of groups.filter(({ length }) => length > 1)) {
    const first = group[0].getMaterial()!;
    const white = first.clone().setName('').setBaseColorFactor([1, 1, 1, 1]);
    for (const primitive of group) paintVertices(document, primitive, white);
    mesh.addPrimitive(joinPrimitives(group));
    for (const primitive of group) primitive.dispose();
  }
}

function isFlat(primitive: Primitive): boolean {
  const material = primitive.getMaterial();
  return (
    material?.getAlphaMode() === 'OPAQUE' &&
    listTextureInfoByMaterial(material).length === 0 &&
    primitive.listTargets().length === 0
  );
}

function canJoin(a: Primitive, b: Primitive): boolean {
  const layoutOf = (primitive: Primitive): string =>
    primitive
      .listSemantics()
      .map((name) => `${name} ${primitive.getAttribute(name)!.getComponentType()}`)
      .sort()
      .join();
  return layoutOf(a) === layoutOf(b) && a.getMaterial()!.equals(b.getMaterial()!, BUT_COLOUR);
}

function paintVertices(document: Document, primitive: Primitive, white: Material): void {
  const flat = primitive.getMaterial()!.getBaseColorFactor();
  const painted = primitive.getAttribute('COLOR_0');
  const element = [1, 1, 1];
  const colours = new Float32Array(3 * primitive.getAttribute('POSITION')!.getCount()).map(
    (_, at) => flat[at % 3] * (painted?.getElement(Math.floor(at / 3), element) ?? element)[at % 3],
  );
  primitive
    .setAttribute('COLOR_0', document.createAccessor().setType('VEC3').setArray(colours))
    .setMaterial(white);
}
