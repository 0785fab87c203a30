import { Pose, checkAppearance, type Appearance, type AppearanceWish, type Motion } from '@kinroom/core';
import { IdleFace } from '@kinroom/solver-worker';
import type { Vector3Like } from 'three';
import type { RenderContext } from '../render/backend.ts';
import { Figure } from '../render/figure/figure.ts';
import { Recentring } from '../input/sources/body-mixer.ts';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';
import { Playhead } from '../input/recordings/playhead.ts';

export { motionOf } from '../input/recordings/take.ts';

/** The options of `room.replay`: what the avatar wears, and where it plays. */
export interface ReplayOptions {
  /** An outfit from the room's wardrobe, or an `upload`. What is left out is the wearer's. */
  avatar?: AppearanceWish;
  /** Where on the floor the take starts. @default where it was recorded */
  position?: Vector3Like;
  /** Radians about Y: the way that it faces at the start. 0 is +Z. @default as it was recorded */
  heading?: number;
  /** Whether it starts again at its end. @default false */
  loop?: boolean;
}

let replays = 0;

/** A take played by an avatar that only this page sees. It holds its last frame until it is stopped. */
export class Replay extends Playhead {
  /** Its origin is on the floor where the take starts, facing +Z. Move or turn it to place the replay. */
  readonly figure: Figure;
  /** In the figure's space. */
  readonly pose = new Pose();
  private readonly recentring = new Recentring();
  private readonly idleFace: IdleFace | undefined;
  private readonly onStop: (replay: Replay) => void;
  private isStopped = false;

  /** @internal */
  constructor(
    motion: Motion,
    figure: Figure,
    loop: boolean,
    hasIdleFace: boolean,
    onStop: (replay: Replay) => void,
  ) {
    super(motion, loop);
    this.figure = figure;
    this.onStop = onStop;
    this.idleFace = hasIdleFace ? new IdleFace(++replays) : undefined;
    this.recentring.set(motion.frame(0, this.pose));
    this.update(0);
  }

  /** @internal */
  update(seconds: number): void {
    const pose = this.recentring.apply(this.advance(seconds, this.pose));
    this.idleFace?.apply(pose, seconds);
    this.figure.update(pose, seconds);
  }

  /** Removes the avatar and frees it. */
  stop(): void {
    if (this.isStopped) return;
    this.isStopped = true;
    this.onStop(this);
    this.figure.dispose();
  }
}

/** A figure in the wished outfit or upload. What the wish leaves out is as in `current`. */
export function figureFor(
  wardrobe: Wardrobe,
  wish: AppearanceWish | undefined,
  current: Appearance,
  server: string,
  { renderer }: RenderContext,
): Promise<Figure> {
  const appearance = checkAppearance(wardrobe.manifest, wish, { current, uploads: true });
  const { upload, mode } = appearance;
  return upload ? Figure.uploaded(server, upload, { mode, renderer }) : Figure.dressed(wardrobe, appearance);
}
