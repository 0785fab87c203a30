import { checkAppearance } from '@kinroom/core/public';
import type { Appearance, AppearanceWish, Manifest } from '@kinroom/web-client';

/** One thing to choose about an outfit, such as the top or its colour. */
export interface OutfitChoice {
  key: string;
  label: string;
  /** The options' values are then CSS colours. */
  isColour: boolean;
  options: { value: string; label: string }[];
  valueIn(worn: Appearance): string;
  wish(value: string): AppearanceWish;
}

const titled = (id: string): string => id.charAt(0).toUpperCase() + id.slice(1).replace(/[-_]/g, ' ');
const optionOf = ({ id, label }: { id: string; label?: string }): OutfitChoice['options'][number] => ({
  value: id,
  label: label ?? titled(id),
});

/**
 * What a wardrobe offers more than one of, each colour after the first part that it tints.
 * Any choice about the outfit takes a whole avatar off, or nothing would be seen to change.
 */
export function outfitChoices(manifest: Manifest): OutfitChoice[] {
  const { slots, parts, tints, builds, avatars } = manifest;
  const choices: OutfitChoice[] = [
    {
      key: 'avatar',
      label: 'Avatar',
      isColour: false,
      options: [{ value: '', label: 'Outfit' }, ...avatars.map(optionOf)],
      valueIn: (worn) => worn.avatar ?? '',
      wish: (id) => ({ avatar: id || null }),
    },
    {
      key: 'build',
      label: 'Build',
      isColour: false,
      options: Object.keys(builds).map((id) => optionOf({ id })),
      valueIn: (worn) => worn.build ?? '',
      wish: (build) => ({ build, avatar: null }),
    },
  ];
  const uncoloured = new Set(Object.keys(tints));
  for (const { name, optional } of slots) {
    const offered = parts.filter(({ slot }) => slot === name);
    choices.push({
      key: `part:${name}`,
      label: titled(name),
      isColour: false,
      options: [...(optional ? [{ value: '', label: 'None' }] : []), ...offered.map(optionOf)],
      valueIn: (worn) => worn.parts[name] ?? '',
      wish: (id) => ({ parts: { [name]: id || null } }),
    });
    for (const { tint } of offered) {
      if (!tint || !uncoloured.delete(tint)) continue;
      choices.push({
        key: `tint:${tint}`,
        label: `${titled(tint)} colour`,
        isColour: true,
        options: tints[tint].map((colour) => ({ value: colour.toLowerCase(), label: colourName(colour) })),
        valueIn: (worn) => worn.tints[tint],
        wish: (colour) => ({ tints: { [tint]: colour }, avatar: null }),
      });
    }
  }
  return choices
    .filter(({ options }) => options.length > 1)
    .map((choice) => ({ ...choice, options: numbered(choice.options) }));
}

/** Numbers the options that share a label, such as two browns, so that each can be told from the others by ear. */
function numbered(options: OutfitChoice['options']): OutfitChoice['options'] {
  return options.map((option) => {
    const alike = options.filter(({ label }) => label === option.label);
    return alike.length > 1 ? { ...option, label: `${option.label} ${alike.indexOf(option) + 1}` } : option;
  });
}

const HUES = { red: 14, orange: 42, yellow: 68, green: 160, teal: 192, blue: 252, purple: 300, pink: 346 };

/** A rough name, for those who cannot see a swatch. */
function colourName(colour: string): string {
  const [r, g, b] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255);
  const [low, high] = [Math.min(r, g, b), Math.max(r, g, b)];
  const lightness = (low + high) / 2;
  const shade = ['very dark ', 'dark ', '', 'light ', 'very light '][Math.min(4, Math.floor(lightness * 5))];
  if (high - low < 0.08)
    return titled(lightness < 0.18 ? 'black' : lightness > 0.88 ? 'white' : `${shade}grey`);
  const degrees = ((Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * 180) / Math.PI + 360) % 360;
  const hue = Object.entries(HUES).find(([, upTo]) => degrees < upTo)?.[0] ?? 'red';
  return titled(shade + (hue === 'orange' && high - low < 0.5 ? 'brown' : hue));
}

/** As much of a remembered outfit as this wardrobe still has. The rest is picked at random. */
export function fitOutfit(manifest: Manifest, wanted: AppearanceWish): Appearance {
  const parts = Object.entries(wanted.parts ?? {});
  const wishes: AppearanceWish[] = [
    ...parts.map(([slot, id]) => ({ parts: { [slot]: id } })),
    ...Object.entries(wanted.tints ?? {}).map(([tint, colour]) => ({ tints: { [tint]: colour } })),
    ...(wanted.build ? [{ build: wanted.build }] : []),
    ...(wanted.avatar ? [{ avatar: wanted.avatar }] : []),
  ];
  return wishes.reduce<Appearance>(
    (current, wish) => {
      try {
        return checkAppearance(manifest, wish, { current });
      } catch {
        return current;
      }
    },
    checkAppearance(manifest, {}, { seed: Math.random() * 2 ** 30 }),
  );
}
