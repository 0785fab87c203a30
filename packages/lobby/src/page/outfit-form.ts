import type { OutfitChoice } from '../visit/outfit.ts';
import type { Visit } from '../visit/visit.ts';
import { element, setText } from './dom.ts';
import { vrmDownload } from './vrm-download.ts';

/** Radio buttons for all that the wardrobe offers. Returns what brings them up to date. */
export function outfitForm(holder: HTMLElement, visit: Visit): () => void {
  let offered: OutfitChoice[] = [];
  let buttons: { choice: OutfitChoice; input: HTMLInputElement }[] = [];
  let changing = 0;
  const note = element('p', { className: 'quiet' });
  holder.replaceChildren(note);

  const group = (choice: OutfitChoice): HTMLElement => {
    const options = choice.options.map(({ value, label }) => {
      const input = element('input', { type: 'radio', name: `${holder.id} ${choice.key}`, value });
      input.onchange = async () => {
        changing++;
        await visit.wear(choice.wish(value));
        changing--;
        refresh();
      };
      buttons.push({ choice, input });
      if (!choice.isColour) return element('label', { className: 'chip' }, input, label);
      input.ariaLabel = `${choice.label}: ${label}`;
      const swatch = element('label', { className: 'swatch', title: label }, input);
      swatch.style.background = value;
      return swatch;
    });
    // A colour that follows its own part needs no second heading.
    const isPaired =
      offered.some(({ key }) => key === choice.key.replace('tint:', 'part:')) && choice.isColour;
    const legend = element('legend', { className: isPaired ? 'unseen' : '' }, choice.label);
    return element('fieldset', { className: isPaired ? 'paired' : '' }, legend, ...options);
  };

  function refresh(): void {
    const { outfitChoices, worn } = visit;
    const waiting = visit.wardrobeError || 'Opening the wardrobe…';
    setText(note, worn ? 'This server has one outfit for everyone.' : waiting);
    if (offered !== outfitChoices && outfitChoices.length > 0) {
      offered = outfitChoices;
      buttons = [];
      holder.replaceChildren(...offered.map(group), ...vrmDownload(visit));
    }
    if (worn && changing === 0)
      for (const { choice, input } of buttons) input.checked = choice.valueIn(worn) === input.value;
  }
  return refresh;
}
