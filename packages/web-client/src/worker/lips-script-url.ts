// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './lips-script.ts?worker&url';

export const lipsScriptUrl = new URL(url, location.href).href;
