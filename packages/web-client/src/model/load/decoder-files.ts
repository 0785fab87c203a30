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

/** For the KTX2 and Draco loaders. Those of an older three.js ask for their decoders by bare name, and get kinroom's copies. */
export const decoderFiles = new LoadingManager().setURLModifier((url) => FILES[url]?.href ?? url);
