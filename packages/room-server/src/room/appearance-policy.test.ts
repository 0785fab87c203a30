import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS, resolveWardrobe } from '../config/room-settings.ts';
import { MemberSchema } from '../participants/roster.ts';
import { AppearancePolicy } from './appearance-policy.ts';

test('a member gets ten swaps at once and two a second, and a refused swap costs none', async () => {
  const policy = new AppearancePolicy(resolveWardrobe(DEFAULT_SETTINGS));
  const member = new MemberSchema({ id: 1, appearance: policy.textOf(policy.admit({}, 1)) });
  const accepted = async (tries, requested, now) =>
    (await Promise.all(Array.from({ length: tries }, () => policy.swap(member, requested, now)))).filter(
      (reply) => !reply.refusal,
    ).length;
  expect(await accepted(20, 'no appearance', 0)).toBe(0);
  expect(await Promise.all([0, 499, 500, 1500].map((now) => accepted(20, {}, now)))).toEqual([10, 0, 1, 2]);
  expect((await policy.swap(member, {}, 1500)).refusal).toBe(
    'too many swaps: the limit is 10 at once, then 2 a second',
  );
});

test('an upload that is removed during the lookup is taken off again', async () => {
  const upload = 'a'.repeat(32);
  const uploads = { has: async () => true, verify: (id) => policy.takeOff(member, id) };
  const policy = new AppearancePolicy(resolveWardrobe(DEFAULT_SETTINGS), uploads);
  const member = new MemberSchema({ id: 1, appearance: policy.textOf(policy.admit({}, 1)) });
  expect((await policy.swap(member, { upload }, 0)).appearance.upload).toBe(upload);
  expect(policy.appearanceOf(member).upload).toBeUndefined();
});
