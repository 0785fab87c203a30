// Packs the browser's part of dist/ as kinroom-client-VERSION.tgz, here or in the folder given. It installs under the
// name `kinroom`, so that imports are the same, but with none of the server's dependencies.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { dirname, join as joinPosix } from 'node:path/posix';
import { ROOT } from './build-lobby.ts';

interface Manifest {
  version: string;
  exports: Record<string, string | { types?: string; browser?: string; default: string }>;
  dependencies: Record<string, string>;
  [field: string]: unknown;
}

const BIN = 'dist/node/kinroom-client.js';
const KEPT_FIELDS =
  'name version description license type engines sideEffects peerDependencies peerDependenciesMeta';
const IMPORT = /(?:\bfrom |^import |\bimport\()["']([^"']+)["']|reference types="(\w+)"/gm;

/** The files that these import, at any depth, and the packages. Declarations and Node's bundles are both read. */
function followImports(entries: string[]): { files: Set<string>; packages: Set<string> } {
  const [files, packages] = [new Set(entries), new Set<string>()];
  for (const file of files) {
    const code = readFileSync(join(ROOT, file), 'utf8').replace(/\/\*[^]*?\*\//g, '');
    for (const [, path, types] of code.matchAll(IMPORT)) {
      if (types) packages.add(`@types/${types}`);
      else if (!path.startsWith('.')) packages.add(/^(@[^/]+\/)?[^/]+/.exec(path)![0]);
      else
        files.add(
          joinPosix(dirname(file), file.endsWith('.d.ts') ? path.replace(/\.[jt]s$/, '.d.ts') : path),
        );
    }
  }
  return { files, packages };
}

if (!existsSync(join(ROOT, BIN))) throw new Error('dist/ is not built. Run "npm run pack-client".');
const whole = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as Manifest;
const entries = Object.entries(whole.exports)
  .map(
    ([name, to]) =>
      [
        name,
        typeof to === 'string' ? { default: to } : { types: to.types, default: to.browser ?? to.default },
      ] as const,
  )
  .filter(([, to]) => !to.default.startsWith('./dist/node/'));
const { files, packages } = followImports([BIN, ...entries.flatMap(([, { types }]) => types ?? [])]);
const manifest = {
  ...Object.fromEntries(KEPT_FIELDS.split(' ').map((field) => [field, whole[field]])),
  bin: { kinroom: BIN },
  exports: Object.fromEntries(entries),
  dependencies: Object.fromEntries(Object.entries(whole.dependencies).filter(([name]) => packages.has(name))),
};

const folder = mkdtempSync(join(tmpdir(), 'kinroom-client-'));
try {
  for (const path of [...files, 'dist/web', 'dist/THIRD-PARTY-NOTICES.txt', 'LICENSE', 'README.md'])
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  const packing = spawnSync('npm pack --loglevel=error', {
    cwd: folder,
    shell: true,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (packing.status !== 0) throw new Error('npm pack failed');
  const tarball = resolve(process.argv[2] ?? '.', `kinroom-client-${whole.version}.tgz`);
  cpSync(join(folder, `kinroom-${whole.version}.tgz`), tarball);
  console.log(tarball);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
