// Installs the dependencies unless they are current. Plain JavaScript: it runs before the project's own Node is there.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';

const STAMP = 'node_modules/.kinroom-lock';
const NPM_RECORD = 'node_modules/.package-lock.json';
const lock = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

const installedSinceChange =
  existsSync(NPM_RECORD) && statSync(NPM_RECORD).mtimeMs >= statSync('package-lock.json').mtimeMs;
if (!installedSinceChange && !(existsSync(STAMP) && readFileSync(STAMP, 'utf8') === lock)) {
  // npm's output goes to stderr, since stdout may be a command's JSON.
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund --loglevel=error', {
    shell: true,
    stdio: [0, 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(STAMP, lock);
}
