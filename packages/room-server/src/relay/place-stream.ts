import {
  ByteWriter,
  PLACE_INTERVAL_MS,
  Place,
  Tier,
  vec3,
  writeBundleEntry,
  type Frame,
  type Joints,
  type Pose,
  type Scaling,
} from '@kinroom/core';

/** The metres of error that a radian of heading counts as, and a second of waiting. */
const METRES_A_RADIAN = 0.3;
const METRES_A_SECOND = 0.25;
/** What a first place, a teleport or a change of platform or scale counts as. No movement counts as more. */
const MOST_METRES = 10;
/** A move this long is led in by the place before it, if that was left out. */
const LED_IN_METRES = 0.25;
/** A newcomer's first places all count as the most, since a datagram may reach a listener before the roster does. */
const FIRST_PLACES = 3;

const place = new Place();
const bytes = new ByteWriter();

/** One sender's places. One is taken each second, and in a large room only some of them are sent. */
export class PlaceStream {
  /** The time of the tick that last sent one. */
  sentAt = -Infinity;
  /** How wrong listeners will be if the newest is left out, in metres. */
  urgency = 0;
  private readonly id: number;
  private newest: (Frame & { time: number }) | undefined;
  /** The one before, if it was left out. */
  private leftOut: PlaceStream['newest'];
  private isNewestSent = false;
  private sentCount = 0;
  /** The time of the tick that last offered one. */
  private offeredAt = 0;
  /** The last one sent. */
  private readonly sent = new Place();
  private sentScale = NaN;
  /** In metres: from the last one sent to the newest, and to it from the one sent before. */
  private moved = 0;
  private lastMoved = 0;
  private scale = 1;

  constructor(id: number) {
    this.id = id;
  }

  /** `joints` must hold the pose's body. `time` is when it was captured. */
  take(pose: Pose, joints: Joints, scaling: Scaling | undefined, time: number, tickTime: number): void {
    const { sent } = this;
    this.leftOut = this.isNewestSent ? undefined : this.newest;
    this.isNewestSent = false;
    this.offeredAt = tickTime;
    this.scale = pose.scale;
    place.setFrom(pose, joints);
    this.newest = { isKeyframe: false, bytes: place.write(bytes).slice(), scaling: scaling?.slice(), time };
    this.moved = vec3.distance(place.position, sent.position);
    const turn = place.heading - sent.heading;
    const turned = Math.abs(Math.atan2(Math.sin(turn), Math.cos(turn)));
    const isBreak =
      this.sentCount < FIRST_PLACES ||
      (place.teleports & 255) !== sent.teleports ||
      place.platform !== sent.platform ||
      pose.scale !== this.sentScale;
    // Listeners carry a walker on, so the stop matters as much as the last step did.
    const error = isBreak ? MOST_METRES : Math.max(this.moved, this.lastMoved) + METRES_A_RADIAN * turned;
    const waited = Math.min(tickTime - this.sentAt, 1000 * PLACE_INTERVAL_MS) / 1000;
    this.urgency = Math.min(error, MOST_METRES) + METRES_A_SECOND * waited;
  }

  /** Whether to offer the newest again, because it was left out and the sender has stopped sending. */
  retry(tickTime: number): boolean {
    const waited = tickTime - this.offeredAt;
    if (!this.newest || this.isNewestSent || waited < 2 * PLACE_INTERVAL_MS) return false;
    this.offeredAt = tickTime;
    this.urgency += (METRES_A_SECOND * waited) / 1000;
    // The flag keeps its age out of listeners' measure of their link.
    this.newest.isKeyframe = true;
    return true;
  }

  /** Appends the newest, for all listeners at this tier. */
  send(out: ByteWriter, tickTime: number): void {
    const { leftOut, moved } = this;
    if (leftOut && moved > LED_IN_METRES) {
      // The flag keeps its age out of listeners' measure of their link.
      leftOut.isKeyframe = true;
      writeBundleEntry(out, this.id, tickTime - leftOut.time, Tier.place, leftOut);
    }
    this.writeNewest(out, tickTime);
    this.lastMoved = Number.isNaN(this.sentScale) ? 0 : moved;
    this.sent.read(this.newest!.bytes);
    this.sentScale = this.scale;
    this.sentAt = tickTime;
    this.sentCount++;
    this.isNewestSent = true;
  }

  writeNewest(out: ByteWriter, tickTime: number): void {
    const { newest } = this;
    if (newest) writeBundleEntry(out, this.id, tickTime - newest.time, Tier.place, newest);
  }
}
