import { TimeoutError, withTimeout } from '@kinroom/core';
import {
  ClampToEdgeWrapping,
  NearestFilter,
  NoColorSpace,
  RepeatWrapping,
  SRGBColorSpace,
  Texture,
  type CompressedTexture,
} from 'three';
import type { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import type { Renderer } from '../../model/renderer.ts';
import type { DecodedImage } from './decoded.ts';

/** With the transcoder's download. Its worker gives no answer if it crashes. */
const TRANSCODE_MS = 30_000;

/** What a texture of that many RGBA texels takes on the GPU, with its mipmaps. */
export const mipmappedBytes = (texels: number): number => Math.round((4 * texels * 4) / 3);

export function textureBytes(texture: Texture): number {
  const { isCompressedTexture, mipmaps } = texture as CompressedTexture;
  if (isCompressedTexture) return mipmaps.reduce((sum, { data }) => sum + data.byteLength, 0);
  const { width, height } = texture.image as ImageBitmap;
  return mipmappedBytes(width * height);
}

export function disposeTexture(texture: Texture): void {
  texture.dispose();
  (texture.image as Partial<ImageBitmap>).close?.();
}

/** Makes textures of decoded images. The KTX2 transcoder loads with the first image that needs it. */
export class UploadTextures {
  private readonly renderer: Renderer;
  private ktx2: Promise<KTX2Loader> | undefined;

  constructor(renderer: Renderer) {
    this.renderer = renderer;
  }

  async create({ source, isColour, isClamped, isNearest }: DecodedImage): Promise<Texture> {
    const texture = source instanceof ArrayBuffer ? await this.transcodeInTime(source) : new Texture(source);
    texture.flipY = false;
    texture.colorSpace = isColour ? SRGBColorSpace : NoColorSpace;
    texture.wrapS = texture.wrapT = isClamped ? ClampToEdgeWrapping : RepeatWrapping;
    if (isNearest) texture.magFilter = NearestFilter;
    texture.needsUpdate = true;
    return texture;
  }

  dispose(): void {
    this.ktx2?.then(
      (loader) => loader.dispose(),
      () => {},
    );
    this.ktx2 = undefined;
  }

  private transcodeInTime(bytes: ArrayBuffer): Promise<Texture> {
    return withTimeout(this.transcode(bytes), TRANSCODE_MS).catch((cause: Error) => {
      // The next image gets a new transcoder.
      if (cause instanceof TimeoutError) this.dispose();
      throw new Error(`a KTX2 texture could not be transcoded: ${cause.message}`, { cause });
    });
  }

  private async transcode(bytes: ArrayBuffer): Promise<Texture> {
    const loader = await (this.ktx2 ??= Promise.all([
      import('three/addons/loaders/KTX2Loader.js'),
      import('../../model/load/decoder-files.ts'),
    ]).then(([{ KTX2Loader }, { decoderFiles }]) =>
      new KTX2Loader(decoderFiles).setWorkerLimit(1).detectSupport(this.renderer),
    ));
    return new Promise((resolve, reject) => loader.parse(bytes, resolve, reject));
  }
}
