// Firefox and WebKitGTK, and the screen and sound card that they need.
import { join } from 'node:path';
import { onPath, type Program } from './programs.ts';

const CONDA_PREFIX = join(import.meta.dirname, '../.cache/geckodriver');

export const FIREFOX: Program = {
  name: 'Firefox',
  variable: 'FIREFOX',
  places: () => ['firefox-esr', 'firefox'].map(onPath),
  debianPackages: 'firefox-esr',
};

export const GECKODRIVER: Program = {
  name: 'geckodriver',
  variable: 'GECKODRIVER',
  places: () => [onPath('geckodriver'), join(CONDA_PREFIX, 'bin/geckodriver')],
  otherwise: {
    command: 'micromamba create -y -q -p "$PREFIX" -c conda-forge geckodriver',
    env: { PREFIX: CONDA_PREFIX },
  },
};

/** Its sound, and its WebCodecs, come from GStreamer. */
export const WEBKIT_DRIVER: Program = {
  name: 'WebKitGTK',
  variable: 'WEBKIT_DRIVER',
  places: () => [onPath('WebKitWebDriver')],
  debianPackages: 'webkit2gtk-driver gstreamer1.0-plugins-good gstreamer1.0-plugins-bad',
};

/** Neither browser has WebGL 2 without a screen. */
export const XVFB: Program = {
  name: 'Xvfb',
  variable: 'XVFB',
  places: () => [onPath('Xvfb')],
  debianPackages: 'xvfb libgl1-mesa-dri',
};

export const PULSEAUDIO: Program = {
  name: 'PulseAudio',
  variable: 'PULSEAUDIO',
  places: () => [onPath('pulseaudio')],
  debianPackages: 'pulseaudio pulseaudio-utils',
};
