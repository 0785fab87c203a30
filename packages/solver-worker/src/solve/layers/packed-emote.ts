// Apart from the layer that plays it, which a page in a room does not load.
import { Pose, type Motion } from '@kinroom/core';

const MAX_EMOTE_SECONDS = 600;
export const EMOTE_RATE = 30;

/** The options of `room.emote`. */
export interface EmoteOptions {
  /** Repeats the motion until it is stopped or replaced. @default false */
  loop?: boolean;
  /** Plays it from the waist up, so that the legs go on walking or sitting. @default false */
  upperBody?: boolean;
  /** Plays it on the spot, facing as the wearer does, with its legs turned to the way of travel. @default false */
  followTravel?: boolean;
}

/** A motion as plain data, which can be posted to a worker. */
export interface PackedEmote extends EmoteOptions {
  frames: Float64Array[];
  shape: Float64Array;
}

export function packEmote(motion: Motion, { loop, upperBody, followTravel }: EmoteOptions): PackedEmote {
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
  return { frames, shape: pose.shape.data, loop, upperBody, followTravel };
}
