// The benchmarks that start Chromium. No test here sets a limit on a time.
import { expect, test } from 'vitest';
import { missingFigures, positive, quickReport } from './run.ts';

test("crowd counts the worker, and gives the matched baselines the crowd's levels of detail", async () => {
  const report = await quickReport('crowd');
  expect(missingFigures(report)).toEqual([]);
  const { avatars, kinroom, matched, matchedMerged, stock, merged } = report;
  expect(kinroom).toMatchObject({ meanMs: positive, workerMs: positive, drawCalls: positive });
  expect(kinroom.raycastHitShare).toSatisfy((share) => share > 0 && share >= matched.raycastHitShare - 0.2);
  expect(kinroom.totalMs).toBeCloseTo(kinroom.meanMs + kinroom.workerMs, 2);
  expect(kinroom.drawCalls).toBeLessThanOrEqual(kinroom.drawCallBudget);
  // WebGPURenderer converts its picture's colours with one more triangle.
  for (const nodes of [report.webgpu, report.forceWebGL])
    expect(nodes).toMatchObject({
      meanMs: positive,
      drawCalls: kinroom.drawCalls + 1,
      triangles: expect.closeTo(kinroom.triangles, -4),
    });
  // The crowd also draws the wearer, in an outfit of at most 10,000 triangles.
  expect(kinroom.triangles - matched.triangles).toSatisfy((more) => more >= 0 && more <= 10_000);
  expect(matched.triangles).toBeLessThan(stock.triangles);
  expect(matchedMerged).toMatchObject({ triangles: matched.triangles, drawCalls: avatars });
  expect(merged).toMatchObject({ triangles: stock.triangles, drawCalls: avatars });
  expect(matched).toMatchObject({ totalMs: positive, timesKinroomsTotal: expect.any(Number) });
});

test('load counts what each kind of page fetches', async () => {
  const report = await quickReport('load');
  expect(missingFigures(report)).toEqual([]);
  const ms = { loopback: positive, slowLink: positive };
  const gzippedKB = { client: positive, three: positive, wardrobe: positive };
  for (const page of ['viteBuild', 'importMapJoin', 'importMapClient'])
    expect(report[page], page).toMatchObject({ ms, gzippedKB });
  expect(report.threeAlone).toMatchObject({ ms, gzippedKB: { three: positive, wardrobe: 0 } });
  expect(Object.keys(report.loadedOnUseKB).length).toBeGreaterThan(0);
});

test('voice finds speech at the listener, in the sound and on the lips, also with no WebCodecs', async () => {
  expect(await quickReport('voice', '--libopus')).toMatchObject({
    afterSilence: { mouthToEarMs: { count: positive }, soundAfterLipsMs: { count: positive } },
    webrtc: { wordsHeard: positive },
    underLoss: { '2 %': { lostPercent: positive } },
  });
});
