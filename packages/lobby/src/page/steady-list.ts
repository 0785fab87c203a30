import { isolated } from '../visit/names.ts';
import { element, setText } from './dom.ts';

/** How long rows stay put after the pointer has left or a finger has lifted. */
const LINGER_MS = 1500;

/** `outlastsRow` keeps it working on a row whose person has gone. */
export type Action = readonly [label: string, act: () => unknown, outlastsRow?: boolean];

export interface Entry {
  key: string;
  name: string;
  notes: (string | false)[];
  /** What the row says once its entry has gone. */
  goneNote?: string;
  speaking?: boolean;
  actions: Action[];
}

/**
 * Rows with buttons. While a pointer is on the panel, no row moves or changes height: one that has gone stays in its
 * place, and new ones go to the end.
 */
export class SteadyList {
  private readonly list: HTMLElement;
  private readonly panel: HTMLElement;
  private readonly attempt: (act: () => unknown) => void;
  /** Rows are kept, so that focus and clicks outlast a change. */
  private readonly rows = new Map<string, HTMLElement>();
  private shown: Entry[] = [];
  private latest: Entry[] = [];
  private isHeld = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(list: HTMLElement, panel: HTMLElement, attempt: (act: () => unknown) => void) {
    this.list = list;
    this.panel = panel;
    this.attempt = attempt;
    for (const type of ['pointermove', 'pointerdown']) list.addEventListener(type, () => this.hold());
    list.addEventListener('pointerleave', () => (this.timer = setTimeout(() => this.release(), LINGER_MS)));
  }

  show(entries: Entry[]): void {
    const { list, rows } = this;
    const hadFocus = list.contains(document.activeElement);
    const current = new Map(entries.map((entry) => [entry.key, entry]));
    const kept = this.isHeld ? this.shown.map((entry) => current.get(entry.key) ?? entry) : [];
    this.latest = entries;
    this.shown = [...new Set([...kept, ...entries])];
    if (!this.isHeld) for (const [key, row] of rows) if (!current.has(key) && rows.delete(key)) row.remove();
    this.shown.forEach((entry, at) => {
      const row = this.rowFor(entry, !current.has(entry.key));
      if (list.children[at] !== row) list.insertBefore(row, list.children[at] ?? null);
    });
    if (hadFocus && !list.contains(document.activeElement)) this.panel.focus();
  }

  /** Lets the rows settle now. */
  release(): void {
    clearTimeout(this.timer);
    this.isHeld = false;
    this.panel.style.removeProperty('--held-height');
    for (const row of this.rows.values()) row.style.height = '';
    this.show(this.latest);
  }

  private hold(): void {
    clearTimeout(this.timer);
    if (this.isHeld) return;
    this.isHeld = true;
    const boxes = [this.panel, ...this.rows.values()];
    const [panel, ...heights] = boxes.map((box) => `${box.getBoundingClientRect().height}px`);
    this.panel.style.setProperty('--held-height', panel);
    heights.forEach((height, at) => (boxes[at + 1].style.height = height));
  }

  private rowFor(
    { key, name, notes, goneNote, speaking = false, actions }: Entry,
    isGone: boolean,
  ): HTMLElement {
    const row = this.rows.get(key) ?? element('li', {}, element('bdi'), element('small'), element('div'));
    this.rows.set(key, row);
    const [title, small, buttons] = row.children;
    row.classList.toggle('speaking', speaking && !isGone);
    row.classList.toggle('gone', isGone);
    setText(title, name);
    setText(small, isGone ? (goneNote ?? 'no longer listed') : notes.filter(Boolean).join(' · '));
    while (buttons.children.length > actions.length) buttons.lastElementChild!.remove();
    actions.forEach(([label, act, outlastsRow], at) => {
      const button =
        (buttons.children[at] as HTMLElement | undefined) ?? buttons.appendChild(element('button'));
      const isOff = isGone && !outlastsRow;
      setText(button, label);
      button.ariaLabel = `${label} ${isolated(name)}`;
      // Not `disabled`, which would drop the focus.
      button.ariaDisabled = isOff ? 'true' : null;
      // The second click of a double click may be meant for a dialog that has just closed.
      button.onclick = ({ detail }) => {
        if (!isOff && detail <= 1) this.attempt(act);
      };
    });
    return row;
  }
}
