// Plays emotes on the wearer.
import type { Motion } from '@kinroom/core';
import { packEmote, type EmoteOptions } from '@kinroom/solver-worker';
import type { Feature, BaseContext } from './feature.ts';

export interface Emotes extends Feature {
  /** `isWanted` is asked once the code has loaded, since the emote may have been stopped or replaced meanwhile. */
  play(motion: Motion, options: EmoteOptions, isWanted: () => boolean): Promise<void>;
}

export function start({ worker: { api } }: BaseContext): Emotes {
  return {
    async play(motion, options, isWanted) {
      const packed = packEmote(motion, options);
      await api.loadScript((await import('../worker/emote-script-url.ts')).emoteScriptUrl);
      if (isWanted()) await api.localBody.emote(packed);
    },
  };
}
