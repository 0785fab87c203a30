import { chromium, type Browser } from 'playwright-core';
import { findProgram, onPath, type Program } from './programs.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

export const CHROMIUM: Program = {
  name: 'Chromium',
  variable: 'CHROMIUM',
  places: () => [...NAMES.map(onPath), chromium.executablePath()],
  debianPackages: 'chromium chromium-headless-shell fonts-dejavu-core',
  otherwise: { command: 'playwright-core install chromium' },
};

/** WebGPU in software. With fewer of these there is no adapter, or the canvas reads back blank. */
export const WEBGPU_FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];

/** Headless, with WebGL in software. */
export function launchChromium(...args: string[]): Promise<Browser> {
  // The shell takes half the time of the whole browser, but cannot ask for a microphone.
  const asks =
    args.includes('--use-fake-device-for-media-stream') && !args.includes('--use-fake-ui-for-media-stream');
  const shell = asks || process.env.CHROMIUM ? undefined : onPath('chromium-headless-shell');
  return chromium.launch({
    executablePath: shell ?? findProgram(CHROMIUM),
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic', ...args],
  });
}
