// Apart from the layer that plays it, which a page in a room does not load.
import { Pose, type Motion } from '@kinroom/core';

const MAX_EMOTE_SECONDS = 600;
export const EMOTE_RATE = 30;

/** A motion as plain data, which can be posted to a worker. */
export interface PackedEmote {
  frames: Float64Array[];
  shape: Float64Array;
  loop: boolean;
}

export function packEmote(motion: Motion, loop: boolean): PackedEmote {
  if (motion.length === 0 || motion.seconds > MAX_EMOTE_SECONDS) {
    throw new RangeError(`an emote needs at least one frame, and at most ${MAX_EMOTE_SECONDS} s`);
  }
  const pose = new Pose();
  const frames = Array.from({ length: motion.tickCount(EMOTE_RATE) }, (_, tick) =>
    motion
      .sample(tick / EMOTE_RATE, pose)
      .resize(1)
      .data.slice(),
  );
  return { frames, shape: pose.shape.data, loop };
}
