import { ownFileError } from '@kinroom/core';
import { LoadingManager } from 'three';

const FILES: Record<string, URL | undefined> = {
  'basis_transcoder.js': new URL('three/addons/libs/basis/basis_transcoder.js?no-inline', import.meta.url),
  'basis_transcoder.wasm': new URL(
    'three/addons/libs/basis/basis_transcoder.wasm?no-inline',
    import.meta.url,
  ),
  'draco_wasm_wrapper.js': new URL(
    'three/addons/libs/draco/draco_wasm_wrapper.js?no-inline',
    import.meta.url,
  ),
  'draco_decoder.wasm': new URL('three/addons/libs/draco/draco_decoder.wasm?no-inline', import.meta.url),
};

/**
 * For the KTX2 and Draco loaders, which get kinroom's copies of their decoders unless a bundler has renamed three.js's.
 * An older three.js asks for them by bare name, and a newer one in a folder that not every bundler copies.
 */
export const decoderFiles = new LoadingManager().setURLModifier(
  (url) => FILES[url.slice(url.lastIndexOf('/') + 1)]?.href ?? url,
);
// GLTFLoader would only say that a texture did not load.
decoderFiles.onError = (url) => {
  if (Object.values(FILES).some((file) => file?.href === url)) console.error(ownFileError(url, {}));
};
