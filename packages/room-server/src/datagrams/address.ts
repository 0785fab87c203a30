/** Reads `host[:port]`. Throws at anything else. */
export function readDatagramAddress(text: string): { host: string; port: number | undefined } {
  const [, host, port] = /^(\[[\da-f:.]+\]|[^\s:/?#@\\[\]]+)(?::([1-9]\d*))?$/i.exec(text.trim()) ?? [];
  if (!host || !URL.canParse(`https://${text.trim()}`))
    throw new Error(`the address must look like example.com:2567, not ${JSON.stringify(text)}`);
  return { host, port: port ? Number(port) : undefined };
}
