// All that differs between three.js's renderers is in two back ends, `webgl/` and `tsl/`. A page downloads one of them.
// Uploads and figures load on use, so each has its share of a back end in a `backend.ts` of its own.
import type { BufferGeometry, Camera, Material, Object3D, Scene, Texture, WebGLRenderer } from 'three';
import type { Renderer } from '../model/renderer.ts';
import type { CrowdInstance } from './crowd/culling.ts';
import type { CrowdUniforms, DrawMaterials } from './crowd/draw-materials.ts';

/** The app's renderer, scene and camera, and the back end for that renderer. */
export interface RenderContext {
  renderer: Renderer;
  scene: Object3D;
  camera: Camera;
  backend: Backend;
}

export interface Backend {
  /** Copies of a part's material that are posed from the palette. Those that can fade discard, which costs more. */
  outfitMaterials(
    source: Material,
    uniforms: CrowdUniforms,
    morphs: Texture | undefined,
    canFade: boolean,
  ): DrawMaterials;
  /** Changes how a new batch's attributes are stored, where the renderer needs that. */
  fitGeometry?(geometry: BufferGeometry): void;
  /**
   * Compiles an object's shaders while frames go on, so that showing it stalls none.
   */
  compile(object: Object3D, context: RenderContext): Promise<void>;
  /** For a renderer whose passes cannot pose the crowd by themselves. `passes` is set once that has loaded. */
  loadPasses?: () => Promise<Passes>;
  readonly passes?: Passes;
}

/** Draws avatars in a pass that replaces their materials. */
export interface Passes {
  /** `mesh` is a `CrowdMesh`. */
  drawInPass(mesh: Object3D, renderer: WebGLRenderer, scene: Scene, camera: Camera, material: Material): void;
  /** Makes such a pass show a member if and only if it shows their `standIn`. */
  standFor(
    member: { object: Object3D & CrowdInstance & { isShown: boolean }; figure: Object3D | undefined },
    crowd: Object3D,
  ): void;
}
