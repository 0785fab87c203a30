// Builds the published package into dist/, or the folder given: the lobby, the browser and Node bundles, their types.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT, bundleLobby } from './build-lobby.ts';
import { buildNode } from './build-node.ts';
import { buildTypes } from './build-types.ts';
import { buildWeb } from './build-web.ts';
import { Notices } from './notices.ts';
import { rebuild } from './shared-folder.ts';

const dist = resolve(process.argv[2] ?? join(ROOT, 'dist'));
const notices = new Notices();

await Promise.all([
  buildTypes(join(dist, 'types')),
  buildWeb(join(dist, 'web'), notices.watcher),
  buildNode(join(dist, 'node'), notices.watcher),
  rebuild(join(dist, 'lobby'), (into) => bundleLobby(into, notices.watcher), { isFinal: true }),
]);
writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), notices.text());
