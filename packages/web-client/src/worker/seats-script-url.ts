// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './seats-script.ts?worker&url';

export const seatsScriptUrl = new URL(url, location.href).href;
