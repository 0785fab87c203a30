import { Mesh, MeshBasicMaterial, type BufferGeometry, type Material } from 'three';

/** A mesh with a shader of its own. It draws nothing until the one for the app's renderer has loaded. */
export class ShadedMesh<Geometry extends BufferGeometry, Uniforms> extends Mesh<Geometry, Material> {
  readonly uniforms: Uniforms;

  constructor(
    geometry: Geometry,
    uniforms: Uniforms,
    shader: Promise<{ createMaterial(uniforms: Uniforms): Material }>,
  ) {
    super(geometry, new MeshBasicMaterial({ visible: false }));
    this.uniforms = uniforms;
    void shader.then((loaded) => (this.material = loaded.createMaterial(uniforms)));
  }
}
