import { Mesh, MeshBasicMaterial, type BufferGeometry, type Material, type Scene } from 'three';

/** A mesh with a shader of its own. It draws nothing until the one for the app's renderer has loaded. */
export class ShadedMesh<Geometry extends BufferGeometry, Uniforms> extends Mesh<Geometry, Material> {
  readonly uniforms: Uniforms;
  private own: Material | undefined;

  constructor(
    geometry: Geometry,
    uniforms: Uniforms,
    shader: Promise<{ createMaterial(uniforms: Uniforms): Material }>,
  ) {
    super(geometry, new MeshBasicMaterial({ visible: false }));
    this.uniforms = uniforms;
    void shader.then((loaded) => (this.material = this.own = loaded.createMaterial(uniforms)));
  }

  /** Draws nothing in a pass that replaces materials, which would not know where its vertices go. */
  override onBeforeRender(_renderer: unknown, scene: Scene): void {
    this.geometry.drawRange.count = scene.overrideMaterial || this.material !== this.own ? 0 : Infinity;
  }

  /** Hits nothing, for the same reason. */
  override raycast(): void {}
}
