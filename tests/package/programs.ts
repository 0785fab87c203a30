// Running npm and Node as someone outside the checkout would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

export const ROOT = resolve(import.meta.dirname, '../..');

/** The oldest that package.json allows. */
const OLDEST = '20.19.0';
const OLDEST_HOME = join(ROOT, `.cache/node-${OLDEST}`);
const SYSTEM = { darwin: process.arch === 'arm64' ? 'bin-darwin' : 'darwin', win32: 'win' }[process.platform];
const BINARY_PACKAGE = `node-${SYSTEM ?? process.platform}-${process.arch}`;
const BINARY = process.platform === 'win32' ? 'node.exe' : 'node';

export const NODES = {
  20: join(OLDEST_HOME, 'node_modules', BINARY_PACKAGE, 'bin', BINARY),
  24: process.execPath,
};

/** `node` is the Node on the PATH. Nothing of the checkout is, and nothing of the npm script that runs the tests. */
export function start(command, args, { cwd, node = 24, env = {} }) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_local_prefix$|INIT_CWD$|NODE_(ENV|PATH)$|VITEST)/.test(name),
  );
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const PATH = [dirname(NODES[node]), ...folders].join(delimiter);
  const child = spawn(command, args.map(String), {
    cwd,
    env: { ...Object.fromEntries(inherited), PATH, ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (data) => (output.stdout += data));
  child.stderr.on('data', (data) => (output.stderr += data));
  const done = once(child, 'close').then(([code]) => ({ code, ...output }));
  return {
    output,
    done,
    stop: () => (child.kill(), done),
    /** Waits for its stdout to match. */
    async prints(pattern) {
      for (let hasEnded = false; ;) {
        const match = pattern.exec(stripVTControlCharacters(output.stdout));
        if (match) return match[0];
        if (hasEnded) throw new Error(`${command} ended without ${pattern}: ${output.stderr}`);
        hasEnded = await Promise.race([once(child.stdout, 'data').then(() => false), done.then(() => true)]);
      }
    },
  };
}

/** Resolves to stdout, and rejects unless it succeeds. */
export async function run(command, args, options) {
  const { code, stdout, stderr } = await start(command, args, options).done;
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

export const npmInstall = (args, options) =>
  run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...args], options);

export async function installOldestNode() {
  if (existsSync(NODES[20])) return;
  mkdirSync(OLDEST_HOME, { recursive: true });
  writeFileSync(join(OLDEST_HOME, 'package.json'), '{}');
  await npmInstall([`${BINARY_PACKAGE}@${OLDEST}`], { cwd: OLDEST_HOME });
}
