// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './upload-script.ts?worker&url';

export const uploadScriptUrl = new URL(url, location.href).href;
