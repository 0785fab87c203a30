import type { Collection } from './collection.ts';
import { element, help, row, section } from './dom.ts';

/** For each slot, whether it shows and which piece fills it. `onChange` is called when the view needs drawing. */
export function collectionPanel(collection: Collection, isOpen: boolean, onChange: () => void): HTMLElement {
  const { pieces } = collection;
  const rows = element('div', { className: 'slots' });
  const fill = (): void =>
    rows.replaceChildren(...collection.slots.map((slot) => slotRow(collection, slot, onChange)));
  fill();

  const piece = element(
    'select',
    { ariaLabel: 'Piece to move' },
    ...pieces.map(({ label }) => new Option(label)),
  );
  const slot = element('input', { type: 'text', ariaLabel: 'Its slot' });
  piece.onchange = () => (slot.value = pieces[piece.selectedIndex].slot);
  slot.value = pieces.at(0)?.slot ?? '';
  slot.onchange = () => {
    if (slot.value.trim() === '' || pieces.length === 0) return;
    collection.choose(pieces[piece.selectedIndex], slot.value.trim());
    fill();
    onChange();
  };
  const panel = section(
    'Parts',
    rows,
    help(
      'Add parts made for this skeleton, and they move with it. Slots are guessed from names; change one here.',
    ),
    row('Piece and slot', piece, slot),
  );
  return Object.assign(panel, { open: isOpen });
}

function slotRow(collection: Collection, slot: string, onChange: () => void): HTMLElement {
  const pieces = collection.pieces.filter((piece) => piece.slot === slot);
  const shown = element('input', {
    type: 'checkbox',
    ariaLabel: `Show ${slot}`,
    checked: collection.isShown(slot),
  });
  const choice = element(
    'select',
    { ariaLabel: `Part for ${slot}` },
    ...pieces.map(({ label }) => new Option(label)),
  );
  choice.selectedIndex = pieces.indexOf(collection.chosenIn(slot));
  shown.onchange = choice.onchange = () => {
    collection.choose(pieces[choice.selectedIndex]);
    collection.show(slot, shown.checked);
    onChange();
  };
  return element('div', { className: 'row' }, element('label', {}, shown, slot), choice);
}
