import { chromium, type Browser } from 'playwright-core';
import { findProgram, onPath, type Program } from './programs.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

export const CHROMIUM: Program = {
  name: 'Chromium',
  variable: 'CHROMIUM',
  places: () => [...NAMES.map(onPath), chromium.executablePath()],
  debianPackages: 'chromium fonts-dejavu-core',
  otherwise: { command: 'playwright-core install chromium' },
};

/** Headless, with WebGL in software. */
export function launchChromium(...args: string[]): Promise<Browser> {
  return chromium.launch({
    executablePath: findProgram(CHROMIUM),
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic', ...args],
  });
}
