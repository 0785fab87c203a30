import { Pose, groundUnder, vec3, type Vec3 } from '@kinroom/core';
import type { Session } from '@kinroom/solver-worker';
import { pause } from '../terminal.ts';
import type { PerformOptions } from './bot-options.ts';
import { LINGER_MS, perform, type PoseScript } from './pose-scripts.ts';

const ground = vec3.create();
/** The least time between the frames that only the lips call for. */
const LIPS_FRAME_MS = 30;

/** Sends a bot's poses, from one script at a time. */
export class Performer {
  /** The last pose, before it is resized. */
  last: Pose | undefined;
  /** What the room has asked for. Until then each pose has its own. */
  scale: number | undefined;
  /** While the bot speaks: its visemes, which replace each pose's face. */
  lips: Float32Array | undefined;
  private readonly session: Session;
  private floor = 0;
  private performances = 0;
  private current = new AbortController();
  private readonly resized = new Pose();
  private readonly spoken = new Pose();
  private showsLips = false;
  /** How many scripts are being asked for frames. */
  private scripts = 0;
  private cuts = 0;
  private sentAt = -Infinity;
  private hasLeft = false;

  constructor(session: Session) {
    this.session = session;
  }

  /** Resolves when the script ends, is stopped or is replaced. Rejects if the connection is lost for good. */
  run(prepare: () => PoseScript | Promise<PoseScript>, options: PerformOptions): Promise<void> {
    this.performances++;
    return this.quietOnLoss(this.perform(prepare, options).finally(() => this.performances--));
  }

  get isBusy(): boolean {
    return this.performances > 0;
  }

  get canPerform(): boolean {
    return !!this.session.local && !this.hasLeft && !this.session.lost.aborted;
  }

  /** Throws for an observer, and for a bot that has left. */
  check(): void {
    if (!this.session.local) throw new Error('an observer cannot perform');
    if (this.hasLeft) throw new Error('the bot has left the room');
  }

  /** Under the hips of the last pose. */
  floorPoint(): Vec3 | undefined {
    return this.last && vec3.create(this.last.hips[0], this.floor, this.last.hips[2]);
  }

  /** The same outcome. A loss that nobody awaits does not end the process, which may be a server. */
  quietOnLoss<T>(work: Promise<T>): Promise<T> {
    const outcome: Promise<T> = work.catch((error: unknown) => {
      if (this.session.lost.aborted) outcome.catch(() => {});
      throw error;
    });
    return outcome;
  }

  private async perform(
    prepare: () => PoseScript | Promise<PoseScript>,
    { seconds = Infinity, at }: PerformOptions,
  ): Promise<void> {
    this.check();
    this.stop();
    this.current = new AbortController();
    const stop = AbortSignal.any([this.current.signal, this.session.lost]);
    const poseAt = await prepare();
    const placed = new Pose();
    // A new performance starts where it says, with no slide from the last.
    const firstCuts = this.cuts + 1;
    const place: PoseScript = (time) => {
      const pose = time < seconds ? poseAt(time) : undefined;
      if (!pose)
        return pose === null && this.last && (this.lips || this.showsLips) ? this.shown(this.last) : pose;
      this.floor = at?.[1] ?? 0;
      this.cuts = placed.copy(pose).cuts += firstCuts;
      at?.forEach((metres, axis) => (placed.hips[axis] += metres));
      return this.shown((this.last = placed));
    };
    this.scripts++;
    await perform(this.session, place, stop).finally(() => this.scripts--);
    if (this.showsLips && !this.lips) this.showLips();
    this.session.lost.throwIfAborted();
  }

  /** Gives this and every later pose a scale, about the ground under the hips. */
  setScale(scale: number): void {
    const { session, last } = this;
    this.scale = scale;
    if (last) session.sender.send(this.shown(last), session.connection.clock.now());
  }

  /** Call when `lips` has changed. With no script to carry them, it sends the last pose again. */
  showLips(): void {
    const { last, session } = this;
    if (!last || this.scripts > 0 || !this.canPerform) return;
    if (this.lips ? performance.now() - this.sentAt < LIPS_FRAME_MS : !this.showsLips) return;
    const { link, clock } = session.connection;
    if (link.isStalled) session.sender.keep(this.shown(last));
    else session.sender.send(this.shown(last), clock.now());
  }

  /** The pose to send now. */
  private shown(given: Pose): Pose {
    const { lips, spoken } = this;
    this.sentAt = performance.now();
    this.showsLips = lips !== undefined;
    if (!lips) return this.resize(given);
    spoken.copy(this.resize(given));
    spoken.faceSet = 'visemes';
    spoken.face.fill(0).set(lips);
    spoken.speaking = true;
    return spoken;
  }

  private resize(pose: Pose): Pose {
    return this.scale === undefined
      ? pose
      : this.resized.copy(pose).resize(this.scale, groundUnder(ground, pose));
  }

  stop(): void {
    this.current.abort();
  }

  /** Stops for good. Resolves once the others have had time to see the last pose. */
  async finish(): Promise<void> {
    this.stop();
    this.hasLeft = true;
    if (this.session.connection.state === 'connected')
      await pause(this.sentAt + LINGER_MS - performance.now(), this.session.lost);
  }
}
