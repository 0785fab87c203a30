import { REVISION } from 'three';

const MAIN = /void\s+main\s*\(\s*(?:void)?\s*\)\s*\{/;

/** Replaces some of a shader's text. Throws if three.js no longer has it, as avatars would be drawn wrongly. */
export function replaceIn(source: string, name: string, pattern: string | RegExp, text: string): string {
  const patched = source.replace(pattern, text);
  if (patched === source)
    throw new Error(`kinroom cannot patch "${name}" in the shaders of three.js r${REVISION}`);
  return patched;
}

/** Replaces chunks by their names, and the opening of the function by `main`. In a text, `$&` is what it replaces. */
export function patch(source: string, texts: Record<string, string>): string {
  for (const name in texts)
    source = replaceIn(source, name, name === 'main' ? MAIN : `#include <${name}>`, texts[name]);
  return source;
}
