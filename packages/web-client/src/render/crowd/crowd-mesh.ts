import { Mesh, type BufferGeometry, type Camera, type Material, type Scene } from 'three';
import type { Backend } from '../backend.ts';
import type { CrowdInstance } from './culling.ts';
import type { CrowdUniforms, DrawMaterials } from './draw-materials.ts';

/** What a mesh needs of its crowd. */
export interface MeshHost {
  readonly backend: Backend;
  readonly uniforms: CrowdUniforms;
  /** Readies a draw for a camera. Returns how many of `avatars` to draw so as to include all that it sees. */
  beginDraw(camera: Camera, avatars: readonly CrowdInstance[], count: number): number;
}

/**
 * One draw of several avatars, posed from the palette. Those in the viewer's sight come first, and each camera draws up
 * to the last that it sees, so mirrors and shadows lose nobody.
 */
export abstract class CrowdMesh<Geometry extends BufferGeometry = BufferGeometry> extends Mesh<
  Geometry,
  Material
> {
  readonly host: MeshHost;
  /** The first `avatarCount` of them are drawn, in this order. */
  readonly avatars: CrowdInstance[] = [];
  avatarCount = 0;
  /** Its own, which a pass may swap `material` for. */
  drawnWith!: DrawMaterials;

  constructor(geometry: Geometry, host: MeshHost) {
    super(geometry);
    this.host = host;
    this.castShadow = this.receiveShadow = true;
    this.frustumCulled = this.matrixAutoUpdate = this.visible = false;
  }

  /** Has the next draw take only the first `count` avatars. */
  abstract limit(count: number): void;

  drawWith(materials: DrawMaterials): void {
    this.drawnWith = materials;
    this.material = materials.colour;
    this.customDepthMaterial = materials.depth;
    this.customDistanceMaterial = materials.distance;
  }

  override onBeforeRender(
    renderer: unknown,
    scene: unknown,
    camera: Camera,
    _?: unknown,
    material?: Material,
  ): void {
    const { host } = this;
    const { passes, loadPasses } = host.backend;
    this.limit(host.beginDraw(camera, this.avatars, this.avatarCount));
    if (!material || material === this.drawnWith.colour || !loadPasses) return;
    // Another's material would draw the rest pose. A copy of it that reads the palette draws instead.
    if (passes) passes.drawInPass(this, renderer as never, scene as Scene, camera, material);
    else void loadPasses();
    this.limit(0);
  }

  override onBeforeShadow(renderer: unknown, _object: unknown, _camera: Camera, light: Camera): void {
    this.onBeforeRender(renderer, undefined, light);
  }

  /** Hits nothing, as three.js would test rays against the unposed mesh. */
  override raycast(): void {}
}
