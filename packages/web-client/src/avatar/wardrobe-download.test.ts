import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WardrobeDownload } from './wardrobe-download.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A download whose attempts the test settles by hand. */
function start() {
  const seen = { attempts: [], reports: [], loaded: [], mayJoin: false };
  const download = new WardrobeDownload(
    () => new Promise((resolve, reject) => seen.attempts.push({ resolve, reject })),
    (message) => seen.reports.push(message),
  ).start({ origins: [] });
  download.onLoad = (wardrobe) => seen.loaded.push(wardrobe);
  void download.firstAttempt.then(() => (seen.mayJoin = true));
  return Object.assign(seen, { download, wardrobe: { dispose: vi.fn() } });
}

test('a join waits 20 s for the wardrobe, and one that comes later is still used', async () => {
  const seen = start();
  await vi.advanceTimersByTimeAsync(19_999);
  expect(seen.mayJoin).toBe(false);
  await vi.advanceTimersByTimeAsync(1);
  expect(seen.mayJoin).toBe(true);
  expect(seen.reports).toEqual(['the wardrobe did not load: it did not come in 20 s']);

  await vi.advanceTimersByTimeAsync(60_000);
  expect(seen.attempts).toHaveLength(1);
  seen.attempts[0].resolve(seen.wardrobe);
  await vi.advanceTimersByTimeAsync(0);
  expect(seen.loaded).toEqual([seen.wardrobe]);
  expect(seen.download.wardrobe).toBe(seen.wardrobe);
  seen.download.dispose();
  expect(seen.wardrobe.dispose).toHaveBeenCalledOnce();
});

test('a failure holds up no join, is retried after 3, 10 and 30 s, and is reported once for each cause', async () => {
  const seen = start();
  for (const [failed, waitMs] of [3000, 10_000, 30_000].entries()) {
    seen.attempts[failed].reject(new Error('503'));
    await vi.advanceTimersByTimeAsync(waitMs - 1);
    expect([seen.mayJoin, seen.attempts.length]).toEqual([true, failed + 1]);
    await vi.advanceTimersByTimeAsync(1);
  }
  seen.attempts[3].reject(new Error('404'));
  await vi.advanceTimersByTimeAsync(600_000);
  expect(seen.attempts).toHaveLength(4);
  expect(seen.reports).toEqual(['the wardrobe did not load: 503', 'the wardrobe did not load: 404']);
});

test('a wardrobe that comes after leaving is disposed of', async () => {
  const seen = start();
  seen.download.dispose();
  seen.attempts[0].resolve(seen.wardrobe);
  await vi.advanceTimersByTimeAsync(0);
  expect(seen.wardrobe.dispose).toHaveBeenCalledOnce();
  expect([seen.loaded, seen.download.wardrobe]).toEqual([[], undefined]);
});

test('another wardrobe takes the place of one that has come or is on its way, and all are freed at the end', async () => {
  const seen = start();
  const [first, overtaken, last] = [0, 1, 2].map(() => ({ dispose: vi.fn() }));
  seen.attempts[0].resolve(first);
  await vi.advanceTimersByTimeAsync(0);
  seen.download.start({ origins: ['a'] }).start({ origins: ['b'] });
  seen.attempts[2].resolve(last);
  seen.attempts[1].resolve(overtaken);
  await vi.advanceTimersByTimeAsync(0);
  expect([seen.loaded, seen.download.wardrobe]).toEqual([[first, last], last]);
  expect(first.dispose).not.toHaveBeenCalled();
  seen.download.dispose();
  for (const { dispose } of [first, overtaken, last]) expect(dispose).toHaveBeenCalledOnce();
});

test.each(['before', 'after'])('leaving %s a failure ends the retries', async (when) => {
  const seen = start();
  if (when === 'before') seen.download.dispose();
  seen.attempts[0].reject(new Error('503'));
  await vi.advanceTimersByTimeAsync(0);
  if (when === 'after') seen.download.dispose();
  await vi.advanceTimersByTimeAsync(60_000);
  expect([seen.attempts.length, seen.reports.length]).toEqual([1, when === 'before' ? 0 : 1]);
});
