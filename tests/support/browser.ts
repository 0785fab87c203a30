import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createServer } from '@kinroom/room-server';
import { ROOT, buildIfStale } from '../../scripts/build-lobby.ts';
import { launchChromium } from '../../scripts/chromium.ts';
import { dataPath } from './data.ts';

/** Where tests leave pictures to look at. */
export function artifactPath(name) {
  const path = resolve(ROOT, 'artifacts', name);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

export function savePhoto(name, dataUrl) {
  writeFileSync(artifactPath(name), Buffer.from(dataUrl.split(',')[1], 'base64'));
}

async function buildPage(folder, outDir, alias) {
  const { build } = await import('vite');
  await build({
    configFile: false,
    root: resolve(ROOT, 'tests/pages', folder),
    logLevel: 'error',
    resolve: { alias },
    worker: { format: 'es' },
    build: { outDir, emptyOutDir: true, minify: false },
  });
}

/** Resolves to the folder that it is built in. `alias` is Vite's. */
export async function builtPage(folder, alias = {}) {
  const outDir = resolve(ROOT, '.cache/test-pages', folder);
  await buildIfStale(outDir, (into) => buildPage(folder, into, alias), [
    'tests/pages',
    'tests/support',
    'tools',
  ]);
  return outDir;
}

/** A real server that also serves a folder's page, and a Chromium to open it in. */
export async function servePage(folder, serverOptions = {}, chromiumArgs = []) {
  const outDir = await builtPage(folder);
  const server = createServer({ ...serverOptions, staticDir: outDir });
  const url = await server.listen(0);
  const browser = await launchChromium(...chromiumArgs);
  const stop = async () => {
    await browser.close();
    await server.close();
  };
  return { url, server, browser, stop };
}

/** A folder's page, which finds the shared data's `dataFolder` at `/data`. Its errors collect in `problems`. */
export async function openDataPage(folder, problems, dataFolder = '') {
  const { url, browser, stop } = await servePage(folder);
  const page = await browser.newPage();
  page.on('pageerror', ({ message }) => problems.push(message));
  page.on('console', (line) => line.type() === 'error' && problems.push(line.text()));
  await page.route(`${url}/data/**`, (route) =>
    route.fulfill({ path: dataPath(dataFolder, route.request().url().slice(`${url}/data/`.length)) }),
  );
  await page.goto(url);
  return { page, stop };
}

/** The bare app of tests/pages/app. */
export async function startHarness(serverOptions = {}, chromiumArgs = []) {
  const { url, server, browser, stop } = await servePage('app', serverOptions, chromiumArgs);
  const pageErrors = [];
  return {
    url,
    server,
    pageErrors,
    async open() {
      const page = await browser.newPage({ viewport: { width: 480, height: 480 } });
      page.on('pageerror', (error) => pageErrors.push(error.message));
      await page.goto(url);
      await page.waitForFunction(() => window.app);
      return page;
    },
    closePages: () => Promise.all(browser.contexts().map((context) => context.close())),
    stop,
  };
}
