import type {
  IUniform,
  Material,
  Mesh,
  Object3D,
  Skeleton,
  SkinnedMesh,
  Texture,
  WebGLRenderer,
} from 'three';
import type { Batch } from '../crowd/batch.ts';
import type { Crowd } from '../crowd/crowd.ts';
import type { FarPage } from '../uploads/far-page.ts';
import { findDeferredUploads, type DeferredUploads } from './deferred-uploads.ts';

/** Uploads the textures of avatars before each frame of `super-three`'s multiview, which would do so a frame late or never. */
export class MultiviewUploads {
  private readonly renderer: WebGLRenderer;
  private uploads: DeferredUploads | undefined;
  /** The renderer's `properties`, which is made anew with `uploads` after a lost context. */
  private foundWith: unknown;
  private knownMaterials = new WeakSet<Material>();
  private readonly uploadedIn = new WeakMap<Skeleton, number>();
  private frame = 0;

  constructor(renderer: WebGLRenderer) {
    this.renderer = renderer;
  }

  /** Call it once a frame, when everyone is posed. Throws once if the renderer is not as it expects. */
  begin(crowd: Crowd): void {
    const { renderer } = this;
    if (renderer.getContext().isContextLost()) return;
    if (this.foundWith !== renderer.properties) {
      this.foundWith = renderer.properties;
      this.knownMaterials = new WeakSet();
      this.uploads = findDeferredUploads(renderer);
    }
    this.frame++;
    this.stopDeferring();
    // The render starts it again, and what loads between frames must not wait.
    queueMicrotask(this.stopDeferring);
    this.upload(crowd.uniforms.crowdPalette.value);
    crowd.traverseVisible(this.uploadFor);
  }

  addFigure(figure: Object3D): void {
    figure.updateWorldMatrix(true, false);
    figure.updateMatrixWorld(true);
    figure.traverseVisible(this.uploadFor);
  }

  private readonly stopDeferring = (): void => {
    this.uploads?.setDeferTextureUploads(false);
    this.uploads?.runDeferredUploads();
  };

  private readonly uploadFor = (object: Object3D): void => {
    const { material, skeleton, morphs, surfaces } = object as Partial<
      Pick<Mesh, 'material'> &
        Pick<SkinnedMesh, 'skeleton'> &
        Pick<Batch, 'morphs'> &
        Pick<FarPage, 'surfaces'>
    >;
    this.upload(morphs);
    this.upload(surfaces?.value);
    if (Array.isArray(material)) material.forEach(this.uploadMaps);
    else if (material) this.uploadMaps(material);
    if (!skeleton || this.uploadedIn.get(skeleton) === this.frame) return;
    this.uploadedIn.set(skeleton, this.frame);
    if (!skeleton.boneTexture) skeleton.computeBoneTexture();
    skeleton.update();
    this.upload(skeleton.boneTexture);
  };

  private readonly uploadMaps = (
    material: Material & { uniforms?: Record<string, IUniform<unknown>> },
  ): void => {
    if (this.knownMaterials.has(material)) return;
    this.knownMaterials.add(material);
    for (const value of Object.values(material) as unknown[]) this.upload(value);
    for (const { value } of Object.values(material.uniforms ?? {})) this.upload(value);
  };

  private upload(value: unknown): void {
    if ((value as Texture | undefined)?.isTexture) this.renderer.initTexture(value as Texture);
  }
}
