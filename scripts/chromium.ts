import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

function onPath(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

function findChromium(): string | undefined {
  return [process.env.CHROMIUM, ...NAMES.map(onPath), chromium.executablePath()].find(
    (path) => path && existsSync(path),
  );
}

/** Installs Chromium where that needs no password: Debian's as root, otherwise Playwright's for this user. */
export function ensureChromium(): void {
  if (findChromium()) return;
  const useApt = process.getuid?.() === 0 && onPath('apt-get');
  const command = useApt
    ? 'apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium fonts-dejavu-core'
    : 'playwright-core install chromium';
  console.log(`The browser tests need Chromium. Running: ${command}`);
  spawnSync(command, { shell: true, stdio: ['ignore', 'ignore', 'inherit'] });
  if (!findChromium()) {
    console.error(
      'Chromium could not be installed. Run "sudo apt-get install chromium", or set CHROMIUM to the path of Chrome or Chromium.',
    );
    process.exit(1);
  }
}

/** Headless, with WebGL in software. */
export function launchChromium(...args: string[]): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic', ...args],
  });
}
