// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './libopus-script.ts?worker&url';

export const libopusScriptUrl = new URL(url, location.href).href;
