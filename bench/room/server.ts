// One of the benchmark's servers, in a process of its own. It sends its URL, then answers each message with its usage.
import { createServer } from '@kinroom/room-server';
import { serveBaseline } from './baselines.ts';
import type { Usage } from './server-process.ts';

const [kind, stolenShare] = process.argv.slice(2);
const STEAL_INTERVAL_MS = 10;

const url =
  kind === 'floor' || kind === 'schema' ? await serveBaseline(kind) : await createServer().listen(0);
if (Number(stolenShare) > 0) {
  setInterval(() => {
    const until = performance.now() + Number(stolenShare) * STEAL_INTERVAL_MS;
    while (performance.now() < until);
  }, STEAL_INTERVAL_MS);
}
process.on('message', () => {
  const { user, system } = process.cpuUsage();
  const peakMB = process.resourceUsage().maxRSS / 1024;
  process.send!({ at: performance.now(), cpuMs: (user + system) / 1000, peakMB } satisfies Usage);
});
process.on('disconnect', () => process.exit());
process.send!(url);
