// What must hold wherever kinroom is installed.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ROOT, run, start } from './programs.ts';

export const MAIN_EXPORTS = {
  client: 'joinRoom',
  webcam: 'Webcam',
  react: 'RoomProvider',
  headless: 'joinHeadless',
  server: 'createServer',
  solver: 'solveTracking',
  core: 'readBvh',
  bot: 'Bot',
};

export const binOf = (app) => join(app, 'node_modules/.bin/kinroom');

export async function serve(app, node, ...args) {
  const server = start(binOf(app), ['serve', '--port', 0, ...args], { cwd: app, node });
  return { ...server, url: await server.prints(/http\S+(?=\n)/) };
}

export async function expectLobby(url) {
  const html = await (await fetch(url)).text();
  const script = await fetch(new URL(/<script type="module"[^>]* src="([^"]+)"/.exec(html)[1], url));
  expect([script.status, script.headers.get('content-type')]).toEqual([
    200,
    expect.stringContaining('javascript'),
  ]);
}

export async function expectExports(app, node, entries = Object.keys(MAIN_EXPORTS)) {
  const lines = entries.map(
    (entry) => `console.log(typeof (await import('kinroom/${entry}')).${MAIN_EXPORTS[entry]});`,
  );
  const script = [`console.log(parseInt(process.versions.node));`, ...lines].join('\n');
  const printed = await run('node', ['--input-type=module', '-e', script], { cwd: app, node });
  expect(printed.trim().split('\n')).toEqual([String(node), ...entries.map(() => 'function')]);
}

export const TYPED_APP = `
import { roomOf } from 'kinroom/aframe';
import { Bot } from 'kinroom/bot';
import { joinRoom, type JoinOptions } from 'kinroom/client';
import { readBvh } from 'kinroom/core';
import { AvatarRoom, createServer } from 'kinroom/server';
import { TrackingSolver } from 'kinroom/solver';

declare const options: JoinOptions;
const [room, bot] = [await joinRoom(options), await Bot.join(options)];
const motion = readBvh('');
await Promise.all([room.emote(motion), bot.play(motion), createServer({ room: AvatarRoom }).listen(0)]);
// Each of these is no error if a type has become \`any\`.
// @ts-expect-error
room.me.jointPosition('head').w;
// @ts-expect-error
room.update(0, 'an XRFrame');
// @ts-expect-error
bot.on('join', (member) => member.nickname);
// @ts-expect-error
new TrackingSolver().solve({ t: 0, head: null, leftWrist: null, rightWrist: null }).hip;
// @ts-expect-error
new AvatarRoom().broadcas;
// @ts-expect-error
roomOf(document.body)?.member;
`;

/** For an app that has React. */
export const TYPED_REACT = `
import { Avatars, useMember, useRoom } from 'kinroom/react';
// @ts-expect-error
useMember(useRoom()!.me, (member) => member.speaking).length;
// @ts-expect-error
Avatars({ playerRig: 'rig' });
`;

/** Declarations are checked too, but only kinroom's are held to it. */
export async function expectTypes(app, moduleResolution, code = TYPED_APP) {
  const module = moduleResolution === 'bundler' ? 'preserve' : moduleResolution;
  const compilerOptions = {
    module,
    moduleResolution,
    target: 'es2022',
    strict: true,
    noEmit: true,
    types: [],
  };
  const [source, config] = ['mts', 'json'].map((ending) => `typed-${moduleResolution}.${ending}`);
  writeFileSync(join(app, source), code);
  writeFileSync(join(app, config), JSON.stringify({ compilerOptions, files: [source] }));
  const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', config, '--listFiles'];
  const { stdout } = await start('node', tsc, { cwd: app }).done;
  expect(stdout).toContain('kinroom/dist/types/web-client/src/index.d.ts');
  const errors = stdout.split('\n').filter((line) => line.includes('error TS'));
  expect(errors.filter((line) => !/^\S*node_modules\/(?!kinroom\/dist)/.test(line))).toEqual([]);
}
