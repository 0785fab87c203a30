import { ByteWriter, Pose, StreamEncoder, Tier, clamp, writePoseMessage, type Frame } from '@kinroom/core';
import { fadeExpression } from '../playout/expression.ts';
import type { Connection } from './connection.ts';
import { MOST_AHEAD_MS, PoseResampler } from './pose-resampler.ts';

/** After a longer pause the stream goes on from now, and the gap is not filled in. */
const LONGEST_FILLED_MS = 300;
/** Frames aim to reach the server this long before its tick, and move their phase by at most this much each. */
const TICK_MARGIN_MS = 3;
const MAX_PHASE_STEP_MS = 0.4;
/** On an uneven link they leave earlier, by this many times the round trips' jitter. A missed tick would cost more. */
const JITTER_FACTOR = 1.5;
const MOST_JITTER_MARGIN_MS = 20;
/**
 * The longest usual wait between a frame's time and its sending rises and falls by at most this much a frame. One
 * hitch then costs one late frame, and does not make seconds of frames leave early.
 */
const WAIT_RISE_MS = 1;
const WAIT_FALL_MS = 0.04;

/** A member's own stream. Times are on the room's clock, and poses in the world or on their platform. */
export class PoseSender {
  private readonly connection: Connection;
  private encoder: StreamEncoder;
  private readonly message = new ByteWriter();
  private readonly resampler = new PoseResampler();
  /** What the room is shown first after a reconnection. */
  latest: Pose | undefined;
  private dueTime = 0;
  private sentTime = -1;
  private sequence = 0;
  private longestWait = 0;

  constructor(connection: Connection) {
    this.connection = connection;
    this.encoder = new StreamEncoder(connection.books[Tier.near]);
  }

  /** Takes poses at any rate, and sends evenly spaced frames from between them and just after. */
  push(pose: Pose, time: number): void {
    const { resampler, connection } = this;
    // What waits in a stalled socket would be stale when it arrived.
    if (connection.link.isStalled) return this.keep(pose);
    if (!(time > resampler.time)) return;
    const isGap = time - resampler.time > LONGEST_FILLED_MS;
    resampler.add(pose, time);
    if (isGap) this.dueTime = time;
    const pace = Math.max(connection.link.pace, connection.link.datagrams?.pace ?? 1);
    while (this.dueTime <= (isGap ? time : resampler.reach)) {
      const at = Math.floor(this.dueTime);
      this.dueTime += connection.books[Tier.near].frameMs * pace + this.phaseStep(at, isGap);
      this.send(isGap ? pose : resampler.read(at), at);
    }
  }

  /** Sends exactly this pose as the next frame. */
  send(pose: Pose, time: number): void {
    this.sendFrame(this.encoder.encode(pose), time);
    this.keep(pose);
  }

  /** Notes a pose that cannot be sent now. */
  keep(pose: Pose): void {
    (this.latest ??= new Pose()).copy(pose);
  }

  /** Starts a new stream after a reconnection, so that even someone who holds still is seen again. */
  begin(): void {
    const { books, clock } = this.connection;
    this.encoder = new StreamEncoder(books[Tier.near]);
    this.resampler.time = -Infinity;
    this.sentTime = -1;
    this.sequence = 0;
    try {
      if (!this.latest) return;
      // The face, the gaze and the speech may have been turned off since, on a page that draws no frames.
      fadeExpression(this.latest, 0);
      this.send(this.latest, clock.now());
    } catch {
      // Whoever gives poses that cannot travel is told so by the next one.
    }
  }

  /** Sends a frame that was encoded earlier. The first, and the first after the room asks for a restart, must be a keyframe. */
  sendFrame(frame: Frame, time: number): void {
    const { connection } = this;
    this.sentTime = Math.max(Math.round(time), this.sentTime + 1);
    // An earlier server takes no scaling, and shows an ordinary body on the same spot.
    if (frame.scaling && !connection.limits.scale) frame.scaling = undefined;
    connection.sendPose(
      writePoseMessage(this.message, frame, this.sequence++, this.sentTime, connection.link.takeAck()),
      frame.scaling !== undefined,
    );
  }

  restart(): void {
    this.encoder.restart();
  }

  /** A frame that just misses the server's tick waits a whole one, so frames are timed to arrive just before it. The first of a stream did not wait for a pose, as later ones will. */
  private phaseStep(frameTime: number, isFirst: boolean): number {
    const { clock, books } = this.connection;
    const { frameMs } = books[Tier.near];
    const wait = Math.min(clock.now() - frameTime + (isFirst ? MOST_AHEAD_MS : 0), frameMs / 2);
    this.longestWait = isFirst
      ? wait
      : this.longestWait + clamp(wait - this.longestWait, -WAIT_FALL_MS, WAIT_RISE_MS);
    const margin = Math.max(TICK_MARGIN_MS, Math.min(JITTER_FACTOR * clock.jitter, MOST_JITTER_MARGIN_MS));
    const arrival = frameTime + this.longestWait + clock.roundTrip / 2 + margin;
    const step = Math.round(arrival / frameMs) * frameMs - arrival;
    return isFirst ? step : clamp(step, -MAX_PHASE_STEP_MS, MAX_PHASE_STEP_MS);
  }
}
