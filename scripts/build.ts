// Builds the published package into dist/: the lobby, the browser and Node bundles, and their types.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { build } from 'vite';
import { ROOT, buildLobby } from './build-lobby.ts';

const source = (workspace: string, file = 'index.ts'): string =>
  join(ROOT, 'packages', workspace, 'src', file);
const shared = { configFile: false, root: ROOT, logLevel: 'error', publicDir: false } as const;

rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
await buildLobby();

await build({
  ...shared,
  base: './',
  worker: { format: 'es', rolldownOptions: { output: { entryFileNames: '[name].js' } } },
  build: {
    outDir: 'dist/web',
    target: 'es2022',
    minify: false,
    lib: { entry: { client: source('web-client') }, formats: ['es'] },
    rolldownOptions: { external: [/^three($|\/)/] },
  },
});
// An app's bundler follows a URL only in its plainest form.
const FILE_URL = /new URL\([^;()]*?"(?:\.\/)?([\w./-]+\.(?:js|bin))"[^;()]*?import\.meta\.url\s*\)/g;
const WORKER_URL = /new Worker\(new URL\([^;]*?worker\.js[^;]*?, \{ type: "module" \}\)/;
const scripts = globSync(join(ROOT, 'dist/web/*.js'));
if (!scripts.some((file) => WORKER_URL.test(readFileSync(file, 'utf8'))))
  throw new Error("the worker's URL was not found in the client bundle");
for (const file of scripts) {
  const code = readFileSync(file, 'utf8')
    .replace(WORKER_URL, 'new Worker(new URL("./worker.js", import.meta.url), { type: "module" })')
    .replace(FILE_URL, 'new URL("./$1", import.meta.url)');
  writeFileSync(file, code);
}
// The lobby's copy of the lip-sync worklet is minified, and the model has no room for a notice.
copyFileSync(
  join(ROOT, 'node_modules/@met4citizen/headaudio/LICENSE'),
  join(ROOT, 'dist/LICENSE-headaudio.txt'),
);

await build({
  ...shared,
  ssr: { noExternal: [/^@kinroom\//] },
  build: {
    ssr: true,
    outDir: 'dist/node',
    target: 'node20',
    rolldownOptions: {
      input: {
        core: source('core'),
        solver: source('solver-worker'),
        server: source('room-server'),
        bot: source('cli'),
        kinroom: source('cli', 'main.ts'),
      },
      output: {
        chunkFileNames: '[name]-[hash].js',
        banner: ({ name }) => (name === 'kinroom' ? '#!/usr/bin/env node' : ''),
      },
    },
  },
});
copyFileSync(source('solver-worker', 'learned/body-prior.bin'), join(ROOT, 'dist/node/body-prior.bin'));
chmodSync(join(ROOT, 'dist/node/kinroom.js'), 0o755);

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json'], {
  cwd: ROOT,
  stdio: 'inherit',
});
// The workspaces are not published, so their names become paths.
for (const file of globSync(join(ROOT, 'dist/types/**/*.d.ts'))) {
  const pathTo = (workspace: string): string =>
    relative(dirname(file), join(ROOT, 'dist/types', workspace, 'src/index.js')).replaceAll('\\', '/');
  const text = readFileSync(file, 'utf8')
    .replace(/(['"])@kinroom\/([a-z-]+)\1/g, (_, __, workspace: string) => `'${pathTo(workspace)}'`)
    .replace(/(from ['"]\.[^'"]*)\.ts(['"])/g, '$1.js$2');
  writeFileSync(file, text);
}
