// Pins the names that users rely on. `UPDATE_API=1` lists what is new since the release; nothing takes a line off the release's list.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { BONE_NAMES, Message, PROTOCOL_VERSION, REFUSAL_CODES } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { variableOf } from '../../packages/cli/src/command.ts';
import { ENTRIES } from '../../scripts/api/entries.ts';
import { kinroom } from '../support/cli.ts';
import { Declarations } from '../support/declarations.ts';
import { scratchFolder } from '../support/cli.ts';
import { JOIN_PATH } from '../support/host.ts';

const at = (...parts) => resolve(import.meta.dirname, '../..', ...parts);
const read = (path) => readFileSync(at(path), 'utf8');
const RELEASED = 'tests/fixtures/public-api.txt';
const UNRELEASED = 'tests/fixtures/public-api-unreleased.txt';
const PAGES = globSync(['README.md', 'docs/**/*.md'], { cwd: at() });
const ROUTES = [
  'GET /',
  'GET /studio',
  'GET /healthz',
  'GET /matchmake/access',
  'GET /metrics',
  'GET /wardrobe/wardrobe.json',
  'GET /avatars/limits',
  `POST ${JOIN_PATH}`,
];

let declarations;
beforeAll(() => void (declarations = new Declarations()));
afterAll(() => declarations?.dispose());

function exportLines(entry) {
  return [...declarations.exportsOf(entry)].flatMap(([name, { isValue, declarations: found }]) => [
    `kinroom/${entry} ${name} ${isValue ? 'value' : 'type'}`,
    ...found.flatMap((one) =>
      declarations.membersOf(one).map((member) => `kinroom/${entry} ${name}.${member.name}`),
    ),
    ...found.flatMap((one) =>
      declarations.choicesOf(one).map((choice) => `kinroom/${entry} ${name} = ${choice}`),
    ),
  ]);
}

async function commandLines() {
  const names = [...(await kinroom('--help')).stdout.matchAll(/^ +(\w+) /gm)].map(([, name]) => name);
  const lines = names.map(async (name) => {
    const { operands = [], flags } = (await import(at(`packages/cli/src/commands/${name}.ts`)))[name];
    return [
      ['command', name, ...operands].join(' '),
      ...Object.entries(flags).flatMap(([flag, { value, required, environment }]) => [
        `command ${name} --${flag}${value ? ' VALUE' : ''}${required ? ' required' : ''}`,
        ...(environment ? [`command ${name} $${variableOf(flag)}`] : []),
      ]),
    ];
  });
  return (await Promise.all(lines)).flat();
}

async function routeLines() {
  const wardrobeDir = at('packages/web-client/src/wardrobe/default');
  const server = createServer({ staticDir: at('packages/lobby'), wardrobeDir, dataDir: scratchFolder() });
  const url = await server.listen(0);
  try {
    const coded = read('packages/room-server/src/http/routes.ts').matchAll(/app\.(get|post)\('([^']+)'/g);
    const routes = [...ROUTES, ...[...coded].map(([, method, path]) => `${method.toUpperCase()} ${path}`)];
    const join = JSON.stringify({ protocol: PROTOCOL_VERSION, room: 'routes' });
    const served = routes.map(async (route) => {
      const [method, path] = route.split(' ');
      const response = await fetch(url + path, method === 'POST' ? { method, body: join } : {});
      return response.ok ? [`route ${route}`] : [];
    });
    const metrics = (await (await fetch(`${url}/metrics`)).text()).matchAll(/^# TYPE (kinroom_.*)$/gm);
    return [...(await Promise.all(served)).flat(), ...[...metrics].map(([, series]) => `metric ${series}`)];
  } finally {
    await server.close();
  }
}

const numbered = (kind, numbers) =>
  Object.entries(numbers).map(([name, number]) => `${kind} ${name} ${Number(number)}`);

test('nothing that users rely on is gone, and all that is new is listed', async () => {
  // Only a message's number is on the wire. The list knows these two by the names that they were released under.
  const { ack, bridgeFrame, ...messages } = Message;
  const { exports, bin } = JSON.parse(read('package.json'));
  const present = new Set([
    ...Object.keys(exports).map((entry) => `package export ${entry}`),
    ...Object.keys(bin).map((name) => `package bin ${name}`),
    ...Object.keys(ENTRIES).flatMap(exportLines),
    ...(await commandLines()),
    ...(await routeLines()),
    ...numbered('message', { ...messages, heard: ack, feed: bridgeFrame }),
    ...numbered('refusal', REFUSAL_CODES),
    ...BONE_NAMES.map((name, bone) => `bone ${name} ${bone}`),
  ]);
  const linesOf = (path) => new Set(read(path).split('\n').filter(Boolean));
  const released = linesOf(RELEASED);
  if (process.env.UPDATE_API)
    writeFileSync(
      at(UNRELEASED),
      [...present.difference(released)]
        .map((line) => `${line}\n`)
        .sort()
        .join(''),
    );

  const pinned = released.union(linesOf(UNRELEASED));
  expect.soft([...pinned.difference(present)], 'REMOVED, which breaks users: put it back').toEqual([]);
  expect
    .soft(
      [...present.difference(pinned)],
      'ADDED, and kept for good: mark it @internal, or list it with UPDATE_API=1',
    )
    .toEqual([]);
});

test.each(Object.keys(ENTRIES))(
  'kinroom/%s, or core, exports every type that its signatures name',
  (entry) => {
    const declaredIn = (name) =>
      [...declarations.exportsOf(name).values()].flatMap((one) => one.declarations);
    // These are additions to the client.
    const isAddition = ['webcam', 'aframe', 'react'].includes(entry);
    const exported = new Set([entry, 'core', ...(isAddition ? ['client'] : [])].flatMap(declaredIn));
    const unnamed = declaredIn(entry).flatMap((one) =>
      declarations
        .mentionsOf(one)
        .filter((mentioned) => !exported.has(mentioned))
        .map(({ name }) => `${one.name} names ${name}`),
    );
    expect([...new Set(unnamed)]).toEqual([]);
  },
);

test('the lobby, apart from the studio, uses nothing that is internal', () => {
  expect(declarations.errorsIn('packages/lobby/src', 'studio')).toBe('');
});

test('the adapters use nothing that is internal', () => {
  expect(declarations.errorsIn('packages/web-client/src/adapters')).toBe('');
});

test("the manual's code imports only what there is", () => {
  const unknown = PAGES.flatMap((page) =>
    [...read(page).matchAll(/import (?:type )?\{([^}]+)\} from 'kinroom\/?(\w*)'/g)].flatMap(
      ([, names, entry]) =>
        names
          .match(/\b(?!type\b)\w+/g)
          .filter((name) => !(entry in ENTRIES && declarations.exportsOf(entry).has(name)))
          .map((name) => `${page}: ${name} from kinroom/${entry}`),
    ),
  );
  expect(unknown).toEqual([]);
});
