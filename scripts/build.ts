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
  worker: { format: 'es', rolldownOptions: { output: { entryFileNames: 'worker.js' } } },
  build: {
    outDir: 'dist/web',
    target: 'es2022',
    minify: false,
    lib: { entry: { client: source('web-client') }, formats: ['es'] },
    rolldownOptions: { external: [/^three($|\/)/] },
  },
});
// An app's bundler follows a worker's URL only in its plainest form.
const client = join(ROOT, 'dist/web/client.js');
const WORKER_URL = /new Worker\(new URL\([^;]*?worker\.js[^;]*?, \{ type: "module" \}\)/;
const code = readFileSync(client, 'utf8');
if (!WORKER_URL.test(code)) throw new Error("the worker's URL was not found in the client bundle");
writeFileSync(
  client,
  code.replace(WORKER_URL, 'new Worker(new URL("./worker.js", import.meta.url), { type: "module" })'),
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
