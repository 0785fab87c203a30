import { execFile } from 'node:child_process';
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './build-lobby.ts';

const WORKSPACE_NAME = /(['"])(@kinroom\/[a-z/-]+)\1/g;
const RELATIVE_IMPORT = /((?:from |import ?\(?)['"])(\.[^'"]*)\.ts(['"])/g;
/** A project gets only the global types that it, or a declaration that it reads, asks for. */
const GLOBAL_TYPES = { node: /['"]node:|\bBuffer\b|\bNodeJS\./, webxr: /\bXR[A-Z]\w+/ };

export async function buildTypes(outDir: string): Promise<void> {
  rmSync(outDir, { recursive: true, force: true });
  const tsc = ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json', '--outDir', outDir];
  await promisify(execFile)(process.execPath, tsc, { cwd: ROOT }).catch(({ stdout }: { stdout: string }) => {
    throw new Error(`the types do not compile:\n${stdout}`);
  });
  const { resolve } = createRequire(import.meta.url);
  for (const file of globSync(join(outDir, '**/*.d.ts'))) {
    // The workspaces are not published, so their names become paths.
    const pathTo = (name: string): string =>
      relative(dirname(file), join(outDir, relative(join(ROOT, 'packages'), resolve(name)))).replaceAll(
        '\\',
        '/',
      );
    const text = readFileSync(file, 'utf8')
      .replace(WORKSPACE_NAME, (_, __, name: string) => `'${pathTo(name)}'`)
      .replace(RELATIVE_IMPORT, '$1$2.js$3');
    const references = Object.entries(GLOBAL_TYPES)
      .filter(([, use]) => use.test(text))
      .map(([types]) => `/// <reference types="${types}" />\n`);
    writeFileSync(file, references.join('') + text);
  }
}
