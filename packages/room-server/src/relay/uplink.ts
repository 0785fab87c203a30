import {
  SCALE_RANGE,
  SCALE_STEPS_AT,
  SCALING_STEPS,
  SEQUENCE_COUNT,
  StreamDecoder,
  StreamError,
  TokenBucket,
  clamp,
  type Codebook,
  type PoseMessage,
} from '@kinroom/core';

/** A sender's rate limit: twice the near tier's rate, with a burst for the frames that follow a stall. */
const FRAMES_A_SECOND = 60;
const LEAST_BURST = 180;
/** In frames. */
const KEYFRAME_COST = 6;
const MAX_AHEAD_MS = 1000;

/** One sender's incoming pose stream. Decoding it checks it, and gives the pose from which the other tiers are made. */
export class Uplink {
  readonly decoder: StreamDecoder;
  /** The frames accepted since the last tick. */
  readonly arrived: PoseMessage[] = [];
  /** The newest pose's capture time, in milliseconds on the room's clock. */
  time = -1;
  /** The sequence number that must come next; -1 while only a keyframe is accepted. */
  private expected = -1;
  /** The newest frame's time as its sender gave it. */
  private claimedTime = -1;
  private readonly frames: TokenBucket;

  constructor(book: Codebook, burstSeconds: number) {
    this.frames = new TokenBucket(Math.max(LEAST_BURST, burstSeconds * FRAMES_A_SECOND), FRAMES_A_SECOND);
    this.decoder = new StreamDecoder(book);
  }

  get isAwaitingKeyframe(): boolean {
    return this.expected < 0;
  }

  /** Throws `StreamError` with the cause if the message is refused. Listeners then keep the last good pose. */
  accept(message: PoseMessage, now: number, scales: readonly number[] = SCALE_RANGE): void {
    if (!message.isKeyframe && message.sequence !== this.expected)
      throw new StreamError('it is out of order');
    if (message.time <= this.claimedTime) throw new StreamError('its time is not after the last');
    if (message.time > now + MAX_AHEAD_MS) throw new StreamError('its time is in the future');
    if (!this.frames.take(now, message.isKeyframe ? KEYFRAME_COST : 1))
      throw new StreamError('poses are coming too fast');
    const { isKeyframe, bytes, scaling } = message;
    // A scaling is about the ground under the hips, so a clamped member still stands where they stood.
    if (scaling)
      scaling[SCALE_STEPS_AT] = Math.round(
        clamp(scaling[SCALE_STEPS_AT], scales[0] * SCALING_STEPS, scales[1] * SCALING_STEPS),
      );
    if (!this.decoder.decode(isKeyframe, bytes, 0, bytes.length, scaling))
      throw new StreamError('it holds no valid pose');
    this.expected = (message.sequence + 1) % SEQUENCE_COUNT;
    this.claimedTime = message.time;
    // Listeners need rising times, even when a sender restarts on an earlier clock.
    this.time = message.time = Math.max(message.time, this.time + 1);
    this.arrived.push(message);
  }

  /** Call when the sender reconnects: it starts a new stream, and may have set its clock back. */
  restart(): void {
    this.claimedTime = -1;
    this.awaitKeyframe();
  }

  /** Call after a refusal: the frames that follow it cannot be decoded until a keyframe. */
  awaitKeyframe(): void {
    this.expected = -1;
  }
}
