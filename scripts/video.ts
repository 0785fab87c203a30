import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { ensurePrograms, onPath, type Program } from './programs.ts';

export const FFMPEG: Program = {
  name: 'FFmpeg',
  variable: 'FFMPEG',
  places: () => [onPath('ffmpeg')],
  debianPackages: 'ffmpeg',
};

/** Only the tests on third-party video need it, and they are skipped without that. */
export const USES_FFMPEG = existsSync(resolve(import.meta.dirname, '../../shared/data/webcam'));

/** Writes a video as Chromium's fake camera plays it, through one of FFmpeg's filter graphs. */
export function toY4m(from: string, to: string, filter: string): void {
  execFileSync(ensurePrograms(FFMPEG)[0], [
    '-v',
    'error',
    '-y',
    '-i',
    from,
    '-filter_complex',
    filter,
    '-an',
    '-pix_fmt',
    'yuv420p',
    to,
  ]);
}
