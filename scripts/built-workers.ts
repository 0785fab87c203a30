// For a build that follows the client's into the same folder: it names the workers that are there, and builds none again.
import { basename } from 'node:path';
import type { Plugin } from 'vite';

const PREFIX = '\0built-worker:';
const QUERY = '.ts?worker&url';

const urlOf = (name: string): string => `new URL(/* @vite-ignore */ './${name}.js', import.meta.url).href`;

export const builtWorkers: Plugin = {
  name: 'kinroom:built-workers',
  enforce: 'pre',
  resolveId: (id) => (id.endsWith(QUERY) ? PREFIX + basename(id, QUERY) : undefined),
  load(id) {
    if (id.startsWith(PREFIX)) return `export default ${urlOf(id.slice(PREFIX.length))};`;
    return id.endsWith('/worker/worker-url.ts')
      ? `export const workerUrl = () => ${urlOf('worker')};`
      : undefined;
  },
};
