import { expect, test } from 'vitest';
import { dropAssignedFields } from '../../scripts/drop-assigned-fields.ts';

test('the build drops only the declarations of fields that the constructor always assigns', () => {
  const rest = `later; maybe; counted; valued = "é😀"; static shared;
    constructor(other) { this.always = this.valued; if (other) this.maybe = 1; this.counted ??= 0;
      this.valued = 1; this.shared = 1; other.later = 1; }
    start() { this.later = 1; } }`;
  const code = `/* é😀 */ class A { always;${rest}`;
  expect(dropAssignedFields.transform.handler(code)).toBe(`/* é😀 */ class A { ${rest}`);
});
