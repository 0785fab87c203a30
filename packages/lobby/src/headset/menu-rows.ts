import { HEADSET_COLOURS } from '../world/floor-plan.ts';
import type { Box, Item } from './panel.ts';

/** One line of a page, given where it goes. */
export type MenuRow = (y: number) => Item[];

export const MARGIN = 36;
export const INNER_WIDTH = 952;
export const ROW_HEIGHT = 80;
export const GAP = 12;
export const LABEL_WIDTH = 250;

/** The box of one of several equal columns, which start `from` pixels in. */
export function cell(y: number, column: number, columns: number, from = 0): Box {
  const pitch = (INNER_WIDTH - from + GAP) / columns;
  return [MARGIN + from + column * pitch, y, pitch - GAP, ROW_HEIGHT];
}

export type Cell = Omit<Item, 'box'>;

export const across =
  (...cells: Cell[]): MenuRow =>
  (y) =>
    cells.map((item, column) => ({ ...item, box: cell(y, column, cells.length) }));

export const labelled =
  (label: string, cells: Cell[]): MenuRow =>
  (y) => [
    { label, box: [MARGIN, y, LABEL_WIDTH - GAP, ROW_HEIGHT] },
    ...cells.map((item, column) => ({ ...item, box: cell(y, column, cells.length, LABEL_WIDTH) })),
  ];

export const note = (label: string): MenuRow => across({ label, colour: HEADSET_COLOURS.quiet, size: 28 });

export const toggle = (name: string, isOn: boolean, set: (isOn: boolean) => void): Cell => ({
  label: `${name}: ${isOn ? 'on' : 'off'}`,
  isChosen: isOn,
  press: () => set(!isOn),
});
