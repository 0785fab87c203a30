// An app's values, to and from JSON text.

const MAX_DEPTH = 64;

/** Throws a `TypeError` for what JSON would lose or change. `what` names the value. */
export function jsonOf(value: unknown, what: string): string {
  const depths = new Map<unknown, number>();
  function check(this: unknown, _key: string, part: unknown): unknown {
    const kind = part instanceof Map || part instanceof Set ? 'Map or Set' : typeof part;
    if (['Map or Set', 'function', 'symbol', 'bigint'].includes(kind)) throw new Error(`it has a ${kind}`);
    if (typeof part === 'number' && !Number.isFinite(part)) throw new Error(`it has the number ${part}`);
    if (kind !== 'object' || part === null) return part;
    const depth = (depths.get(this) ?? 0) + 1;
    if (depth > MAX_DEPTH) throw new Error(`it is more than ${MAX_DEPTH} levels deep`);
    depths.set(part, depth);
    return part;
  }
  try {
    if (value === undefined) throw new Error('it is undefined');
    return JSON.stringify(value, check);
  } catch (cause) {
    throw new TypeError(`${what} must be JSON, but ${(cause as Error).message.split('\n')[0]}`, { cause });
  }
}

/** Frozen, since a change to it would reach nobody else. */
export function frozenValueOf(json: string): unknown {
  return JSON.parse(json, (_key, value: unknown) => Object.freeze(value));
}
