// The fields of an appearance that the server has locked.
import type { Appearance, AppearanceWish } from '@kinroom/core';

const WHOLE_FIELDS = ['avatar', 'url', 'upload'] as const;

interface Lock {
  /** Whether a whole avatar would hide it. */
  isOfOutfit: boolean;
  /** Its value in an appearance, as a wish. */
  read(appearance: Appearance): AppearanceWish;
}

const wholeOf = ({ avatar, url, upload }: Appearance): AppearanceWish => ({
  avatar: avatar ?? null,
  url: url ?? null,
  upload: upload ?? null,
});

const isSame = (a: AppearanceWish, b: AppearanceWish): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The fields that a wish names, each by what a refusal calls it. */
function* locksOf(wish: AppearanceWish): Generator<[string, Lock]> {
  for (const slot of Object.keys(wish.parts ?? {}))
    yield [
      `the slot "${slot}"`,
      { isOfOutfit: true, read: ({ parts }) => ({ parts: { [slot]: parts[slot] } }) },
    ];
  for (const tint of Object.keys(wish.tints ?? {}))
    yield [
      `the tint "${tint}"`,
      { isOfOutfit: true, read: ({ tints }) => ({ tints: { [tint]: tints[tint] } }) },
    ];
  if (wish.build !== undefined) yield ['the build', { isOfOutfit: true, read: ({ build }) => ({ build }) }];
  if (wish.mode !== undefined) yield ['the mode', { isOfOutfit: false, read: ({ mode }) => ({ mode }) }];
  if (WHOLE_FIELDS.some((field) => wish[field] !== undefined))
    yield ['the whole avatar', { isOfOutfit: false, read: wholeOf }];
}

/** One member's locks. */
export class DressLocks {
  private readonly byName = new Map<string, Lock>();

  set(wish: AppearanceWish, isLocked: boolean): void {
    for (const [name, lock] of locksOf(wish)) {
      if (isLocked) this.byName.set(name, lock);
      else this.byName.delete(name);
    }
  }

  clear(): void {
    this.byName.clear();
  }

  /** Why the member may not make this change. */
  refusalOf(from: Appearance, to: Appearance): string | undefined {
    const putsOnWhole = WHOLE_FIELDS.some((field) => to[field] && to[field] !== from[field]);
    for (const [name, lock] of this.byName) {
      if (!isSame(lock.read(from), lock.read(to))) return `the server has locked ${name}`;
      if (lock.isOfOutfit && putsOnWhole)
        return `the server has locked ${name}, which a whole avatar would hide`;
    }
    return undefined;
  }

  /** The wish that gives the locked fields their values in this appearance. */
  wishFrom(appearance: Appearance): AppearanceWish {
    const wish: AppearanceWish = {};
    for (const lock of this.byName.values()) {
      const { parts, tints, ...rest } = lock.read(appearance);
      Object.assign(wish, rest, lock.isOfOutfit && wholeOf(appearance));
      if (parts) wish.parts = { ...wish.parts, ...parts };
      if (tints) wish.tints = { ...wish.tints, ...tints };
    }
    return wish;
  }
}
