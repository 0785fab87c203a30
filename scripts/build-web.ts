// The browser's files: one flat, minified folder that a bundler can take apart, and a static server can serve.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { minify } from 'terser';
import { build, minifySync, type Plugin, type Rolldown } from 'vite';
import { aframeThree } from './aframe-three.ts';
import { ROOT, source } from './build-lobby.ts';
import { builtWorkers } from './built-workers.ts';
import { dropAssignedFields } from './drop-assigned-fields.ts';

const OUTPUT = {
  entryFileNames: '[name].js',
  assetFileNames: '[name][extname]',
  chunkFileNames: '[name]-[hash].js',
  // The first download names every chunk, and these compress better.
  hashCharacters: 'hex',
  minify: true,
} as const;

/** What one entry's build does otherwise. `pagePlugins` are not run on its workers. */
type Variant = Rolldown.RolldownOptions & { pagePlugins?: Plugin[] };

/** The whole client again, in chunks that take three.js from A-Frame. Its workers and data are the same files. */
const AFRAME: Variant = {
  pagePlugins: [aframeThree, builtWorkers],
  external: [],
  output: { ...OUTPUT, chunkFileNames: 'aframe-[hash].js' },
};
const HEADLESS: Variant = {
  pagePlugins: [builtWorkers],
  output: { ...OUTPUT, chunkFileNames: 'headless-[hash].js' },
};
const REACT: Variant = {
  external: ['@kinroom/web-client', '@react-three/fiber', 'react', 'three'],
  // Node 20 cannot let React Three Fiber require a three.js that is imported but has not yet run.
  output: {
    ...OUTPUT,
    paths: { '@kinroom/web-client': './client.js' },
    postBanner: "'use client';import 'three';",
  },
};
/** A file beside the code, as Vite leaves it. */
const FILE_URL =
  /new URL\([^;()]*?["'`](?:\.\/)?([\w.-]+\.(?:js|bin|glb|wasm))(?:\?no-inline)?["'`][^;()]*?import\.meta\.url\s*\)/g;
/** What Vite wraps a worker's URL in. */
const WRAPPED_URL =
  /new URL\([^;()]*?(new URL\("[^"]+",import\.meta\.url\))\.href,[^;()]*?import\.meta\.url\s*\)/g;

/** An app's bundler follows a URL only in its plainest form. A policy may forbid a script that it has inlined. */
function withPlainUrls(code: string): string {
  return code.replace(FILE_URL, 'new URL("./$1?no-inline",import.meta.url)').replace(WRAPPED_URL, '$1');
}

/**
 * Terser finds 2 % more than Vite's minifier, but is slow, so it gets only the first download's files. It may not
 * move a function to where it is called, which would make a closure in every frame.
 */
async function minifyFurther(file: string): Promise<void> {
  const { code } = await minify(readFileSync(file, 'utf8'), {
    module: true,
    ecma: 2020,
    compress: { passes: 2, reduce_funcs: false, keep_fargs: false },
    // An app's bundler reads these.
    format: { preserve_annotations: true, comments: /@vite-ignore|webpackIgnore/ },
  });
  // No app's bundler goes over a worker's scripts again, and this pass writes what compresses better.
  writeFileSync(
    file,
    /(worker|script)\.js$/.test(file) ? minifySync(file, code!, { module: true }).code : code!,
  );
}

async function bundle(
  outDir: string,
  entry: Record<string, string>,
  extraPlugins: Plugin[],
  emptyOutDir: boolean,
  { pagePlugins = [], ...options }: Variant = {},
): Promise<void> {
  const plugins = [dropAssignedFields, ...extraPlugins];
  await build({
    configFile: false,
    root: ROOT,
    logLevel: 'error',
    publicDir: false,
    base: './',
    plugins: [...pagePlugins, ...plugins],
    worker: {
      format: 'es',
      plugins: () => plugins,
      rolldownOptions: { output: OUTPUT },
    },
    build: {
      outDir,
      emptyOutDir,
      target: 'es2022',
      lib: {
        entry,
        formats: ['es'],
      },
      rolldownOptions: {
        external: [/^three($|\/)/],
        output: OUTPUT,
        ...options,
      },
    },
  });
}

function makeUrlsPlain(files: string[]): void {
  for (const file of files) writeFileSync(file, withPlainUrls(readFileSync(file, 'utf8')));
}

/** `kinroom/client`, and the entries that share its chunks. */
export async function buildClient(outDir: string, ...plugins: Plugin[]): Promise<void> {
  const entry = {
    client: source('web-client'),
    join: source('web-client', 'join-entry.ts'),
    core: source('core', 'public.ts'),
    solver: source('solver-worker', 'public.ts'),
  };
  await bundle(outDir, entry, plugins, true);
  const scripts = globSync(join(outDir, '*.js'));
  makeUrlsPlain(scripts);
  for (const file of globSync(join(outDir, '{worker,springs-script,join-*,origins-*,pose-*,teleport-*}.js')))
    await minifyFurther(file);
  if (!scripts.some((file) => readFileSync(file, 'utf8').includes('new URL("./worker.js?no-inline",')))
    throw new Error("the worker's URL was not found in the client bundle");
}

export async function buildWeb(outDir: string, ...plugins: Plugin[]): Promise<void> {
  await buildClient(outDir, ...plugins);
  // Built apart, or the code that they share would split a room's first download into more files.
  await bundle(outDir, { webcam: source('web-client', 'webcam.ts') }, plugins, false);
  await bundle(outDir, { aframe: source('web-client', 'aframe.ts') }, plugins, false, AFRAME);
  await bundle(outDir, { react: source('web-client', 'react.ts') }, plugins, false, REACT);
  await bundle(outDir, { headless: source('web-client', 'headless.ts') }, plugins, false, HEADLESS);
  makeUrlsPlain(globSync(join(outDir, '*.js')));
}
