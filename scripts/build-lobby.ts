import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Plugin } from 'vite';
import { changedAt, filesIn, rebuild } from './shared-folder.ts';

export const ROOT = resolve(import.meta.dirname, '..');
const LOBBY = join(ROOT, 'packages/lobby');
const BUILT = join(ROOT, 'dist/lobby');

export const source = (workspace: string, file = 'index.ts'): string =>
  join(ROOT, 'packages', workspace, 'src', file);

export async function bundleLobby(outDir: string, ...plugins: Plugin[]): Promise<void> {
  const { build } = await import('vite');
  const pages = readdirSync(LOBBY).filter((file) => file.endsWith('.html'));
  await build({
    configFile: false,
    root: LOBBY,
    base: './',
    logLevel: 'error',
    plugins,
    worker: { format: 'es' },
    build: {
      outDir,
      emptyOutDir: true,
      target: 'es2022',
      rolldownOptions: { input: pages.map((page) => join(LOBBY, page)) },
    },
  });
}

/** Builds a page unless it is newer than the workspaces, the dependencies and all in `otherFolders`. */
export async function buildIfStale(
  outDir: string,
  build: (into: string) => Promise<unknown>,
  otherFolders: readonly string[] = [],
): Promise<void> {
  const builtAt = changedAt(join(outDir, 'index.html'));
  const sources = ['packages', ...otherFolders]
    .flatMap((folder) => filesIn(join(ROOT, folder)))
    .filter((file) => !file.endsWith('.test.ts'));
  if ([...sources, join(ROOT, 'package-lock.json')].some((file) => changedAt(file) > builtAt))
    await rebuild(outDir, build);
}

export const buildLobbyIfStale = (): Promise<void> => buildIfStale(BUILT, bundleLobby);
