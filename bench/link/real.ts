// The real server and clients, with real TCP and UDP between two network namespaces.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openLink, type LinkCounts, type NetworkLink } from '../../tools/network/link.ts';
import { startChild, type Child } from '../support/child.ts';
import type { HostApi } from './host.ts';
import type { Figures } from './pair.ts';
import { LINKS, ONE_WAY_MS, type Plan } from './plan.ts';

/** A server, its crowd, and the pair behind a link of their own. */
interface Site {
  link: NetworkLink;
  pair: Child<HostApi>;
}

/** Whatever it opens is added to `closers`. */
async function openSite(plan: Plan, usesDatagrams: boolean, closers: (() => Promise<void>)[]): Promise<Site> {
  const link = await openLink({ delay: ONE_WAY_MS, jitter: plan.jitterMs });
  closers.push(() => link.close());
  const start = async (title: string, side: 'server' | 'client'): Promise<Child<HostApi>> => {
    const [execPath, execArgv] = link.command(side, process.execPath, []);
    const child = await startChild<HostApi>(title, join(import.meta.dirname, 'host.ts'), execArgv, execPath);
    closers.push(() => child.end());
    return child;
  };
  const url = await (await start('the server', 'server')).call('listen', link.serverAddress);
  if (plan.people > 2) await (await start('the crowd', 'server')).call('fill', url, plan.people);
  const pair = await start('the measured clients', 'client');
  await pair.call('join', url, plan, usesDatagrams);
  return { link, pair };
}

async function measure({ link, pair }: Site, plan: Plan, loss: number, outageMs: number): Promise<Figures> {
  await link.set({ loss });
  await sleep(plan.settlingMs);
  const before = await link.counts();
  await pair.call('start');
  for (let at = 0; at < plan.measuredMs; at += plan.outageEveryMs) {
    await sleep(plan.outageEveryMs / 4);
    await link.outage(outageMs);
    await sleep((3 * plan.outageEveryMs) / 4);
  }
  const after = await link.counts();
  const sent = ({ tcp, udp }: LinkCounts['up']): number => tcp.bytes + udp.bytes;
  const rate = (way: 'up' | 'down'): number =>
    Math.round((1000 * (sent(after[way]) - sent(before[way]))) / plan.takes.length / plan.measuredMs);
  return { ...(await pair.call('finish')), bytesUp: rate('up'), bytesDown: rate('down') };
}

async function measureSite(plan: Plan, usesDatagrams: boolean): Promise<Figures[]> {
  const closers: (() => Promise<void>)[] = [];
  try {
    const site = await openSite(plan, usesDatagrams, closers);
    await sleep(plan.warmingMs);
    const figures: Figures[] = [];
    for (const { loss, outageMs } of Object.values(LINKS))
      figures.push(await measure(site, plan, loss, outageMs));
    return figures;
  } finally {
    for (const close of closers.toReversed()) await close();
  }
}

/** The figures for each of `LINKS`, by WebSocket and by datagram. With a crowd they take turns, so that neither waits for a core. */
export async function measureReal(plan: Plan): Promise<Figures[][]> {
  if (plan.people > 2) return [await measureSite(plan, false), await measureSite(plan, true)];
  return Promise.all([measureSite(plan, false), measureSite(plan, true)]);
}
