import { ALL_FACE_CHANNELS } from '@kinroom/solver-worker';

const plain = (name: string): string => name.replace(/^viseme_/, '').toLowerCase();

/** By the palette's face channel: the morph target of that name, or -1. */
export function morphsByChannel(morphNames: readonly string[]): number[] {
  const names = morphNames.map(plain);
  return ALL_FACE_CHANNELS.map((channel) => names.indexOf(plain(channel)));
}
