// Saves contact sheets of the generated wardrobe: `node tools/wardrobe/pictures/take.ts FOLDER [sheet...]`.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { stripTypeScriptTypes } from 'node:module';
import { join, resolve } from 'node:path';
import { launchChromium } from '../../../scripts/chromium.ts';
import { SHEETS } from './sheets.ts';

const ROOT = resolve(import.meta.dirname, '../../..');
const IMPORTS = {
  three: '/node_modules/three/build/three.module.js',
  'three/addons/': '/node_modules/three/examples/jsm/',
};

const [folder, ...names] = process.argv.slice(2);
if (!folder || names.some((name) => !(name in SHEETS))) {
  console.error(`Usage: take.ts FOLDER [${Object.keys(SHEETS).join(' | ')}]...`);
  process.exit(1);
}

const browser = await launchChromium();
const page = await browser.newPage();
// Every request is answered from the repository's files.
await page.route('**', (route) => {
  const { pathname } = new URL(route.request().url());
  if (pathname === '/') {
    const body = `<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;
    return route.fulfill({ contentType: 'text/html', body });
  }
  const path = join(ROOT, pathname);
  if (!path.endsWith('.ts')) return route.fulfill({ path });
  return route.fulfill({
    contentType: 'text/javascript',
    body: stripTypeScriptTypes(readFileSync(path, 'utf8')),
  });
});
await page.goto('http://localhost/');
mkdirSync(folder, { recursive: true });
for (const name of names.length > 0 ? names : Object.keys(SHEETS)) {
  const url = await page.evaluate<string>(
    `import('/tools/wardrobe/pictures/page.ts').then(({ draw }) => draw('${name}'))`,
  );
  writeFileSync(join(folder, `${name}.jpg`), Buffer.from(url.split(',')[1], 'base64'));
}
await browser.close();
