// Packs the checkout as it was last built, and installs the tarball in a copy of examples/ outside it, for all the tests to share.
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT, installOldestNode, npmInstall, run } from './programs.ts';

/** They take long to install, and only tests/interop uses them. */
const FRAMEWORKS = [
  '@iwsdk/core',
  '@react-three/xr',
  'aframe',
  'babylonjs',
  'babylonjs-loaders',
  'super-three',
];

export default async function setup({ provide }) {
  const app = realpathSync(mkdtempSync(join(tmpdir(), 'kinroom-app-')));
  const remove = () => rmSync(app, { recursive: true, force: true });
  try {
    cpSync(join(ROOT, 'examples'), app, {
      recursive: true,
      filter: (path) => !/examples.(node_modules|[\w-]+.dist|quiz-data)$/.test(path),
    });
    const packing = run('npm', ['pack', '--ignore-scripts', '--json', '--pack-destination', app], {
      cwd: ROOT,
    });
    const [[{ filename, files }]] = await Promise.all([packing.then(JSON.parse), installOldestNode()]);
    await run('npm', ['pkg', 'set', `dependencies.kinroom=file:${filename}`], { cwd: app });
    if (!process.env.KINROOM_SLOW)
      await run('npm', ['pkg', 'delete', ...FRAMEWORKS.map((name) => `dependencies.${name}`)], { cwd: app });
    await npmInstall([], { cwd: app, node: 20 });
    provide('app', app);
    provide('packed', files);
  } catch (error) {
    remove();
    throw error;
  }
  return remove;
}
