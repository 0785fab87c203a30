// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './springs-script.ts?worker&url';

export const springsScriptUrl = new URL(url, location.href).href;
