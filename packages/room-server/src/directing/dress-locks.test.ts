import { expect, test } from 'vitest';
import { DressLocks } from './dress-locks.ts';

test('a whole avatar cannot hide a locked part, and a locked one cannot be taken off', () => {
  const outfit = { parts: { top: 'hoodie' }, tints: {} };
  const whole = { ...outfit, url: 'https://example.com/a.vrm' };
  const locks = new DressLocks();
  locks.set({ parts: { top: 'hoodie' } }, true);
  expect(locks.refusalOf(outfit, whole)).toMatch('the slot "top", which a whole avatar would hide');
  expect(locks.wishFrom(outfit)).toEqual({ parts: { top: 'hoodie' }, avatar: null, url: null, upload: null });
  locks.set({ parts: { top: 'any' } }, false);
  expect(locks.refusalOf(outfit, whole)).toBeUndefined();
  locks.set({ url: whole.url }, true);
  expect(locks.refusalOf(whole, outfit)).toMatch('the whole avatar');
});
