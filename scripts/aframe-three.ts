// A-Frame's script holds three.js, and shares it only as `AFRAME.THREE`. This plugin has a build import from that.
import type { Plugin } from 'vite';

const PREFIX = '\0aframe-three:';
const GLOBAL = `${PREFIX}global`;

/** Where each module's exports are in `AFRAME.THREE`. The addons that A-Frame lacks are bundled, and import these. */
const PLACES: Record<string, string> = {
  three: 'THREE',
  'three/webgpu': 'THREE',
  'three/tsl': 'THREE.TSL',
  'three/addons/loaders/DRACOLoader.js': 'THREE',
  'three/addons/loaders/GLTFLoader.js': 'THREE',
  'three/addons/loaders/KTX2Loader.js': 'THREE',
  'three/addons/utils/BufferGeometryUtils.js': 'THREE.BufferGeometryUtils',
};

export const aframeThree: Plugin = {
  name: 'kinroom:aframe-three',
  enforce: 'pre',
  resolveId: (id) => (id === GLOBAL ? id : Object.hasOwn(PLACES, id) ? PREFIX + id : undefined),
  async load(id) {
    if (id === GLOBAL)
      return `if (!globalThis.AFRAME) throw new Error('kinroom/aframe must be loaded after A-Frame');
        export const { THREE } = AFRAME;`;
    if (!id.startsWith(PREFIX)) return undefined;
    const module = id.slice(PREFIX.length);
    // Each is a pure call, so that those that nothing uses are dropped.
    const lines = Object.keys((await import(module)) as object).map(
      (name) => `export const ${name} = /* @__PURE__ */ get('${name}');`,
    );
    const head = `import { THREE } from ${JSON.stringify(GLOBAL)}; const get = (name) => ${PLACES[module]}[name];`;
    return [head, ...lines].join('\n');
  },
};
