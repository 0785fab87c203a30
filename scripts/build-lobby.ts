import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');
const LOBBY = join(ROOT, 'packages/lobby');
const BUILT = join(ROOT, 'dist/lobby');

export async function buildLobby(): Promise<void> {
  const { build } = await import('vite');
  const pages = readdirSync(LOBBY).filter((file) => file.endsWith('.html'));
  await build({
    configFile: false,
    root: LOBBY,
    base: './',
    logLevel: 'error',
    worker: { format: 'es' },
    build: {
      outDir: BUILT,
      emptyOutDir: true,
      target: 'es2022',
      rolldownOptions: { input: pages.map((page) => join(LOBBY, page)) },
    },
  });
}

export async function buildLobbyIfStale(): Promise<void> {
  const builtAt = statSync(join(BUILT, 'index.html'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = readdirSync(join(ROOT, 'packages'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  if ([...sources, join(ROOT, 'package-lock.json')].some((file) => statSync(file).mtimeMs > builtAt))
    await buildLobby();
}
