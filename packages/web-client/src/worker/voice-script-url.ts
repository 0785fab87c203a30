// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './voice-script.ts?worker&url';

export const voiceScriptUrl = new URL(url, location.href).href;
