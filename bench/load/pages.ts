// The smallest app, in each way of loading it, written into a project that has kinroom and three installed.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';

const SCENE = `
  import { HemisphereLight, PerspectiveCamera, Scene, WebGLRenderer } from 'three';
  const renderer = new WebGLRenderer();
  const scene = new Scene().add(new HemisphereLight());
  const camera = new PerspectiveCamera();
  camera.position.set(0, 1.6, 4);
  document.body.append(renderer.domElement);`;

export const THREE_ALONE = `${SCENE}
  renderer.render(scene, camera);
  requestAnimationFrame(() => (probe.movedAt = performance.now()));`;

/** The page's query gives the options, such as `url`. */
export const SMALLEST_APP = `${SCENE}
  import { joinRoom } from 'kinroom/client';
  const options = Object.fromEntries(new URLSearchParams(location.search));
  const room = (window.room = await joinRoom({ room: 'lobby', renderer, scene, camera, ...options }));
  room.on('error', console.error);
  renderer.setAnimationLoop((time, xrFrame) => {
    room.update(time, xrFrame);
    renderer.render(scene, camera);
  });`;

export interface Page {
  /** From the project's root. */
  path: string;
  /** Whether a served script is three.js's own, or one of its addons. */
  isThree: (path: string) => boolean;
}

function writePage(project: string, name: string, script: string, head = ''): string {
  const folder = join(project, name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'main.js'), script);
  const html = `<!doctype html><link rel="icon" href="data:,">${head}<body><script type="module" src="./main.js"></script>`;
  writeFileSync(join(folder, 'index.html'), html);
  return folder;
}

export function importMapPage(
  project: string,
  name: string,
  { entry = 'client.js', origin = '', head = '' } = {},
): Page {
  const imports = {
    three: '/node_modules/three/build/three.module.js',
    'three/addons/': '/node_modules/three/examples/jsm/',
    'kinroom/client': `${origin}/node_modules/kinroom/dist/web/${entry}`,
    'kinroom/core': `${origin}/node_modules/kinroom/dist/web/core.js`,
  };
  writePage(
    project,
    name,
    SMALLEST_APP,
    `${head}<script type="importmap">${JSON.stringify({ imports })}</script>`,
  );
  return { path: `/${name}/`, isThree: (path) => path.startsWith('/node_modules/three/') };
}

/** Vite's defaults, but that three.js's core and `WebGLRenderer` get a file of their own, so that they can be counted apart. */
export async function vitePage(
  project: string,
  name: string,
  script: string,
  isThreeApart = true,
): Promise<Page> {
  const isOfThree = (id: string): boolean => /node_modules[\\/]three[\\/]/.test(id);
  const result = await build({
    configFile: false,
    root: writePage(project, name, script),
    base: './',
    logLevel: 'error',
    build: {
      rolldownOptions: {
        output: !isThreeApart
          ? {}
          : {
              codeSplitting: {
                groups: [{ name: 'three', test: /three[\\/]build[\\/]three\.(core|module)\.js/ }],
              },
            },
      },
    },
  });
  const ofThree = ('output' in result ? result.output : []).filter(
    (file) => file.type === 'chunk' && file.moduleIds.length > 0 && file.moduleIds.every(isOfThree),
  );
  return {
    path: `/${name}/dist/`,
    isThree: (path) => ofThree.some(({ fileName }) => path.endsWith(fileName)),
  };
}

/** Gzipped bytes by path, of the scripts that count as the client. The app's few lines are among them. */
export function clientScripts(served: ReadonlyMap<string, number>, page: Page): [string, number][] {
  return [...served].filter(([path]) => path.endsWith('.js') && !page.isThree(path));
}

export const sumOf = (files: readonly [string, number][]): number =>
  files.reduce((sum, [, bytes]) => sum + bytes, 0);
