import type { UploadBackend } from '../../render/uploads/backend.ts';
import type { Decoder } from '../../render/uploads/decode/decoder.ts';
import { UploadMaterials } from '../../render/uploads/materials.ts';
import type { UploadGpu } from '../../render/uploads/near-level.ts';
import { Pacer } from '../../render/uploads/pacer.ts';
import { UploadTextures } from '../../render/uploads/textures.ts';
import type { UploadHost, UploadServices, Uploads, WornUpload } from '../worn-upload.ts';
import { UploadLibrary } from './library.ts';
import type { Upload } from './upload.ts';
import { UploadWearer } from './wearer.ts';

/** Draws a room's uploaded avatars with its crowd. The crowd chooses their levels, and this fills their draws. */
export class RoomUploads implements Uploads {
  private readonly services: UploadServices;
  private readonly gpu: UploadGpu;
  private readonly library: UploadLibrary;
  private readonly wearers: UploadWearer[] = [];
  private readonly stopDecoder: () => void;
  private plans = 0;

  constructor(services: UploadServices, backend: UploadBackend, decoder: Decoder, stopDecoder: () => void) {
    const { crowd, context, url } = services;
    this.services = services;
    this.stopDecoder = stopDecoder;
    this.gpu = {
      crowd,
      context,
      backend,
      materials: new UploadMaterials(backend, crowd.uniforms, context),
      textures: new UploadTextures(context.renderer),
      pacer: new Pacer(),
    };
    this.library = new UploadLibrary(url, decoder, this.gpu, {
      changed: (upload) => this.wearersOf(upload).forEach((wearer) => wearer.follow()),
      failed: (upload, cause) => {
        const member = this.wearersOf(upload).at(0)?.member;
        const error = new Error(
          `a finer level of the avatar of member ${member?.id} did not load: ${cause.message}`,
          { cause },
        );
        services.events.error(Object.assign(error, { member }));
      },
    });
    context.renderer.domElement.addEventListener('webglcontextrestored', this.restore);
  }

  get gpuBytes(): number {
    return this.library.gpuBytes;
  }

  addWearer(host: UploadHost): WornUpload {
    const wearer = new UploadWearer(host, this.library);
    this.wearers.push(wearer);
    this.gpu.crowd.onPlan = this.fill;
    return wearer;
  }

  removeWearer(wearer: WornUpload): void {
    this.wearers.splice(this.wearers.indexOf(wearer as UploadWearer), 1)[0].dispose();
  }

  update(): void {
    for (let i = 0; i < this.wearers.length; i++) this.wearers[i].update();
    this.gpu.crowd.chooser.sharedDrawCalls = this.library.pages.length;
  }

  /** Its wearers must have been removed. */
  dispose(): void {
    const { crowd, context } = this.services;
    if (crowd.onPlan === this.fill) {
      crowd.onPlan = undefined;
      crowd.chooser.sharedDrawCalls = 0;
    }
    context.renderer.domElement.removeEventListener('webglcontextrestored', this.restore);
    this.gpu.materials.dispose();
    this.gpu.textures.dispose();
    this.stopDecoder();
  }

  private wearersOf(upload: Upload): UploadWearer[] {
    return this.wearers.filter((wearer) => wearer.wears(upload));
  }

  private readonly restore = (): void => this.library.pages.forEach((page) => page.restoreAtlases());

  private readonly fill = (): void => {
    const { wearers, library } = this;
    const { uploads, pages } = library;
    // Not until this frame is drawn, since it may free a level that is in it.
    queueMicrotask(library.review);
    this.plans++;
    for (let i = 0; i < uploads.length; i++) {
      uploads[i].distance = Infinity;
      for (let at = 0; at < uploads[i].levels.length; at++) {
        const level = uploads[i].levels[at];
        level.isChosen = level.isWanted = false;
        level.draws.instanceCount = 0;
        level.near?.begin();
      }
    }
    for (let i = 0; i < wearers.length; i++) wearers[i].measureDistance();
    for (let i = 0; i < wearers.length; i++)
      if (wearers[i].member.object.inView) wearers[i].addToDraws(this.plans);
    for (let i = 0; i < wearers.length; i++)
      if (!wearers[i].member.object.inView) wearers[i].addToDraws(this.plans);
    for (let i = 0; i < uploads.length; i++)
      for (let at = 0; at < uploads[i].levels.length; at++) uploads[i].levels[at].near?.end();
    for (let i = 0; i < pages.length; i++) pages[i].fill();
  };
}
