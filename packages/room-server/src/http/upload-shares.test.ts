import { expect, test } from 'vitest';
import { checkedLimits } from '../config/limits.ts';
import { UploadShares } from './upload-shares.ts';

const MB = 2 ** 20;

test('an address has a quarter of the queue and half of the memory, whatever identities it makes', () => {
  const shares = new UploadShares(checkedLimits({}));
  const claims = Array.from({ length: 25 }, (_, at) => shares.claim(`guest ${at}`, 'home', 0));
  expect(() => shares.claim('one more', 'home', 0)).toThrow('at once from this address');
  for (const claim of claims.slice(0, 5)) claim.hold(50 * MB);
  expect(() => claims[5].hold(1)).toThrow('at once from this address');
  shares.claim('bea', 'office', 0).hold(50 * MB);
  for (const at of [0, 5]) claims[at].release();
  shares.claim('one more', 'home', 0).hold(50 * MB);
});

test('in a day, a person adds a tenth of the store and an address a quarter', () => {
  const shares = new UploadShares(checkedLimits({}));
  const store = (identity, megabytes, hours = 0) => {
    const claim = shares.claim(identity, 'home', hours * 3_600_000);
    claim.stored(megabytes * MB);
    claim.release();
  };
  store('ann', 500);
  expect(() => store('ann', 1, 2)).toThrow(
    '500 MB were uploaded by one person in one day; try again in 22 h',
  );
  store('bea', 750);
  expect(() => store('cy', 1)).toThrow('1250 MB were uploaded from this address');
  store('ann', 1, 24);
});
