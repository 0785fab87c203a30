// Plays emotes on the wearer.
import type { Motion } from '@kinroom/core';
import { packEmote, type EmoteOptions } from '@kinroom/solver-worker';
import type { WorkerClient } from '../worker/worker-client.ts';

/** `isWanted` is asked once the code has loaded, since the emote may have been stopped or replaced meanwhile. */
export async function playEmote(
  { api }: WorkerClient,
  motion: Motion,
  options: EmoteOptions,
  isWanted: () => boolean,
): Promise<void> {
  const packed = packEmote(motion, options);
  await api.loadScript((await import('../worker/emote-script-url.ts')).emoteScriptUrl);
  if (isWanted()) await api.localBody.emote(packed);
}
