import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command } from '../command.ts';

/** This runs from `dist/node`. */
const WEB = join(import.meta.dirname, '../web');
const NOTICES = 'kinroom-notices.txt';

/** The files that the client finds by URL. A bundler takes the others by their imports. */
async function filesFoundByUrl(): Promise<string[]> {
  if (!existsSync(join(WEB, 'client.js')))
    throw new Error('the built client is missing; run this in a project that has installed kinroom');
  const names = await readdir(WEB);
  const scripts = names.filter((name) => name.endsWith('.js'));
  const code = (await Promise.all(scripts.map((name) => readFile(join(WEB, name), 'utf8')))).join();
  // The form in which scripts/build-web.ts leaves every URL of a file.
  return names.filter((name) => code.includes(`"./${name}?no-inline"`));
}

/** An app may have a `worker.js` of its own. Once the notices are there, files of these names are an earlier copy. */
async function checkNothingIsLost(folder: string, names: string[]): Promise<void> {
  if (existsSync(join(folder, NOTICES))) return;
  for (const name of names) {
    const path = join(folder, name);
    if (existsSync(path) && !(await readFile(path)).equals(await readFile(join(WEB, name))))
      throw new Error(`${path} would be overwritten; rename it, or delete it if it is an older kinroom's`);
  }
}

export const copyFiles: Command = {
  summary: "Copies the client's workers, worklets and data into the folder of an app's bundled scripts.",
  operands: ['DIR'],
  flags: {},
  async run({ operands: [folder] }) {
    const names = await filesFoundByUrl();
    await checkNothingIsLost(folder, names);
    await mkdir(folder, { recursive: true });
    await copyFile(join(WEB, '../THIRD-PARTY-NOTICES.txt'), join(folder, NOTICES));
    for (const name of names) await copyFile(join(WEB, name), join(folder, name));
    console.log(`Copied ${names.length} files and their licences to ${folder}`);
  },
};
