import { isObject } from './is-object.ts';

/** Throws unless `value` is right; `path` names it. */
export type Check = (value: unknown, path: string) => void;

class Fault extends Error {}

/** The first thing wrong with `value`, naming the field. */
export function faultIn(value: unknown, check: Check): string | undefined {
  try {
    check(value, '');
    return undefined;
  } catch (error) {
    if (error instanceof Fault) return error.message;
    throw error;
  }
}

export function rule(wanted: string, holds: (value: unknown) => boolean): Check {
  return (value, path) => {
    if (!holds(value)) throw new Fault(`${path || 'the top level'} must be ${wanted}`);
  };
}

export const oneOf = (choices: readonly string[]): Check =>
  rule(`one of ${choices.join(', ')}`, (value) => choices.includes(value as string));
export const text = rule('text', (value) => typeof value === 'string');
export const flag = rule('true or false', (value) => typeof value === 'boolean');
export const object = rule('an object', isObject);

export function mapOf(checkFor: (key: string) => Check | undefined, required: readonly string[] = []): Check {
  return (value, path) => {
    object(value, path);
    const fields = value as Record<string, unknown>;
    for (const key of new Set([...required, ...Object.keys(fields)])) {
      const check = checkFor(key);
      const at = path ? `${path}.${key}` : key;
      if (!check) throw new Fault(`${JSON.stringify(at)} is not a known name`);
      if (fields[key] !== undefined || required.includes(key)) check(fields[key], at);
    }
  };
}

export const record = (checks: Record<string, Check>, required?: readonly string[]): Check =>
  mapOf((key) => (Object.hasOwn(checks, key) ? checks[key] : undefined), required);

export const listOf =
  (check: Check): Check =>
  (value, path) => {
    rule('a list', Array.isArray)(value, path);
    (value as unknown[]).forEach((item, index) => check(item, `${path}[${index}]`));
  };
