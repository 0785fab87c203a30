import { hasDefaultParts, outfitToVrm } from '@kinroom/web-client';
import { download } from '../studio/dom.ts';
import type { Visit } from '../visit/visit.ts';
import { element, setText } from './dom.ts';

/** A button that saves the outfit as a VRM, and a line for what went wrong. Nothing for a server's own parts. */
export function vrmDownload(visit: Visit): HTMLElement[] {
  const { wardrobe } = visit;
  if (!wardrobe || !hasDefaultParts(wardrobe)) return [];
  const button = element('button', { type: 'button', className: 'small' }, 'Download as VRM');
  const note = element('p', { className: 'quiet', role: 'status' });
  button.onclick = async () => {
    const name = visit.name.trim();
    button.disabled = true;
    setText(note, '');
    try {
      download(`${name || 'outfit'}.vrm`, await outfitToVrm(wardrobe, visit.worn!, { name }));
    } catch (error) {
      setText(note, `The VRM was not made: ${(error as Error).message}.`);
    }
    button.disabled = false;
  };
  return [element('div', {}, button, note)];
}
