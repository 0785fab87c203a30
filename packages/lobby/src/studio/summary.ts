import { element, help } from './dom.ts';
import type { Performer } from './performer.ts';

/** How the avatar mapped, and what is doubtful. */
export function summarise({ name, bound }: Performer): HTMLElement[] {
  const title = element('h2', {}, name);
  if (!bound)
    return [title, help('Not mapped. Choose its hips, head and limbs below; the rest is found from those.')];
  const { nodes, method, confidence, notes } = bound.mapping;
  const count = nodes.filter((node) => node >= 0).length;
  const source = method === 'vrm' ? 'its VRM data' : method;
  return [
    title,
    element('meter', { ariaLabel: 'Confidence', value: confidence, low: 0.5, high: 0.75, optimum: 1 }),
    help(`${Math.round(100 * confidence)}% sure · ${count} of ${nodes.length} bones, from ${source}`),
    ...(notes.length > 0 ? [element('ul', {}, ...notes.map((note) => element('li', {}, note)))] : []),
  ];
}
