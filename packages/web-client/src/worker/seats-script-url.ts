// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import url from './seats-script.ts?worker&url';

/** A function, since `kinroom/headless` has this in its entry, which a server may import. */
export const seatsScriptUrl = (): string => new URL(url, location.href).href;
