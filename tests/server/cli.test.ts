import { execFile } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KinWriter, NEAR, Pose, readKin, writeKin } from '@kinroom/core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { kinroom, scratchFolder, startRecording, startServer } from '../support/cli.ts';
import { joinAs } from '../support/clients.ts';
import { standingAt, wavingMotion } from '../support/poses.ts';

let server;
beforeAll(async () => (server = await startServer()));
afterAll(async () => server.stop());

function expectFailure({ code, stdout, stderr }, cause) {
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch(/^kinroom: .*\n$/);
  expect(stderr).toMatch(cause);
}

test('record keeps every name inside its folder and apart from the others', async () => {
  const folder = join(scratchFolder(), 'takes');
  const recording = await startRecording(folder, 'names', server.url);
  const witness = await joinAs(server.url, 'names', 'witness', { observer: true });
  const names = ['../../up', 'Ann', 'ann', '', 'CON', '山田\n'];
  for (const name of names) (await joinAs(server.url, 'names', name)).send(standingAt(1));
  await expect.poll(() => Object.keys(witness.poses).length).toBe(names.length);
  await new Promise((resolve) => setTimeout(resolve, 300));
  recording.child.kill('SIGINT');
  await recording.done;
  const files = readdirSync(folder);
  expect(files.toSorted()).toEqual([
    'Ann.kin',
    'CON_.kin',
    '___.._up.kin',
    'ann-2.kin',
    'unnamed.kin',
    '山田_.kin',
  ]);
  expect(new Set(files.map((file) => readKin(readFileSync(join(folder, file))).motion.name))).toEqual(
    new Set(names),
  );
});

test('record loses nothing that it has written to a closed terminal, a kill or a full disk', async () => {
  const [closed, killed, full] = ['closed', 'killed', 'full'].map((name) => join(scratchFolder(), name));
  const [ann, motion] = [await joinAs(server.url, 'lasting', 'ann'), wavingMotion()];
  let tick = 0;
  const moving = setInterval(() => ann.send(motion.frame(tick++ % motion.length, new Pose())), NEAR.frameMs);
  onTestFinished(() => clearInterval(moving));
  const read = (folder) => readKin(readFileSync(join(folder, 'ann.kin')));

  // A limit on the size of files, in blocks of 512 bytes, fails a write part of the way as a full disk does.
  const blocks = Math.ceil((new KinWriter('ann', NEAR).bytes().length + 2500) / 512);
  const command = [
    process.execPath,
    'scripts/kinroom.ts',
    'record',
    full,
    '--url',
    server.url,
    '--room',
    'lasting',
    '--seconds',
    '50',
  ];
  const filling = new Promise((resolve) =>
    execFile('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', ...command], (error, stdout, stderr) =>
      resolve({ code: error?.code, stdout, stderr }),
    ),
  );
  const stopWith = async (folder, signal) => {
    const { child, done } = await startRecording(folder, 'lasting', server.url);
    await expect.poll(() => read(folder).motion.length, { timeout: 20_000 }).toBeGreaterThan(10);
    const { length } = read(folder).motion;
    child.kill(signal);
    const { code } = await done;
    expect(read(folder).motion.length).toBeGreaterThanOrEqual(length);
    return code;
  };
  expect(await Promise.all([stopWith(closed, 'SIGHUP'), stopWith(killed, 'SIGKILL')])).toEqual([0, null]);
  expectFailure(await filling, 'ann.kin: the system allows no larger file; the files hold what came before');
  expect([read(closed).warning, read(full).warning]).toEqual([undefined, undefined]);
});

test('loadtest reports moving bots as one JSON object', async () => {
  const { code, stdout } = await kinroom(
    'loadtest',
    '--url',
    server.url,
    '--clients',
    6,
    '--seconds',
    1.5,
    '--json',
  );
  const report = JSON.parse(stdout);
  expect({ code, ...report }).toMatchObject({ code: 0, joins: 6, drops: 0 });
  expect(report.bytesDownPerClientSecond).toBeGreaterThan(report.bytesUpPerClientSecond);
});

test('play says so when the server goes away', async () => {
  const doomed = await startServer();
  const file = join(scratchFolder(), 'long.kin');
  writeFileSync(file, writeKin(wavingMotion({ seconds: 40 })));
  const witness = await joinAs(doomed.url, 'a', 'witness');
  const playing = kinroom('play', file, '--url', doomed.url, '--room', 'a', '--reconnect', 1);
  await expect.poll(() => witness.poses.long, { timeout: 20_000 }).toBeDefined();
  await doomed.stop('SIGKILL');
  expectFailure(await playing, 'connection to the room was lost');
  const folder = join(scratchFolder(), 'none');
  expectFailure(
    await kinroom('record', folder, '--url', doomed.url, '--room', 'a', '--seconds', 1),
    'cannot be reached',
  );
  expect(existsSync(folder)).toBe(false);
});

test('play notices a server that has stopped answering', async () => {
  const frozen = await startServer();
  const file = join(scratchFolder(), 'short.kin');
  writeFileSync(file, writeKin(wavingMotion({ seconds: 3 })));
  const witness = await joinAs(frozen.url, 'a', 'witness');
  const playing = kinroom('play', file, '--url', frozen.url, '--room', 'a');
  await expect.poll(() => witness.poses.short, { timeout: 20_000 }).toBeDefined();
  void frozen.stop('SIGSTOP');
  const result = await playing;
  await frozen.stop('SIGKILL');
  expectFailure(result, 'stopped answering');
});

test('serve says so when its port is taken', async () => {
  expectFailure(await kinroom('serve', '--port', new URL(server.url).port), 'the port is in use');
});

test('a broken motion file gets its line and the cause, and leaves no output', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'a.bvh'), 'HIERARCHY\nROOT Hips\n{\nOFFSET 0 zero 0\n');
  expectFailure(
    await kinroom('convert', join(folder, 'a.bvh'), join(folder, 'a.kin')),
    'a.bvh: line 4: "zero" is not a number',
  );
  expect(readdirSync(folder)).toEqual(['a.bvh']);
});

test.each([
  [['dance'], 'no command "dance"'],
  [['convert', 'a.bvh'], 'OUT is missing'],
  [['convert', 'absent.bvh', 'b.kin'], 'absent.bvh: no such file'],
  [['convert', 'a.bvh', 'b.txt'], 'must end in .kin'],
  [['serve', '--prot', '1'], 'no option --prot'],
  [['record', 'dir', '--url', 'x', '--room', 'r', '--seconds', 'soon'], '--seconds must be a number'],
  [['record', 'package.json/takes', '--url', 'x', '--room', 'r', '--seconds', '1'], 'not a folder'],
  [['record', 'dir', '--url', 'x', '--room', 'r', '--seconds', '1'], 'URL must look like'],
])('%j fails with one line', async (args, cause) => {
  expectFailure(await kinroom(...args), cause);
});

test.each(['serve', 'play', 'record', 'convert', 'inspect', 'loadtest'])('%s has --help', async (command) => {
  expect(await kinroom(command, '--help')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`kinroom ${command}`),
  });
});
