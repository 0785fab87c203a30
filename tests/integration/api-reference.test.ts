// The tiers of the API, the generated reference, its examples, and the pinned signatures.
import { spawnSync } from 'node:child_process';
import { cpSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ENTRIES } from '../../scripts/api/entries.ts';
import { readExports } from '../../scripts/api/model.ts';
import { examplesOf, uncommented, writeReference } from '../../scripts/api/reference.ts';
import { signaturesIn } from '../../scripts/api/signatures.ts';
import { TIERS } from '../../scripts/api/tiers.ts';
import { buildTypes } from '../../scripts/build-types.ts';

const ROOT = resolve(import.meta.dirname, '../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const PINNED = 'tests/fixtures/public-signatures.txt';
// Inside the checkout, where three's types are found.
const FOLDER = join(ROOT, `.cache/api-${process.pid}`);
const TYPES = join(FOLDER, 'types');

/** What an example may use without making it. */
const GIVEN = `
declare const url: string, secret: string, text: string, bytes: Uint8Array, weights: number[];
declare const button: HTMLButtonElement, banner: HTMLElement;
declare const renderer: import('three').WebGLRenderer, scene: import('three').Scene;
declare const camera: import('three').PerspectiveCamera, model: import('three').Object3D;
declare const room: import('kinroom/client').Room, member: import('kinroom/client').Member;
declare const bot: import('kinroom/bot').Bot;`;

let exported;
let signatures;
beforeAll(async () => {
  [, exported] = await Promise.all([buildTypes(TYPES), readExports()]);
  signatures = signaturesIn(TYPES);
});
afterAll(() => rmSync(FOLDER, { recursive: true, force: true }));

test('the signatures are the pinned ones', () => {
  if (process.env.UPDATE_API) writeFileSync(join(ROOT, PINNED), signatures);
  expect(signatures, 'if every call that compiled before still does, pin it with UPDATE_API=1').toBe(
    read(PINNED),
  );
});

test('the pin sees a changed parameter, result or option, and not a private member', () => {
  const changed = join(FOLDER, 'changed');
  cpSync(TYPES, changed, { recursive: true });
  for (const file of globSync(join(changed, '**/*.d.ts'))) {
    const text = readFileSync(file, 'utf8')
      .replace('drain(seconds: number)', 'drain(seconds: string)')
      .replace('TokenOptions): Promise<string>', 'TokenOptions): string')
      .replace('wholeAvatars?: number', 'wholeAvatars: number')
      .replaceAll(/^( +private (?:readonly )?)(\w+);/gm, '$1$2Renamed;');
    writeFileSync(file, text);
  }
  const lines = (text) => new Set(text.split('\n'));
  expect([...lines(signaturesIn(changed)).difference(lines(signatures))]).toEqual([
    'JoinOptions.wholeAvatars: number',
    'RoomProviderProps.wholeAvatars: number',
    'RoomServer.drain(seconds: string): Promise<void>',
    'createToken(options: TokenOptions): string',
  ]);
});

test('every export has one tier in scripts/api/tiers.ts, and all that is there exists', () => {
  const tiered = Object.values(TIERS).flat();
  const byName = (a, b) => a.localeCompare(b);
  expect(tiered.filter((name) => !name.includes('.')).sort(byName)).toEqual(
    [...exported.keys()].sort(byName),
  );
  const members = new Set(signatures.match(/^\w+\.\w+/gm));
  expect(tiered.filter((name) => name.includes('.') && !members.has(name))).toEqual([]);
});

test('docs/api.md shows the core, and no other export', () => {
  const linked = [...read('docs/api.md').matchAll(/\[`(\w+)`\]\(reference\.md#/g)].map(([, name]) => name);
  expect(new Set(linked)).toEqual(new Set(TIERS.core));
});

test('each documented export has a comment, and so has each member of a core one', () => {
  const missing = (name) => uncommented(name, exported.get(name));
  expect([
    ...TIERS.core.flatMap(missing),
    ...TIERS.toolkit.filter((name) => missing(name).includes(name)),
  ]).toEqual([]);
});

test('docs/reference.md is current', () => {
  expect(read('docs/reference.md'), 'run `npm run api`').toBe(writeReference(exported));
});

test("the examples compile against the package's declarations", () => {
  const examples = [...exported].flatMap(([name, found]) =>
    examplesOf(found).map((example, i) => [`${name}-${i}.ts`, example]),
  );
  expect(examples.length).toBeGreaterThan(30);
  for (const [file, example] of examples)
    writeFileSync(join(FOLDER, file), `${example.replace(/^```.*$/gm, '')}\nexport {};\n`);
  writeFileSync(join(FOLDER, 'given.d.ts'), GIVEN);
  const paths = Object.entries(ENTRIES).map(([entry, path]) => [
    `kinroom/${entry}`,
    [`./types/${path}.d.ts`],
  ]);
  const config = {
    extends: join(ROOT, 'tsconfig.json'),
    compilerOptions: { paths: Object.fromEntries(paths), noUnusedLocals: false },
    include: ['*.ts'],
  };
  writeFileSync(join(FOLDER, 'tsconfig.json'), JSON.stringify(config));
  const { stdout, status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', FOLDER], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  expect(stdout).toBe('');
  expect(status).toBe(0);
});
