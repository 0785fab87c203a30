export { element } from '../studio/dom.ts';

const stillness = matchMedia('(prefers-reduced-motion: reduce)');

export const prefersStillness = (): boolean => stillness.matches;

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

/** Leaves text that is the same alone, or a live region would read it out again. */
export function setText(node: Element, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Browsers keep the clipboard from pages that are not secure. */
export async function copied(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
