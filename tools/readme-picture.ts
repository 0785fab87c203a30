// Takes the README's picture: `node tools/readme-picture.ts` while `npm start -- --bots 8` runs.
import { launchChromium } from '../scripts/chromium.ts';

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1200, height: 520 } });
await page.goto(process.argv[2] ?? 'http://127.0.0.1:2567');
await page.addStyleTag({ content: 'body > :not(canvas) { display: none }' });
await page.waitForTimeout(9000);
await page.screenshot({ path: 'docs/lobby.jpg', quality: 85 });
await browser.close();
