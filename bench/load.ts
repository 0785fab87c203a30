// What a page downloads, and how long it takes, until someone else's avatar moves. Baseline: three.js alone.
import { copyFileSync, globSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { Bot } from '@kinroom/cli';
import { createServer } from '@kinroom/room-server';
import type { Browser } from 'playwright-core';
import { ROOT } from '../scripts/build-lobby.ts';
import { buildClient } from '../scripts/build-web.ts';
import { launchChromium } from '../scripts/chromium.ts';
import {
  SMALLEST_APP,
  THREE_ALONE,
  clientScripts,
  importMapPage,
  sumOf,
  vitePage,
  type Page,
} from './load/pages.ts';
import { installProbe } from './load/probe.ts';
import { gzipped, serveFolder, type Link, type Site } from './load/site.ts';
import { startProxy } from '../tools/network/proxy.ts';

const FULL = { visits: 3, slowLink: { megabits: 10, roundTripMs: 60 } satisfies Link };
const QUICK = { visits: 1, slowLink: { megabits: 200, roundTripMs: 4 } satisfies Link };
const WEB = 'node_modules/kinroom/dist/web';

const kB = (bytes: number): number => Math.round(bytes / 100) / 10;
const byName = (files: [string, number][]): object =>
  Object.fromEntries(
    files.toSorted((a, b) => b[1] - a[1]).map(([path, bytes]) => [basename(path), kB(bytes)]),
  );

async function install(project: string): Promise<void> {
  mkdirSync(join(project, WEB), { recursive: true });
  writeFileSync(join(project, 'package.json'), '{}');
  copyFileSync(join(ROOT, 'package.json'), join(project, 'node_modules/kinroom/package.json'));
  symlinkSync(join(ROOT, 'node_modules/three'), join(project, 'node_modules/three'), 'junction');
  await buildClient(join(project, WEB));
}

/** The median of some visits, each with an empty cache. */
async function msToMove(browser: Browser, address: string, visits: number): Promise<number> {
  const times: number[] = [];
  while (times.length < visits) {
    const page = await browser.newPage({ viewport: { width: 320, height: 180 } });
    await page.addInitScript(installProbe);
    await page.goto(address, { waitUntil: 'commit' });
    const moved = await page.waitForFunction('window.probe?.movedAt', undefined, {
      polling: 50,
      timeout: 60_000,
    });
    times.push((await moved.jsonValue()) as number);
    await page.close();
  }
  return Math.round(times.sort((a, b) => a - b)[visits >> 1]);
}

async function measure(
  browser: Browser,
  site: Site,
  page: Page,
  urls: [near: string, far: string],
  size: typeof FULL,
): Promise<object> {
  site.served.clear();
  site.link = undefined;
  const loopback = await msToMove(browser, `${site.url}${page.path}?url=${urls[0]}`, size.visits);
  site.link = size.slowLink;
  const slowLink = await msToMove(browser, `${site.url}${page.path}?url=${urls[1]}`, size.visits);
  const client = clientScripts(site.served, page);
  const served = [...site.served];
  return {
    ms: { loopback, slowLink },
    gzippedKB: {
      client: kB(sumOf(client)),
      three: kB(sumOf(served.filter(([path]) => page.isThree(path)))),
      weights: kB(sumOf(served.filter(([path]) => path.endsWith('.bin')))),
      wardrobe: kB(sumOf(served.filter(([path]) => path.endsWith('.glb')))),
    },
    clientFilesKB: byName(client),
  };
}

export default async function load(args: string[], isQuick: boolean): Promise<object> {
  parseArgs({ args });
  const size = isQuick ? QUICK : FULL;
  const project = mkdtempSync(join(tmpdir(), 'kinroom-load-'));
  const server = createServer();
  const url = await server.listen(0);
  const proxy = await startProxy(url, { delay: size.slowLink.roundTripMs / 2 });
  const [site, browser] = await Promise.all([serveFolder(project), launchChromium()]);
  const bot = await Bot.join({ url, room: 'lobby' });
  try {
    await install(project);
    void bot.wander();
    const pages = {
      threeAlone: await vitePage(project, 'three', THREE_ALONE),
      viteBuild: await vitePage(project, 'vite', SMALLEST_APP),
      importMapJoin: importMapPage(project, 'join', { entry: 'join.js' }),
      importMapClient: importMapPage(project, 'client'),
    };
    const report: Record<string, object> = { slowLink: size.slowLink };
    for (const [name, page] of Object.entries(pages))
      report[name] = await measure(browser, site, page, [url, proxy.url], size);
    const notFetched = globSync('*', { cwd: join(project, WEB) }).filter(
      (file) => !site.served.has(`/${WEB}/${file}`),
    );
    report.loadedOnUseKB = byName(notFetched.map((file) => [file, gzipped(join(project, WEB, file)).length]));
    return report;
  } finally {
    await Promise.all([browser.close(), bot.leave()]);
    for (const part of [site, proxy, server]) await part.close();
    rmSync(project, { recursive: true, force: true });
  }
}
