import {
  BODY_BONE_COUNT,
  FAR,
  Joint,
  Joints,
  MID,
  NEAR,
  PLACE_INTERVAL_MS,
  Pose,
  PoseFlag,
  StreamEncoder,
  StreamError,
  Tier,
  vec3,
  writeBundleEntry,
  writeKeyframe,
  type ByteWriter,
  type Frame,
} from '@kinroom/core';
import { PlaceStream } from './place-stream.ts';
import { VoiceUplink } from './voice-uplink.ts';
import { Uplink } from './uplink.ts';
import type { Viewpoint } from './viewpoint.ts';

/** The near tier without the face and the speaking flag, which would give away private speech. It is sent as `near`. */
export const FACELESS = 4;
export const TIER_COUNT = 5;
/** The tier that a listener is told. */
export const wireTier = (tier: number): number => (tier === FACELESS ? Tier.near : tier);
/** The codebooks by tier. The last tier, `place`, has none. */
export const TIER_CODEBOOKS = [NEAR, MID, FAR];
/** By tier: milliseconds between frames. */
const INTERVALS = [...TIER_CODEBOOKS.map((book) => book.frameMs), PLACE_INTERVAL_MS, NEAR.frameMs];

/** The most that a head moves between two updates. A longer step means that its coordinate space has changed. */
const STEP_METRES = 1.5;
/** The most frames forwarded in one tick. A larger backlog is replaced by a keyframe of its last frame. */
const MAX_FRAMES_A_TICK = 20;
/** How early a near frame may be and still become a slower tier's next frame: half an interval. */
const EARLY_MS = NEAR.frameMs / 2;
/** The age at which a pose is too old to show. */
const STALE_MS = 1000;
/** How long stale frames are withheld in the hope that fresh ones follow. */
const LONGEST_WAIT_MS = 400;
const HEAD_INTERVAL_MS = 200;
/** Bytes a second by tier, until a sender's own have been measured, and how long they are averaged over. */
const USUAL_COSTS = [850, 330, 110, 0, 850];
const COST_MS = 2000;
/** How long a speaker takes to lose listeners' attention. People talk in turns, and tiers should not follow each. */
const ATTENTION_MS = 8000;

const pose = new Pose();
const FALLBACK = new Pose();
const joints = new Joints();

/** Encodes `pose`, or a default pose if it is out of this tier's range, so that one sender cannot stop the room. */
function encodeSafely(encoder: StreamEncoder): Frame {
  try {
    return encoder.encode(pose);
  } catch (error) {
    if (!(error instanceof StreamError)) throw error;
    return encoder.encode(FALLBACK);
  }
}

/** One sender's stream at each tier, with its keyframes and its cost. Each is encoded once, for all listeners. */
export class SenderStreams {
  readonly id: number;
  readonly slot: number;
  readonly uplink: Uplink;
  readonly places: PlaceStream;
  readonly voice: VoiceUplink;
  /** The head's position in metres, in the space of `platform`. */
  readonly position = vec3.create();
  /** The head's forward direction, in the same space. */
  readonly facing = vec3.create();
  /** The head's last known position in the world. */
  readonly worldPosition = vec3.create();
  platform = 0;
  scale = 1;
  /** 1 while their pose says that they speak, and then falling to 0. It is 0 while they are muted. */
  attention = 0;
  /** The time of the tick that had their first pose. */
  arrivedAt = Infinity;
  isMuted = false;
  /** Whether their voice is heard by everyone, at any distance. */
  reachesRoom = false;
  /** The group that alone hears them. */
  group: string | undefined;
  /** Their voice's faintness at the last tick. */
  faintness = 1;
  /** By tier: how many listeners follow its stream. One that nobody follows is not encoded. */
  readonly followers = new Int32Array(TIER_COUNT);
  /** By tier, in bytes a second. */
  readonly costs = Float64Array.from(USUAL_COSTS);
  /** Whether this tick's near entries begin with a keyframe. */
  startsWithKeyframe = false;
  private readonly encoders = [
    undefined,
    new StreamEncoder(MID),
    new StreamEncoder(FAR),
    undefined,
    undefined,
  ];
  /** By tier: the capture time of its last pose, and the time of the tick that encoded it. */
  private readonly times = new Float64Array(TIER_COUNT).fill(-Infinity);
  private readonly madeAt = new Float64Array(TIER_COUNT);
  /** By tier: a keyframe of its current state, if one has been made, and when the last was made. */
  private readonly keyframes: (Frame | undefined)[] = Array.from({ length: TIER_COUNT }, () => undefined);
  private readonly keyframeAt = new Float64Array(TIER_COUNT).fill(-Infinity);
  /** The capture time of the pose that `position` and `facing` come from. */
  private headTime = -Infinity;
  /** Whether `position` is a world position: on no platform, or on one whose space was the world's on boarding. */
  private isInWorldSpace = true;
  /** The tick at which stale frames began to arrive. */
  private staleSince: number | undefined;

  constructor(id: number, slot: number, burstSeconds: number) {
    this.id = id;
    this.slot = slot;
    this.places = new PlaceStream(id);
    this.uplink = new Uplink(NEAR, burstSeconds);
    this.voice = new VoiceUplink(burstSeconds);
  }

  get hasPose(): boolean {
    return this.headTime > -Infinity;
  }

  /** Whether the listener is outside their group. */
  isPrivateTo(listener: Viewpoint): boolean {
    return this.group !== undefined && this.group !== listener.group;
  }

  /** Takes a rider's word for where their head is in the world, which their poses do not say. */
  placeInWorld(position: readonly [number, number, number]): void {
    if (this.platform === 0) return;
    this.isInWorldSpace = false;
    vec3.set(this.worldPosition, ...position);
  }

  /**
   * Appends each stream's entries for this tick to `out`, and their bounds to `spans` from `at`. Returns whether
   * `places` has one to offer.
   */
  writeEntries(out: ByteWriter, spans: Int32Array, at: number, tickTime: number, elapsed: number): boolean {
    const { uplink } = this;
    const { state, started } = uplink.decoder;
    const isSpeaking = (state.flags & PoseFlag.speaking) !== 0 && tickTime - uplink.time < STALE_MS;
    this.attention = this.isMuted ? 0 : isSpeaking ? 1 : Math.max(0, this.attention - elapsed / ATTENTION_MS);
    if (!started || this.isCatchingUp(tickTime)) {
      spans.fill(out.length, at, at + TIER_COUNT + 1);
      return false;
    }
    this.arrivedAt = Math.min(this.arrivedAt, tickTime);
    const hasPlace = this.isDue(Tier.place, tickTime);
    // The far tier needs the pose decoded about as often, so the head waits for it.
    const hasFar = this.followers[Tier.far] > 0;
    let isDecoded =
      hasPlace || (hasFar ? this.isDue(Tier.far, tickTime) : uplink.time - this.headTime >= HEAD_INTERVAL_MS);
    if (isDecoded) this.updateHead(hasPlace ? BODY_BONE_COUNT : Joint.head + 1);
    if (hasPlace) {
      this.noteMade(Tier.place, tickTime);
      this.places.take(pose, joints, state.scaling, uplink.time, tickTime);
    }
    spans[at] = out.length;
    this.writeNear(out, tickTime);
    for (let tier = 1; tier < TIER_COUNT; tier++) {
      spans[at + tier] = out.length;
      if (this.followers[tier] === 0 || !this.isDue(tier, tickTime)) continue;
      if (!isDecoded) state.toPose(pose);
      isDecoded = true;
      writeBundleEntry(out, this.id, tickTime - uplink.time, wireTier(tier), this.make(tier, tickTime));
    }
    spans[at + TIER_COUNT] = out.length;
    const weight = Math.min(1, elapsed / COST_MS);
    for (let tier = 0; tier < TIER_COUNT && elapsed > 0; tier++) {
      const cost = (1000 * (spans[at + tier + 1] - spans[at + tier])) / elapsed;
      if (tier === Tier.near || this.followers[tier] > 0)
        this.costs[tier] += (cost - this.costs[tier]) * weight;
    }
    return hasPlace || this.places.retry(tickTime);
  }

  /**
   * Whether a listener can have a keyframe this tick. One costs as much as several frames, so a tier makes a new one
   * only every `gapMs`, and the near tier twice as often.
   */
  offersKeyframe(tier: number, tickTime: number, gapMs: number): boolean {
    const since = tickTime - this.keyframeAt[tier];
    const isCached = this.followers[tier] > 0 && this.keyframes[tier] !== undefined;
    return isCached || since >= (wireTier(tier) === Tier.near ? gapMs / 2 : gapMs);
  }

  /** Appends a keyframe of a stream's current state. It includes this tick's entries, and so replaces them. */
  writeKeyframe(out: ByteWriter, tier: number, tickTime: number): void {
    const { uplink, keyframes, times } = this;
    if (tier === FACELESS) this.encoders[tier] ??= new StreamEncoder(NEAR);
    if (this.followers[tier] === 0 || !keyframes[tier]) this.keyframeAt[tier] = tickTime;
    if (tier !== Tier.near && this.followers[tier] === 0 && times[tier] < uplink.time) {
      this.encoders[tier]!.restart();
      uplink.decoder.state.toPose(pose);
      this.make(tier, tickTime);
    }
    const { state } = this.encoders[tier] ?? uplink.decoder;
    keyframes[tier] ??= { isKeyframe: true, bytes: writeKeyframe(state), scaling: state.scaling };
    writeBundleEntry(
      out,
      this.id,
      tickTime - (tier === Tier.near ? uplink.time : times[tier]),
      wireTier(tier),
      keyframes[tier],
    );
  }

  /** Whether to withhold this tick's frames. After a stall a sender's old frames come first, and must not be shown. */
  private isCatchingUp(tickTime: number): boolean {
    const { arrived, time } = this.uplink;
    if (this.hasPose && arrived.length > 0 && tickTime - time > STALE_MS) this.staleSince ??= tickTime;
    if (
      this.staleSince === undefined ||
      tickTime - time <= STALE_MS ||
      tickTime - this.staleSince > LONGEST_WAIT_MS
    )
      return false;
    this.keyframes[Tier.near] = undefined;
    this.startsWithKeyframe = false;
    return true;
  }

  private writeNear(out: ByteWriter, tickTime: number): void {
    const { arrived } = this.uplink;
    const skips = arrived.length > MAX_FRAMES_A_TICK || this.staleSince !== undefined;
    this.staleSince = undefined;
    this.startsWithKeyframe = skips || (arrived.length > 0 && arrived[0].isKeyframe);
    if (arrived.length > 0) this.keyframes[Tier.near] = undefined;
    if (skips) this.writeKeyframe(out, Tier.near, tickTime);
    else for (const frame of arrived) writeBundleEntry(out, this.id, tickTime - frame.time, Tier.near, frame);
    arrived.length = 0;
  }

  private isDue(tier: number, tickTime: number): boolean {
    const newer = this.uplink.time - this.times[tier];
    // A sender who has stopped sending still gets their last pose encoded.
    const isOverdue = newer > 0 && tickTime - this.madeAt[tier] > 2 * INTERVALS[tier];
    return newer >= INTERVALS[tier] - EARLY_MS || isOverdue;
  }

  private noteMade(tier: number, tickTime: number): void {
    this.times[tier] = this.uplink.time;
    this.madeAt[tier] = tickTime;
  }

  /** The tier's next frame, from `pose`. */
  private make(tier: number, tickTime: number): Frame {
    this.noteMade(tier, tickTime);
    // These streams are shared with listeners outside the group.
    if (this.group !== undefined) {
      pose.speaking = false;
      pose.faceSet = 'none';
      pose.face.fill(0);
    }
    const frame = encodeSafely(this.encoders[tier]!);
    this.keyframes[tier] = frame.isKeyframe ? { ...frame } : undefined;
    return frame;
  }

  /** Leaves the newest pose in `pose`, and its first `bones` in `joints`. */
  private updateHead(bones: number): void {
    const { hasPose } = this;
    this.headTime = this.uplink.time;
    joints.update(this.uplink.decoder.state.toPose(pose), 0, bones);
    vec3.copy(this.position, joints.positions[Joint.head]);
    vec3.rotate(this.facing, joints.rotations[Joint.head], vec3.Z);
    if (pose.platform !== this.platform)
      this.isInWorldSpace =
        pose.platform === 0 ||
        !hasPose ||
        vec3.distance(this.position, this.worldPosition) < STEP_METRES * pose.scale;
    this.platform = pose.platform;
    this.scale = pose.scale;
    if (this.isInWorldSpace) vec3.copy(this.worldPosition, this.position);
  }
}
