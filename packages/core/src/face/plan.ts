import { ALL_FACE_CHANNELS } from './channels.ts';
import { expressionNamed } from './names.ts';
import type { FaceProfile } from './profile.ts';
import { resolve } from './resolve.ts';

/** What a face is made of, by name alone. */
export interface FaceParts {
  /** Each mesh's morph targets. */
  meshes: readonly (readonly string[])[];
  /** The VRM expressions that bind anything. */
  expressions?: readonly string[];
  /** Whether the rig has a jaw bone. */
  hasJaw?: boolean;
  /** Whether the rig has eye bones. */
  hasEyes?: boolean;
  /** Whether the jaw bone carries something, such as teeth, that no shape opens with the mouth. */
  leavesJawBehind?: boolean;
}

/** A shape's weight is the sum, over its links, of the channel's weight times the gain. */
export interface FaceLink {
  /** A place in `ALL_FACE_CHANNELS`. */
  channel: number;
  /** A place in the mesh's morph targets, or in the expressions. */
  shape: number;
  gain: number;
}

export interface FacePlan {
  meshes: FaceLink[][];
  expressions: FaceLink[];
  /** Whether no shape opens the mouth, so that a jaw bone must. */
  needsJaw: boolean;
}

/** By expression: the places of the names that show it. */
export type ShapePlaces = Map<string, number[]>;
type ShapeFinder = (names: readonly string[]) => ShapePlaces;

const OPENERS = ['jawOpen', 'jawDrop', 'aa'].map((name) => ALL_FACE_CHANNELS.indexOf(name));

/** Each mesh shows each channel in the best way that it can. A VRM expression that does as well replaces them all. */
export function planFace(
  { meshes, expressions = [] }: FaceParts,
  profile: FaceProfile = {},
  find: ShapeFinder = findOwnShapes,
): FacePlan {
  const ofExpressions = planShapes(expressions, profile, find);
  const ofMeshes = meshes.map((names) => (names.length > 0 ? planShapes(names, profile, find) : []));
  const byExpression = ofExpressions.map(({ distance }, channel) =>
    ofMeshes.every((mesh) => mesh.length === 0 || distance <= mesh[channel].distance),
  );
  const linksOf = (channels: ChannelPlan[], isExpression: boolean): FaceLink[] =>
    channels.flatMap(({ links }, channel) => (byExpression[channel] === isExpression ? links : []));
  const plan = {
    meshes: ofMeshes.map((mesh) => linksOf(mesh, false)),
    expressions: linksOf(ofExpressions, true),
  };
  const opens = [...plan.meshes.flat(), ...plan.expressions].some(({ channel }) => OPENERS.includes(channel));
  return { ...plan, needsJaw: !opens };
}

/** What the morphs that open the mouth do to the vertices that the jaw bone carries. */
export type JawShift = 'opened' | 'leftBehind';

/**
 * What several meshes come to. Where teeth are left behind and nothing is opened, the morphs only correct the skin,
 * as in Character Creator and Daz, and the bone must turn too.
 */
export const wholeJawShift = (shifts: readonly (JawShift | undefined)[]): JawShift | undefined =>
  shifts.includes('opened') ? 'opened' : shifts.find(Boolean);

/** The morph targets and expressions that a profile names. */
export const shapesNamedIn = ({ shapes = {} }: FaceProfile = {}): string[] =>
  Object.values(shapes).flatMap((names) => names ?? []);

interface ChannelPlan {
  links: FaceLink[];
  distance: number;
}

function planShapes(names: readonly string[], profile: FaceProfile, find: ShapeFinder): ChannelPlan[] {
  const shapes = chooseShapes(names, profile, find);
  return ALL_FACE_CHANNELS.map((name, channel) => {
    const showing = resolve(name, (shape) => shapes.has(shape));
    const links = showing.shapes.flatMap(([found, gain]) =>
      shapes.get(found)!.map((shape) => ({ channel, shape, gain })),
    );
    return { links, distance: links.length > 0 ? showing.distance : Infinity };
  });
}

/** Enough for the built-in wardrobe. `findShapes` knows other tools' names. */
const findOwnShapes: ShapeFinder = (names) =>
  new Map(names.map((name, at) => [expressionNamed(name) ?? '', [at]]));

/** @internal */
export function chooseShapes(names: readonly string[], profile: FaceProfile, find: ShapeFinder): ShapePlaces {
  const taken = new Set(shapesNamedIn(profile));
  const shapes = find(profile.automatic === false ? [] : names.map((name) => (taken.has(name) ? '' : name)));
  for (const [key, given] of Object.entries(profile.shapes ?? {})) {
    if (given === undefined) continue;
    const places = [...new Set([given ?? []].flat())].map((name) => names.indexOf(name));
    shapes.set(
      expressionNamed(key) ?? key,
      places.filter((at) => at >= 0),
    );
  }
  return shapes;
}
