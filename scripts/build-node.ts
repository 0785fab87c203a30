import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'vite';
import { ROOT, source } from './build-lobby.ts';

const COMMANDS = ['kinroom', 'kinroom-client'];

/** Node reads the browser's copy of each model. */
const MODELS = [
  ["'./body-prior.bin?no-inline'", "'../web/body-prior.bin'"],
  [
    "import.meta.resolve('@met4citizen/headaudio/dist/model-en-mixed.bin')",
    "'../web/model-en-mixed.bin', import.meta.url",
  ],
];

const sharedModels: Plugin = {
  name: 'kinroom:shared-models',
  enforce: 'pre',
  transform: (code) => {
    const model = MODELS.find(([source]) => code.includes(source));
    return model && code.replace(model[0], model[1]);
  },
};

export async function buildNode(outDir: string, ...plugins: Plugin[]): Promise<void> {
  await build({
    configFile: false,
    root: ROOT,
    logLevel: 'error',
    publicDir: false,
    plugins: [sharedModels, ...plugins],
    // `kinroom pack` tries parts on with three.js, which a server's install does not have.
    ssr: { noExternal: [/^@kinroom\//, 'three', '@pixiv/three-vrm', '@met4citizen/headaudio'] },
    build: {
      ssr: true,
      outDir,
      emptyOutDir: true,
      target: 'node20',
      rolldownOptions: {
        input: {
          core: source('core', 'public.ts'),
          solver: source('solver-worker', 'public.ts'),
          server: source('room-server'),
          bot: source('cli'),
          kinroom: source('cli', 'main.ts'),
          'kinroom-client': source('cli', 'client-main.ts'),
          // The server starts it by this name.
          optimizer: source('avatar-pipeline', 'child.ts'),
        },
        output: {
          chunkFileNames: '[name]-[hash].js',
          banner: ({ name }) => (COMMANDS.includes(name) ? '#!/usr/bin/env node' : ''),
        },
      },
    },
  });
  for (const name of COMMANDS) chmodSync(join(outDir, `${name}.js`), 0o755);
}
