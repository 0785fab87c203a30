import { afterAll, beforeAll, test } from 'vitest';
import { startHarness } from '../support/browser.ts';
import { expectSameBitsAsNode } from '../support/same-bits.ts';

let harness;
beforeAll(async () => (harness = await startHarness()));
afterAll(() => harness.stop());

test('Chromium and Node decode every tier to the same bits', async () => {
  await expectSameBitsAsNode(await harness.open());
});
