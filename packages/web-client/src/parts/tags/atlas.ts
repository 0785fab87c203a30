import { CanvasTexture, SRGBColorSpace } from 'three';
import type { TagColours } from './colours.ts';

export const COLUMNS = 2;
export const ROWS = 8;
const CELL = { width: 512, height: 64 };
/** Pixels. The text starts here, after a round space for a symbol. */
const TEXT_LEFT = 58;
const TEXT_RIGHT = 24;
/** More than ever fit, so that a very long label costs no more to shorten. */
const MOST_CHARACTERS = 80;
const FONT = '600 34px system-ui, sans-serif';

export type TagNote = '' | 'away' | 'muted' | 'no mic';

/** The lettering of all name tags, in one texture. */
export class TagAtlas {
  readonly texture: CanvasTexture;
  private readonly context: CanvasRenderingContext2D;
  private readonly colours: TagColours;

  constructor(colours: TagColours) {
    this.colours = colours;
    const canvas = document.createElement('canvas');
    canvas.width = COLUMNS * CELL.width;
    canvas.height = ROWS * CELL.height;
    this.context = canvas.getContext('2d')!;
    this.texture = new CanvasTexture(canvas);
    Object.assign(this.texture, { colorSpace: SRGBColorSpace, flipY: false, anisotropy: 4 });
  }

  /** Returns the width that was used, in cell heights. */
  write(cell: number, name: string, note: TagNote): number {
    const { context, colours } = this;
    context.save();
    context.translate((cell % COLUMNS) * CELL.width, Math.floor(cell / COLUMNS) * CELL.height);
    context.fillStyle = colours.panel;
    context.fillRect(0, 0, CELL.width, CELL.height);
    // Piled-up accents must not reach the next tag.
    context.beginPath();
    context.rect(0, 4, CELL.width, CELL.height - 8);
    context.clip();
    Object.assign(context, { font: FONT, textBaseline: 'middle', textAlign: 'left' });
    const suffix = note && ` · ${note}`;
    const suffixWidth = context.measureText(suffix).width;
    const text = this.shortened(name, CELL.width - TEXT_LEFT - TEXT_RIGHT - suffixWidth);
    const right = TEXT_LEFT + context.measureText(text).width;
    context.fillStyle = note === 'away' ? colours.quiet : colours.text;
    context.fillText(text, TEXT_LEFT, CELL.height / 2 + 2);
    context.fillStyle = note === 'muted' ? colours.danger : note === 'away' ? colours.accent : colours.quiet;
    context.fillText(suffix, right, CELL.height / 2 + 2);
    context.restore();
    this.texture.needsUpdate = true;
    return (right + suffixWidth + TEXT_RIGHT) / CELL.height;
  }

  /**
   * The name shortened to `width` pixels, between whole characters, and isolated so that it keeps its own direction.
   */
  private shortened(name: string, width: number): string {
    const characters = Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment);
    for (let kept = Math.min(characters.length, MOST_CHARACTERS); ; kept--) {
      const text = `\u2068${characters.slice(0, kept).join('')}${kept < characters.length ? '…' : ''}\u2069`;
      if (kept === 0 || this.context.measureText(text).width <= width) return text;
    }
  }
}
