/** For a file that comes with kinroom, which an app's bundler or host may have left out. */
export function ownFileError(url: string, cause: { message?: string }): Error {
  const advice = `If it is missing, run "npx kinroom copy-files" on your bundle's folder`;
  return new Error(`${url}: ${cause.message || 'it did not load'}. ${advice}`, { cause });
}

/** A failure names the URL and what to do, which a browser's own errors may not. */
export function loadOwnFile<T>(url: string, load: (url: string) => Promise<T>): Promise<T> {
  return load(url).catch((cause: Error) => Promise.reject(ownFileError(url, cause)));
}
