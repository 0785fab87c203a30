import { CanvasTexture, Mesh, MeshBasicMaterial, PlaneGeometry, SRGBColorSpace, type Vector3 } from 'three';
import { HEADSET_COLOURS } from '../world/floor-plan.ts';

export type Box = readonly [x: number, y: number, width: number, height: number];

/** Something on a panel: a button if it has `press`, else text. Its box is in the panel's pixels. */
export interface Item {
  box: Box;
  label: string;
  press?: () => void;
  isChosen?: boolean;
  /** Fills a button, in place of its label. */
  swatch?: string;
  colour?: string;
  size?: number;
  align?: 'left' | 'center' | 'right';
}

const TEXT_SIZE = 32;
const LINE_HEIGHT = 1.25;
const FONT = 'system-ui, "Noto Sans", sans-serif';

/** A card of text and buttons in the scene. */
export class Panel extends Mesh<PlaneGeometry, MeshBasicMaterial> {
  items: readonly Item[] = [];
  readonly metresAPixel: number;
  readonly width: number;
  readonly height: number;
  private readonly context: CanvasRenderingContext2D;
  private drawn = '';

  constructor(name: string, width: number, height: number, metresWide: number) {
    const canvas = Object.assign(document.createElement('canvas'), { width, height });
    const map = Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace, anisotropy: 4 });
    super(
      new PlaneGeometry(metresWide, (metresWide * height) / width),
      new MeshBasicMaterial({ map, transparent: true, alphaTest: 0.1, toneMapped: false, fog: false }),
    );
    this.name = name;
    this.visible = false;
    this.width = width;
    this.height = height;
    this.metresAPixel = metresWide / width;
    this.context = canvas.getContext('2d')!;
  }

  /** Uploads a new picture only if it differs. */
  show(items: readonly Item[]): void {
    const { context, width, height } = this;
    this.items = items;
    const picture = JSON.stringify(items);
    if (picture === this.drawn) return;
    this.drawn = picture;
    context.clearRect(0, 0, width, height);
    this.fill([0, 0, width, height], HEADSET_COLOURS.panel, 36);
    for (const item of items) this.draw(item);
    this.material.map!.needsUpdate = true;
  }

  /** The button at a point of the panel's own space. */
  buttonAt(point: Vector3): Item | undefined {
    const x = point.x / this.metresAPixel + this.width / 2;
    const y = this.height / 2 - point.y / this.metresAPixel;
    return this.items.find(
      ({ press, box }) => press && x >= box[0] && x <= box[0] + box[2] && y >= box[1] && y <= box[1] + box[3],
    );
  }

  /** The middle of a box, in the panel's own space. */
  centreOf([x, y, width, height]: Box, out: Vector3): Vector3 {
    return out
      .set(x + (width - this.width) / 2, (this.height - height) / 2 - y, 0)
      .multiplyScalar(this.metresAPixel);
  }

  private draw({ box, label, press, isChosen, swatch, colour, size = TEXT_SIZE, align }: Item): void {
    const { context } = this;
    const [x, y, width, height] = box;
    if (press) this.fill(box, isChosen ? HEADSET_COLOURS.accent : HEADSET_COLOURS.raised, 18);
    if (swatch) return this.fill([x + 8, y + 8, width - 16, height - 16], swatch, 12);
    const side = align ?? (press ? 'center' : 'left');
    context.font = `${press ? 600 : 400} ${size}px ${FONT}`;
    context.fillStyle = isChosen ? HEADSET_COLOURS.onAccent : (colour ?? HEADSET_COLOURS.text);
    context.textAlign = side;
    context.textBaseline = 'middle';
    const lines = wrap(label, Math.max(1, Math.floor(height / (size * LINE_HEIGHT))), (text) => {
      return context.measureText(text).width <= width;
    });
    const left = x + { left: 0, center: width / 2, right: width }[side];
    // Stacked marks in a name must not paint over its neighbours.
    context.save();
    context.beginPath();
    context.rect(...box);
    context.clip();
    lines.forEach((line, index) =>
      context.fillText(line, left, y + height / 2 + (index - (lines.length - 1) / 2) * size * LINE_HEIGHT),
    );
    context.restore();
  }

  private fill(box: Box, colour: string, radius: number): void {
    const { context } = this;
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(...box, radius);
    context.fill();
  }
}

const lettersOf = (text: string): string[] =>
  Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

/** Breaks text into at most `most` lines: at spaces, or inside a word that no line holds. It cuts short what is left. */
export function wrap(text: string, most: number, fits: (line: string) => boolean): string[] {
  const lines = [''];
  const append = (piece: string, gap: string): void => {
    const longer = lines.at(-1) ? lines.at(-1) + gap + piece : piece;
    if (fits(longer) || lines.length === most) lines[lines.length - 1] = longer;
    else lines.push(piece);
  };
  for (const word of text.split(/\s+/))
    (fits(word) ? [word] : lettersOf(word)).forEach((piece, at) => append(piece, at === 0 ? ' ' : ''));
  return lines.map((line) => {
    if (fits(line)) return line;
    const letters = lettersOf(line);
    while (letters.length > 0 && !fits(`${letters.join('')}…`)) letters.pop();
    return `${letters.join('')}…`;
  });
}
