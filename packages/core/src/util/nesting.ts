/** Above what data may have, so that a message can carry the deepest value. */
const MAX_NESTING = 100;

/**
 * Says why a value is too deeply nested, if it is. A few kilobytes of brackets would overflow the stack of whatever
 * copies or prints them. `what` names the value.
 * @internal
 */
export function nestingFault(value: unknown, what: string): string | undefined {
  return isDeeper(value, MAX_NESTING)
    ? `${what} may be nested at most ${MAX_NESTING} levels deep`
    : undefined;
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false;
  if (levels === 0) return true;
  const parts: unknown[] = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
  return parts.some((part) => isDeeper(part, levels - 1));
}
