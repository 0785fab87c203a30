import { MAX_CHARACTERS, PHRASES, type ChatLine } from '../visit/chat.ts';
import { nameOf, type Visit } from '../visit/visit.ts';
import { button, byId, element } from './dom.ts';

/** The lines that show over the scene while the panel is shut. The style sheet fades them. */
const RECENT = { lines: 3, ms: 12_000 };

/** Adds and removes only the rows that differ, so that a screen reader reads each line once. */
function lister(list: HTMLElement): (lines: readonly ChatLine[]) => void {
  const rows = new Map<ChatLine, HTMLElement>();
  return (lines) => {
    for (const [line, row] of rows) if (!lines.includes(line) && rows.delete(line)) row.remove();
    const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 30;
    lines.forEach((line, at) => {
      if (rows.has(line)) return;
      const row = element('p', {}, element('bdi', {}, nameOf(line)), ' ', element('bdi', {}, line.text));
      rows.set(line, list.insertBefore(row, list.children[at] ?? null));
    });
    if (isAtEnd) list.scrollTop = list.scrollHeight;
  };
}

/** The chat's panel, and its latest lines over the scene. Returns a function that updates them. */
export function chatBox(visit: Visit): () => void {
  const input = byId<HTMLInputElement>('chat-text');
  const [showAll, showRecent] = [lister(byId('chat-lines')), lister(byId('recent-lines'))];
  input.maxLength = MAX_CHARACTERS;
  byId('chat-form').onsubmit = async (event) => {
    event.preventDefault();
    const text = input.value;
    if ((await visit.sendText(text)) && input.value === text) input.value = '';
  };
  byId('phrases').append(...PHRASES.map((phrase) => button(phrase, () => void visit.sendText(phrase))));
  return () => {
    const lines = visit.chat?.lines ?? [];
    const isOpen = !byId('chat').hidden;
    showAll(isOpen ? lines : []);
    showRecent(
      isOpen ? [] : lines.slice(-RECENT.lines).filter(({ time }) => performance.now() - time < RECENT.ms),
    );
  };
}
