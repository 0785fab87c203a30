// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './decoder-worker.ts?worker&url';

export const decoderUrl = new URL(url, location.href).href;
