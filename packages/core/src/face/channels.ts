import { FACE_CHANNELS, FACE_SETS, type FaceSet } from '../humanoid/face.ts';

/** Every set's channels in turn. Plans and palette rows name a channel by its place here. */
export const ALL_FACE_CHANNELS: readonly string[] = FACE_SETS.flatMap((set) => FACE_CHANNELS[set]);

/** Where each set starts in `ALL_FACE_CHANNELS`. */
export const FIRST_FACE_CHANNEL = Object.fromEntries(
  FACE_SETS.map((set, at) => [set, FACE_SETS.slice(0, at).flatMap((each) => FACE_CHANNELS[each]).length]),
) as Readonly<Record<FaceSet, number>>;
