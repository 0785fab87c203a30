// Apart from its user, which also runs in Node, where only a bundler could resolve this import.
// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './adaptive-script.ts?worker&url';

export const adaptiveScriptUrl = new URL(url, location.href).href;
