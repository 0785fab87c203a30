// The compact text form of an appearance in the roster. As JSON, 500 of them would be 140 kB for each person who
// joins.
import { RETARGET_MODES } from '../retarget/options.ts';
import type { Appearance, Manifest } from './manifest.ts';

/** Each field of an appearance, by its group and name, with the values that it can have. */
export type Choices = [group: 'parts' | 'tints' | '', name: string, values: readonly string[]][];

/**
 * The modes that every client knows. A later one is written as a place beyond these, which an earlier client reads as
 * no mode, where its name would be an error.
 */
const FIRST_MODES = RETARGET_MODES.slice(0, 4);

const valuesOf = ([group, name, values]: Choices[number]): readonly string[] =>
  group === '' && name === 'mode' ? RETARGET_MODES : values;

/** An upload is written as its id. A client that knows of no uploads reads that as no value, and shows the outfit. */
const isUpload = ([group, name]: Choices[number]): boolean => group === '' && name === 'upload';

export function choicesOf({ slots, parts, tints, builds, avatars }: Manifest, uploads = false): Choices {
  const idsIn = (name: string): string[] => parts.filter(({ slot }) => slot === name).map(({ id }) => id);
  return [
    ...slots.map(({ name }): Choices[number] => ['parts', name, ['', ...idsIn(name)]]),
    ...Object.keys(tints).map((name): Choices[number] => [
      'tints',
      name,
      tints[name].map((colour) => colour.toLowerCase()),
    ]),
    ['', 'build', Object.keys(builds)],
    ['', 'mode', FIRST_MODES],
    ['', 'avatar', avatars.map(({ id }) => id)],
    ...(uploads ? ([['', 'upload', []]] satisfies Choices) : []),
  ];
}

/** Each value's place among its choices, or nothing where there is none, and then the URL: `1,0,3,,,https://…`. */
export function writeAppearance(appearance: Appearance, choices: Choices): string {
  const places = choices.map((choice) => {
    const [group, name] = choice;
    if (isUpload(choice)) return appearance.upload ?? '';
    const place = valuesOf(choice).indexOf(fieldsOf(appearance, group)[name]);
    return place < 0 ? '' : place;
  });
  return [...places, appearance.url ?? ''].join();
}

/** `tints` is the roster's field of that name. */
export function readAppearance(text: string, choices: Choices, tints?: string): Appearance {
  const appearance: Appearance = { parts: {}, tints: {} };
  const places = text.split(',');
  choices.forEach((choice, at) => {
    const [group, name] = choice;
    if (places[at])
      fieldsOf(appearance, group)[name] = isUpload(choice)
        ? places[at]
        : valuesOf(choice)[Number(places[at])];
  });
  if (tints) Object.assign(appearance.tints, JSON.parse(tints));
  const url = places.slice(choices.length).join();
  return url ? { ...appearance, url } : appearance;
}

function fieldsOf(appearance: Appearance, group: Choices[number][0]): Record<string, string> {
  return group ? appearance[group] : (appearance as unknown as Record<string, string>);
}

export function isSameAppearance(a: Appearance, b: Appearance): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
