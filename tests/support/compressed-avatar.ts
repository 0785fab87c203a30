import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, KHRDracoMeshCompression, KHRTextureBasisu } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { SphereGeometry } from 'three';
import { blockAvatar, pngOf } from './block-avatar.ts';
import { solidKtx2 } from './ktx2.ts';

/** Blocks with a red head, as Draco meshes and a KTX2 texture. */
export async function compressedAvatar() {
  const io = new NodeIO()
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies({ 'draco3d.encoder': await draco.createEncoderModule() });
  const head = { on: 'Head', geometry: new SphereGeometry(15), png: await pngOf(4, () => [0, 0, 0, 255]) };
  const document = await io.readBinary(new Uint8Array(await blockAvatar({ pieces: [head] })));
  document
    .getRoot()
    .listTextures()[0]
    .setMimeType('image/ktx2')
    .setImage(solidKtx2([255, 0, 0, 255]));
  for (const extension of [KHRDracoMeshCompression, KHRTextureBasisu])
    document.createExtension(extension).setRequired(true);
  return io.writeBinary(document);
}
