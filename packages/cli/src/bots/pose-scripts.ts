// The kinds of script that give a bot's poses, and the loop that sends them in real time.
import { Pose, ShapePacer, Tier, type Motion, type TrackedPose } from '@kinroom/core';
import { TrackingSolver, createEngine, loadWeights, type Session } from '@kinroom/solver-worker';
import { pause } from '../terminal.ts';

/**
 * Gives the pose so many seconds into a performance, null if it is as it was, or nothing to end it. It is asked once
 * for each frame.
 */
export type PoseScript = (seconds: number) => Pose | null | undefined;

/**
 * A headset and hands, from which `bot.perform` solves a body. What is left out counts as lost.
 * @example
 * ```ts
 * // Bob the head for five seconds.
 * await bot.perform((t) => ({ head: [0, 1.6 + 0.05 * Math.sin(4 * t), 0, 0, 0, 0, 1] }), { seconds: 5 });
 * ```
 */
export interface Tracked {
  /** Between the eyes, looking along -Z. */
  head: TrackedPose;
  /** With -Z toward the fingers, and -Y out of the palm. */
  leftWrist?: TrackedPose;
  /** With the same axes as the left. */
  rightWrist?: TrackedPose;
}

/** How long a bot waits before leaving. Listeners show a pose a little late, and would otherwise miss the end. */
export const LINGER_MS = 250;

/** After a longer hold-up the script goes on from now, and the frames between are left out. */
const LONGEST_CAUGHT_UP_MS = 2000;
const TICK_MARGIN_MS = 4;

/** Sends every frame exactly as `poseAt` gives it, until that ends or `stop` aborts. */
export async function perform(
  { connection, sender }: Session,
  poseAt: PoseScript,
  stop: AbortSignal,
): Promise<void> {
  const { frameMs, tables } = connection.books[Tier.near];
  let { clock } = connection;
  // In phase with the server, so that each frame arrives just before a tick.
  const inPhase = (time: number): number => {
    const lead = clock.roundTrip / 2 + TICK_MARGIN_MS;
    return Math.ceil((time + lead) / frameMs) * frameMs - lead;
  };
  let start = inPhase(clock.now());
  for (let tick = 0; ; tick += connection.link.pace) {
    await pause(start + tick * frameMs - clock.now(), stop);
    if (stop.aborted) return;
    if (clock !== connection.clock) {
      const elapsed = clock.now() - start;
      clock = connection.clock;
      start = inPhase(clock.now() - elapsed);
    }
    const late = clock.now() - start - tick * frameMs;
    if (late > LONGEST_CAUGHT_UP_MS) tick += Math.floor(late / frameMs);
    const pose = poseAt(tick / tables.rate);
    if (pose === null) continue;
    if (!pose) return;
    if (connection.link.isStalled) sender.keep(pose);
    else sender.send(pose, start + tick * frameMs);
  }
}

/** Plays a motion at `rate` frames a second. With `loop`, each return to the start is a teleport. */
export function motionScript(motion: Motion, rate: number, loop = false): PoseScript {
  const pose = new Pose();
  const shapes = new ShapePacer();
  const ticks = motion.tickCount(rate);
  return (seconds) => {
    const tick = Math.round(seconds * rate);
    if (tick >= ticks && !loop) return undefined;
    motion.sample((tick % ticks) / rate, pose).cuts += Math.floor(tick / ticks);
    return shapes.pace(pose, seconds);
  };
}

const LONGEST_STEP_SECONDS = 0.2;

/** For a body that is moved on by each frame's length. */
export function steppedScript(advance: (seconds: number) => Pose | null): PoseScript {
  let last = 0;
  return (seconds) => {
    const step = Math.min(seconds - last, LONGEST_STEP_SECONDS);
    last = seconds;
    return advance(step);
  };
}

/** Whatever `script` gives as tracking goes through the solver. */
export async function solvedScript(
  script: (seconds: number) => Pose | Tracked | undefined,
): Promise<PoseScript> {
  const solver = new TrackingSolver({ engine: createEngine(await loadWeights()) });
  return (seconds) => {
    const given = script(seconds);
    if (!given || !('head' in given)) return given ?? undefined;
    const { head, leftWrist = null, rightWrist = null } = given;
    return solver.solve({ t: seconds, head, leftWrist, rightWrist });
  };
}
