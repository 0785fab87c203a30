// Follows docs/tutorial.md in an empty folder. Every file, command and address comes from the page; only the ports differ.
import {
  appendFileSync,
  cpSync,
  globSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../scripts/chromium.ts';
import { freePort } from '../../scripts/redis.ts';
import { speak, toWav } from '../../scripts/speech.ts';
import { artifactPath } from '../support/browser.ts';
import { drawSeldom } from '../support/drawing.ts';
import { ROOT, run, start } from './programs.ts';

const SOON = { timeout: 50_000 };
const tutorial = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8');
/** Each code block, with the line before it, which says what to do with it. */
const blocks = [...tutorial.matchAll(/^(.+)\n\n```(\w+)\n([^]*?)^```/gm)];

/** Resolves to the address of the page, and to what the reader is told to run in its console. */
async function follow(folder) {
  const port = String(await freePort());
  const env = { KINROOM_PORT: port, npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
  const options = { cwd: folder, node: 20, env };
  const typed = [];
  let site;
  for (const [, instruction, language, code] of blocks) {
    const file = /^(?:Save this as|Add this to) `(.+)`:$/.exec(instruction)?.[1];
    if (file) appendFileSync(join(folder, file), code.replaceAll(':2567', `:${port}`));
    else if (instruction.includes('in the console')) typed.push(code);
    else {
      if (language !== 'sh') throw new Error(`the tutorial has a step that is not a command: ${instruction}`);
      for (const line of code.trim().split('\n')) {
        const [command, ...args] = line.split(' ');
        if (command !== 'npx') await run(command, args, options);
        else {
          // npx leaves its program running when it is stopped, so this starts the program that npx would find.
          const server = start(join(folder, 'node_modules/.bin', args[0]), args.slice(1), options);
          onTestFinished(server.stop);
          site = await server.prints(/http\S+(?=\s)/);
        }
      }
    }
  }
  return { site, typed };
}

test('the tutorial leads from an empty folder to two people who see and hear each other', async () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kinroom-tutorial-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const [tarball] = globSync('kinroom-*.tgz', { cwd: inject('app') });
  cpSync(join(inject('app'), tarball), join(folder, tarball));
  const { site, typed } = await follow(folder);

  // The fake microphone's own beep is no speech, and is not sent.
  const speech = join(folder, 'speech.wav');
  writeFileSync(speech, toWav(speak('Hello Bea, can you hear me over there?')));
  const browser = await launchChromium(
    '--use-fake-device-for-media-stream',
    '--use-fake-ui-for-media-stream',
    `--use-file-for-fake-audio-capture=${speech}`,
  );
  onTestFinished(() => browser.close());
  const faults = [];
  const pages = [];
  for (const [, query] of tutorial.matchAll(/<http:\/\/localhost:5173\/(\S+)>/g)) {
    const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => line.type() === 'error' && faults.push(line.text()));
    await page.addInitScript(drawSeldom);
    await page.goto(site + query);
    await page.waitForFunction('window.room', undefined, SOON);
    pages.push(page);
  }
  const [ann, bea] = pages;
  /** Polls an expression about the one other member that a page has. */
  const seenBy = (page, expression) =>
    expect.poll(() => page.evaluate(`[...room.members.values()].map((other) => ${expression})`), SOON);

  const nameAndTag = `other.hasPose && [other.name, other.anchor('headTop').children.length]`;
  await seenBy(ann, nameAndTag).toEqual([['Bea', 1]]);
  await seenBy(bea, nameAndTag).toEqual([['Ann', 1]]);

  await bea.evaluate(`void room.on('dressed', (member) => (member.shown = member.appearance))`);
  await ann.evaluate(`(async () => { ${typed.join('\n')} })()`);
  await seenBy(bea, 'other.shown').toMatchObject([{ parts: { top: 'hoodie' }, tints: { top: '#ee6f5c' } }]);

  const isWaving = `other.jointPosition('leftHand').y > other.jointPosition('upperChest').y`;
  await seenBy(bea, isWaving).toEqual([false]);
  await ann.keyboard.down('q');
  await seenBy(bea, isWaving).toEqual([true]);
  await bea.waitForTimeout(2500);
  await bea.screenshot({ path: artifactPath('examples/tutorial.jpg') });

  await bea.mouse.click(320, 200);
  await ann.click('#talk');
  await seenBy(bea, 'room.voice.secondsHeard(other) > 0').toEqual([true]);
  expect(faults).toEqual([]);
});
