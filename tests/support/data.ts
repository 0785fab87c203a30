import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, test } from 'vitest';

const DATA = resolve(import.meta.dirname, '../../../shared/data');

export const dataPath = (...parts) => resolve(DATA, ...parts);

/** A suite that reads the third-party data beside the checkout. Without it CI fails, and others skip. */
export function describeWithData(name, suite) {
  if (existsSync(DATA)) return describe(name, suite);
  return test(name, ({ skip }) => {
    const reason = 'the test data is not in ../shared/data';
    if (process.env.KINROOM_REQUIRE_DATA) throw new Error(reason);
    skip(reason);
  });
}
