import { readdir, stat } from 'node:fs/promises';
import { basename, extname, join, resolve, sep } from 'node:path';
import { MANIFEST_FILE, readDescription, type Description } from '@kinroom/core';
import { about, decodeText, readBytes } from '../files.ts';

export const DESCRIPTION_FILE = 'pack.json';
const MAX_DESCRIPTION_BYTES = 4e6;
/** FBX is listed so that the report says why it is left out. */
const MODEL_FILE = /\.(glb|gltf|vrm|fbx)$/i;

/** The files named, and the models in the folders named and below them, each once and in a fixed order. */
export async function listModels(inputs: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const input of inputs) {
    await about(input, async () => {
      const paths = (await stat(input)).isDirectory() ? await modelsIn(input) : [input];
      if (paths.length === 0) throw new Error('there is no .glb, .gltf or .vrm file in it');
      found.push(...paths);
    });
  }
  return [...new Map(found.map((path) => [resolve(path), path])).values()];
}

async function modelsIn(folder: string, isBelow = false): Promise<string[]> {
  const entries = (await readdir(folder, { withFileTypes: true })).filter(
    ({ name }) => !name.startsWith('.'),
  );
  // A wardrobe that was packed into the folder of its own sources is not one of them.
  if (isBelow && entries.some(({ name }) => name === MANIFEST_FILE)) return [];
  const paths: string[] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) paths.push(...(await modelsIn(path, true)));
    else if (MODEL_FILE.test(entry.name)) paths.push(path);
  }
  return paths;
}

/** The one given, or else the first that lies in an input folder. */
export async function findDescription(inputs: readonly string[], given?: string): Promise<Description> {
  let path = given;
  for (const input of inputs) {
    const beside = join(input, DESCRIPTION_FILE);
    path ??= await stat(beside).then(
      () => beside,
      () => undefined,
    );
  }
  const file = path;
  return file === undefined
    ? {}
    : about(file, async () => {
        const bytes = await readBytes(file);
        if (bytes.length > MAX_DESCRIPTION_BYTES)
          throw new Error('the description is too large: it is over 4 MB');
        return readDescription(decodeText(bytes));
      });
}

export const stemOf = (path: string): string => basename(path, extname(path));

/** Whatever the case; `*` stands for any text. */
export function matchesName(pattern: string, name: string): boolean {
  const literals = pattern
    .normalize()
    .split('*')
    .map((piece) => piece.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${literals.join('[^/]*')}$`, 'i').test(name.normalize());
}

/** A pattern names the end of a path, with or without its extension. */
export function matchesFile(pattern: string, path: string): boolean {
  const wanted = pattern.replaceAll('\\', '/').replace(/^\.\//, '');
  const tail = resolve(path).split(sep).slice(-wanted.split('/').length).join('/');
  return matchesName(wanted, tail) || matchesName(wanted, tail.slice(0, tail.length - extname(path).length));
}
