import { FACE_CHANNELS } from '../humanoid/face.ts';
import { ALL_FACE_CHANNELS, FIRST_FACE_CHANNEL } from './channels.ts';
import { FACE_REGIONS } from './names.ts';
import { planAnyFace } from './find-shapes.ts';
import { shapesNamedIn, type FaceParts } from './plan.ts';
import type { EyesProfile, FaceProfile } from './profile.ts';

/** How well a face can show one set of channels. */
export interface FaceSetReport {
  /** By channel: the morph targets and VRM expressions that it moves. */
  driven: Record<string, readonly string[]>;
  /** The channels that move none. */
  missing: string[];
}

/** What was found of a model's face, what drives it and what is missing. */
export interface FaceReport {
  /** For each set: which of its channels the face can show. */
  sets: Record<'arkit' | 'meta' | 'visemes', FaceSetReport>;
  /** What opens the mouth: morph targets, VRM expressions, the jaw bone or nothing. */
  mouth: 'morphs' | 'expressions' | 'jaw' | 'none';
  /** Whether the jaw bone turns, alone or with shapes that leave the teeth to it. */
  turnsJaw: boolean;
  /** What closes the eyes. */
  blink: 'morphs' | 'expressions' | 'none';
  /** What turns the eyes. */
  gaze: 'bones' | 'morphs' | 'expressions' | 'none';
  /** Morph targets and expressions that nothing drives, and so pass through. */
  unused: string[];
  /** Names in the profile that the face does not have. */
  absent: string[];
  /** A sentence for each problem, to show to the avatar's maker. */
  warnings: string[];
}

/** Reports how a face with these parts would be driven. It needs only their names, and no loaded model. */
export function describeFace(
  parts: FaceParts,
  { face, eyes = {} }: { face?: FaceProfile; eyes?: EyesProfile } = {},
): FaceReport {
  const { meshes, expressions = [] } = parts;
  const plan = planAnyFace(parts, face);
  const links = [...plan.meshes, plan.expressions].flatMap((own, at) =>
    own.map(({ channel, shape }) => ({
      channel,
      name: (meshes[at] ?? expressions)[shape],
      kind: at < meshes.length ? ('morphs' as const) : ('expressions' as const),
    })),
  );
  const ofSet = (set: keyof FaceReport['sets']): FaceSetReport => {
    const rows = FACE_CHANNELS[set].map((name, at) => {
      const own = links.filter(({ channel }) => channel === FIRST_FACE_CHANNEL[set] + at);
      return [name, [...new Set(own.map((link) => link.name))]] as const;
    });
    return {
      driven: Object.fromEntries(rows.filter(([, shapes]) => shapes.length > 0)),
      missing: rows.flatMap(([name, shapes]) => (shapes.length > 0 || name === 'sil' ? [] : name)),
    };
  };
  const kindOf = (test: (channel: number) => boolean): 'morphs' | 'expressions' | 'none' =>
    links.find(({ channel }) => test(channel))?.kind ?? 'none';

  const { drive = 'auto' } = eyes;
  const jaw = parts.hasJaw && face?.jawAngle !== 0 ? 'jaw' : 'none';
  const mouth = plan.needsJaw
    ? jaw
    : kindOf((channel) => /^(jawOpen|jawDrop|aa)$/.test(ALL_FACE_CHANNELS[channel]));
  const blink = kindOf((channel) => FACE_REGIONS[channel] === 'lids');
  const looks = drive === 'auto' || drive === 'morphs' ? kindOf((at) => FACE_REGIONS[at] === 'look') : 'none';
  const gaze = parts.hasEyes && (drive === 'auto' || drive === 'bones') ? 'bones' : looks;
  const all = new Set([...meshes.flat(), ...expressions]);
  const used = new Set(links.map(({ name }) => name));
  const absent = shapesNamedIn(face).filter((name) => !all.has(name));
  const warnings = [
    links.length === 0 && 'the face has no shapes that are known by name or that the profile names',
    mouth === 'none' && 'nothing opens the mouth',
    blink === 'none' && 'nothing closes the eyes',
    gaze === 'none' && drive !== 'none' && 'nothing turns the eyes',
    ...absent.map(
      (name) => `the profile names the shape ${JSON.stringify(name)}, which the face does not have`,
    ),
  ].filter((warning) => warning !== false);
  const sets = { arkit: ofSet('arkit'), meta: ofSet('meta'), visemes: ofSet('visemes') };
  const turnsJaw = jaw === 'jaw' && (plan.needsJaw || parts.leavesJawBehind === true);
  return {
    sets,
    mouth,
    turnsJaw,
    blink,
    gaze,
    unused: [...all].filter((name) => !used.has(name)),
    absent,
    warnings,
  };
}
