import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

const PACKAGE_FOLDER = /^[^\0].*\/node_modules\/(?:@[^/]+\/)?[^/]+/;
const WEIGHTS_NOTICE = join(import.meta.dirname, '../packages/solver-worker/src/solve/prior/NOTICE.txt');

/** The licences of the packages whose code or data a build holds. */
export class Notices {
  private readonly folders = new Set<string>();

  readonly watcher: Plugin = {
    name: 'kinroom:notices',
    generateBundle: (_, bundle) => {
      for (const output of Object.values(bundle)) {
        for (const id of output.type === 'chunk' ? output.moduleIds : []) {
          const folder = PACKAGE_FOLDER.exec(id.replaceAll('\\', '/'))?.[0];
          if (folder) this.folders.add(folder);
        }
      }
    },
  };

  text(): string {
    const heading = 'The files in this folder include the following, under their own licences.';
    const notices = [...[...this.folders].sort().map(noticeOf), readFileSync(WEIGHTS_NOTICE, 'utf8').trim()];
    return `${[heading, ...notices].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
  }
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json')) as Record<string, string>;
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (texts.length === 0 && typeof author !== 'string')
    throw new Error(`${name} is bundled, and has no licence`);
  return [
    `${name} ${version} (${license})`,
    ...(texts.length > 0 ? texts.map(read) : [`By ${author}.`]),
  ].join('\n\n');
}
