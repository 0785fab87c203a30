// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './datagrams-script.ts?worker&url';

export const datagramsScriptUrl = new URL(url, import.meta.url).href;
