export function isForeign(url: string | URL): boolean {
  const { protocol, origin } = new URL(url, location.href);
  return protocol.startsWith('http') && origin !== location.origin;
}

/** A worker's own script must be of the page's origin, but what that imports need not be. */
export function workerAt(url: string | URL): Worker {
  if (!isForeign(url)) return new Worker(url, { type: 'module' });
  const script = `import ${JSON.stringify(new URL(url, location.href))};`;
  const own = URL.createObjectURL(new Blob([script], { type: 'text/javascript' }));
  const worker = new Worker(own, { type: 'module' });
  for (const type of ['message', 'error'])
    worker.addEventListener(type, () => URL.revokeObjectURL(own), { once: true });
  return worker;
}
