/** What the server says of itself at `/metrics`. */
export async function readMetrics(url: string) {
  const response = await fetch(`${url}/metrics`);
  if (!response.ok) throw new Error(`/metrics answered HTTP ${response.status}`);
  const text = await response.text();
  const value = (name: string): number => Number(new RegExp(`^kinroom_${name} (.+)$`, 'm').exec(text)?.[1]);
  const refusals = text.matchAll(/^kinroom_refusals_total\{reason="(\w+)"\} ([1-9].*)$/gm);
  return {
    rooms: value('rooms'),
    members: value('members'),
    connections: value('connections'),
    datagramClients: value('datagram_clients'),
    datagramsWaiting: value('datagram_waiting_clients'),
    uploadQueue: value('upload_queue'),
    skippedListeners: value('skipped_listeners_total'),
    refusals: Object.fromEntries(Array.from(refusals, ([, reason, count]) => [reason, Number(count)])),
  };
}
