/** Apart from the code that reads them, so that a page can tell its worker where a bundler has put the weights. */
export const weightsUrl = (): string => new URL('./body-prior.bin?no-inline', import.meta.url).href;
