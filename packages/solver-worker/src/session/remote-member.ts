import {
  PLACE_INTERVAL_MS,
  Place,
  Pose,
  StreamDecoder,
  Tier,
  applyScaling,
  type Appearance,
  type BundleReader,
  type Codebook,
  type Role,
  type Shape,
} from '@kinroom/core';
import { Playout } from '../playout/playout.ts';
import { poseAtPlace } from '../playout/place-pose.ts';
import type { RemoteSeat } from '../playout/remote-seat.ts';
import type { MemberInfo } from './events.ts';

const decoded = new Pose();
const place = new Place();

/** Milliseconds between a tier's frames. */
export function intervalOf(tier: number, books: readonly Codebook[], pace: number): number {
  return Math.max(books[tier]?.frameMs ?? PLACE_INTERVAL_MS, pace * books[Tier.near].frameMs);
}

/** Someone else in the room: what the roster says of them, and their decoders and jitter buffer. */
export class RemoteMember implements MemberInfo {
  readonly id: number;
  readonly name: string;
  readonly sessionId: string = '';
  readonly identity: string = '';
  appearance: Appearance;
  role: Role = 'member';
  away = false;
  muted = false;
  microphone: MemberInfo['microphone'];
  voiceReach: MemberInfo['voiceReach'] = 'near';
  blocked = false;
  hidden = false;
  speaking = false;
  /** Made when their first frame comes. */
  playout: Playout | undefined;
  /** What they sit on, or have just left. */
  seat: RemoteSeat | undefined;
  private readonly decoders: (StreamDecoder | undefined)[] = [];
  private shape: Shape | undefined;

  constructor(entry: Pick<MemberInfo, 'id' | 'name' | 'appearance'> & Partial<MemberInfo>) {
    this.id = entry.id;
    this.name = entry.name;
    this.appearance = entry.appearance;
    Object.assign(this, entry);
  }

  /** A copy without the streams, which can cross to another thread. */
  info(): MemberInfo {
    const { id, sessionId, name, identity, role, away, muted, blocked, hidden, speaking, appearance } = this;
    const { microphone, voiceReach } = this;
    return {
      id,
      sessionId,
      name,
      identity,
      role,
      away,
      muted,
      blocked,
      hidden,
      speaking,
      appearance,
      microphone,
      voiceReach,
    };
  }

  /** Their next frame is a keyframe, perhaps on another clock and with other tables. */
  forgetStreams(): void {
    this.playout = undefined;
    this.decoders.length = 0;
  }

  /** Decodes one entry of a bundle. The pose is valid until any member's next. */
  decode(
    { tier, isKeyframe, bytes, from, end, scaling }: BundleReader,
    books: readonly Codebook[],
  ): Pose | undefined {
    if (tier === Tier.place)
      applyScaling(poseAtPlace(decoded, place.read(bytes.subarray(from, end)), this.shape), scaling);
    else {
      const decoder = (this.decoders[tier] ??= new StreamDecoder(books[tier]));
      if (!decoder.decode(isKeyframe, bytes, from, end, scaling)) return undefined;
      decoder.state.toPose(decoded);
    }
    this.shape = decoded.shape;
    if (tier === Tier.place) this.seat?.sitAtPlace(decoded);
    return decoded;
  }

  /** `pace` is how many near frames apart the room has senders send. */
  play(
    pose: Pose,
    { tier, time, isKeyframe }: BundleReader,
    books: readonly Codebook[],
    pace: number,
    now: number,
  ): void {
    const intervalMs = intervalOf(tier, books, pace);
    const startsStream = isKeyframe || (tier === Tier.place && this.playout?.tier !== Tier.place);
    (this.playout ??= new Playout()).add(pose, tier, intervalMs, time, now, startsStream);
  }
}
