// What a member is with any renderer, or none. Nothing here imports three.js.
import {
  Joints,
  Pose,
  type Appearance,
  type MicrophoneStatus,
  type Role,
  type Seat,
  type TierName,
  type VoiceReach,
} from '@kinroom/core';
import { SlotReader, type Data, type MemberInfo, type Placement } from '@kinroom/solver-worker';

/** What a `Member` and a `HeadlessMember` have in common: all that needs no renderer. */
export interface BaseMember {
  /** Their key in `room.members`. It changes if they join afresh, as after a long drop. */
  readonly id: number;
  /** Their Colyseus session id, for finding them in your own state. It changes with `id`. */
  readonly sessionId: string;
  /** Stays the same for a person from join to join. Blocks and bans go by it. */
  readonly identity: string;
  /** Whether they may moderate. It comes from their token, or from the server's `authenticate`. */
  readonly role: Role;
  /** Their connection has dropped and their place is being kept, or their page or XR session is hidden. */
  readonly away: boolean;
  /** Whether a moderator has muted them. */
  readonly muted: boolean;
  /** Whether their microphone is `on`, `muted` by themselves, or `off`. Undefined if their client or the server is too old to say. */
  readonly microphone: MicrophoneStatus | undefined;
  /** `room` if the server has everyone hear them, at full level. */
  readonly voiceReach: VoiceReach;
  /** The voice group that they share with the wearer, and that alone hears them. Other groups are not told. */
  readonly voiceGroup: string | undefined;
  /**
   * Whether they are talking, by their microphone, an attached voice or `setSpeaking`. False while muted or
   * away.
   */
  readonly speaking: boolean;
  /** Whether the wearer has blocked them. */
  readonly blocked: boolean;
  /** Whether they are inside the wearer's personal space, and so not drawn. */
  readonly intruding: boolean;
  /** What the room has seated them on. A change brings a `seat` event. */
  readonly seat: Seat | undefined;
  /** Any text, and not unique. Show it as text, never as markup. */
  readonly name: string;
  /** Their key-value data. By default only they and the server may change it. */
  readonly data: Data;
  /** False until their first pose has come, and while a block hides them. They are not drawn without one. */
  readonly hasPose: boolean;
  /** Their own pose, before it is fitted to an avatar. Each frame overwrites it. */
  readonly pose: Pose;
  /** How many times their own size they are, from 0.1 to 10: the scale of their player rig, as last shown. */
  readonly scale: number;
  /** When the pose was captured, in milliseconds on the clock of `performance.timeOrigin + performance.now()`. */
  readonly poseTime: number;
  /** The level of detail at which their pose is being received. */
  readonly tier: TierName;
  /** What they wear. It shows once it has loaded. */
  readonly appearance: Appearance;
}

/** Who is in a room. */
export interface BaseMemberList<State = BaseMemberState> {
  readonly local: State;
  /** By id. */
  readonly remote: ReadonlyMap<number, State>;
}

/** The page's mutable state of one member. */
export class BaseMemberState implements BaseMember {
  id = 0;
  sessionId = '';
  name = '';
  identity = '';
  role: Role = 'member';
  away = false;
  muted = false;
  microphone: MicrophoneStatus | undefined;
  voiceReach: VoiceReach = 'near';
  voiceGroup: string | undefined;
  speaking = false;
  /** Whether the server says that they are speaking. */
  reportedSpeaking = false;
  /** Whether the app has attached a voice to them. It then decides `speaking`, and the server does not. */
  hasAttachedVoice = false;
  blocked = false;
  /** Whether either of them and the local member blocks the other. */
  hidden = false;
  intruding = false;
  seat: Seat | undefined;
  appearance: Appearance;
  data!: Data;
  readonly pose = new Pose();
  /** The worker's last pose of them: in their platform's space, or else in world space. */
  readonly received = new Pose();
  readonly slot = new SlotReader(this.received);
  /** Whether `received` is on a platform. */
  isRiding = false;
  hasPose = false;
  poseTime = 0;
  tier: TierName = 'near';
  private cachedJoints: Joints | undefined;
  private jointsAreCurrent = false;

  constructor(info: MemberInfo) {
    this.appearance = info.appearance;
    this.setStatus(info);
  }

  get scale(): number {
    return this.pose.scale;
  }

  /** Copies all of `info` but the appearance, which has an event of its own. */
  setStatus(info: MemberInfo): void {
    this.reportedSpeaking = info.speaking ?? false;
    const speaking = this.hasAttachedVoice
      ? this.speaking && !info.muted && !info.hidden
      : this.reportedSpeaking;
    Object.assign(this, info, { appearance: this.appearance, speaking });
    if (this.hidden) this.hasPose = this.isRiding = false;
  }

  /** Call it once `pose` is this frame's. With a `platform`, `pose` is taken from its space to the world's. */
  place(platform?: Placement): void {
    if (platform) this.pose.transform(platform.position, platform.rotation);
    this.hasPose = true;
    this.jointsAreCurrent = false;
  }

  /** The joints of `pose`, in world space. Drawing needs none, so they are worked out only when asked for. */
  currentJoints(): Joints {
    this.cachedJoints ??= new Joints();
    if (!this.jointsAreCurrent) this.cachedJoints.update(this.pose);
    this.jointsAreCurrent = true;
    return this.cachedJoints;
  }
}
