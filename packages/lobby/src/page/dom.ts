import { element } from '../studio/dom.ts';

export { element };

const stillness = matchMedia('(prefers-reduced-motion: reduce)');

export const prefersStillness = (): boolean => stillness.matches;

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

/** A small button that submits no form. */
export function button(label: string, onclick: () => void): HTMLButtonElement {
  return element('button', { type: 'button', className: 'small', onclick }, label);
}

/** Sets text only if it differs, or a screen reader would read a live region out again. */
export function setText(node: Element, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Copies text to the clipboard. False if the browser refuses, as it does for a page that is not secure. */
export async function copied(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

export const isTyping = ({ target }: Event): boolean =>
  target instanceof HTMLElement && target.matches(':read-write, select');
