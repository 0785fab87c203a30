import type { Material, Mesh, Vector4 } from 'three';

/** The share of a back end that draws members' figures. */
export interface FigureBackend {
  /** Has the materials, and the shadows of the meshes that use them, follow a tint and an opacity. */
  followLook(materials: Iterable<Material>, meshes: readonly Mesh[], look: Vector4): void;
}
