import type { IUniform, Material, Matrix4, Texture, Vector3 } from 'three';

export type CrowdUniforms = {
  crowdPalette: IUniform<Texture | null>;
  /** The row whose head the camera must not see, or -1. */
  crowdHeadless: IUniform<number>;
  /** From the space of `TRUNK_CONE` to that row's. */
  crowdCone: IUniform<Matrix4>;
  /** The head's joint at rest, and its bone. */
  crowdHeadRest: IUniform<Vector3>;
  crowdHeadBone: IUniform<number>;
  /** The jaw's joint at rest, and the axis that it opens about. */
  crowdJawRest: IUniform<Vector3>;
  crowdJawAxis: IUniform<Vector3>;
};

/** What a mesh is drawn with: in colour, and into the two kinds of shadow map. A node material casts its own shadow. */
export interface DrawMaterials {
  colour: Material;
  depth?: Material;
  distance?: Material;
}

export function disposeMaterials(materials: DrawMaterials): void {
  for (const material of Object.values(materials) as Material[]) material.dispose();
}
