import type { Appearance, Manifest, PartEntry } from './manifest.ts';

/**
 * The worn parts that are drawn, in the order of the slots. A hidden part hides nothing. Where parts hide each
 * other in a ring, the one in the earliest slot shows.
 */
export function visibleParts(manifest: Manifest, appearance: Pick<Appearance, 'parts'>): PartEntry[] {
  const worn = manifest.slots.flatMap(
    ({ name }) => manifest.parts.find(({ id, slot }) => slot === name && id === appearance.parts[name]) ?? [],
  );
  const shown = new Set<PartEntry>();
  let open = worn;
  while (open.length > 0) {
    const above = new Map(open.map((part) => [part, hidersOf(part, open)]));
    // Nothing hides it, or only the rest of its own ring does.
    const next = open.find((part) => [...above.get(part)!].every((hider) => above.get(hider)!.has(part)))!;
    shown.add(next);
    open = open.filter((part) => part !== next && !hides(next, part) && !hides(part, next));
  }
  return worn.filter((part) => shown.has(part));
}

function hides(hider: PartEntry, part: PartEntry): boolean {
  return hider !== part && (hider.hides ?? []).some((name) => name === part.slot || name === part.id);
}

/** Those that hide the part, those that hide them, and so on. */
function hidersOf(part: PartEntry, among: readonly PartEntry[]): Set<PartEntry> {
  const found = new Set(among.filter((other) => hides(other, part)));
  for (const hider of found) for (const other of among) if (hides(other, hider)) found.add(other);
  return found;
}
