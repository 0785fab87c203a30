/**
 * Whether a global pattern of one character matches over `most` times. It builds nothing, so it can vet a text that
 * would fill the memory once it is parsed.
 * @internal
 */
export function matchesMoreThan(text: string, pattern: RegExp, most: number): boolean {
  pattern.lastIndex = 0;
  let count = 0;
  while (text.length > most && pattern.test(text)) if (++count > most) return true;
  return false;
}
