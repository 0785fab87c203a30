import {
  BONE_COUNT,
  DEFAULT_MAX_HEIGHT,
  Joint,
  Joints,
  PARENTS,
  Pose,
  quat,
  vec3,
  type Appearance,
  type BoneName,
  type JointName,
  type MicrophoneStatus,
  type Role,
  type Seat,
  type TierName,
  type VoiceReach,
} from '@kinroom/core';
import { SlotReader, type Data, type MemberInfo, type Placement } from '@kinroom/solver-worker';
import { Box3, Mesh, MeshBasicMaterial, Object3D, Quaternion, Vector3, type Color } from 'three';
import type { CrowdAvatar } from '../render/crowd/crowd-avatar.ts';
import type { Figure } from '../render/figure/figure.ts';
import { AVATAR_ANCHORS, DrawnAvatar, type Drawing } from './drawn-avatar.ts';

/**
 * One person in a room. Positions and rotations are as last shown, in the room's space: that of the `scene` given to
 * `joinRoom`, which is the world's while it is at the origin.
 * @example
 * ```ts
 * import { Mesh, SphereGeometry, Vector3 } from 'three';
 *
 * member.anchor('rightGrip').add(new Mesh(new SphereGeometry(0.05))); // a ball in the avatar's hand
 *
 * const head = member.jointPosition('head', new Vector3());
 * const metres = head.distanceTo(room.me.jointPosition('head'));
 * ```
 */
export interface Member {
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
  /**
   * What this page draws them as: their uploaded or whole `avatar`, their `outfit` from the wardrobe, or a
   * `placeholder` while neither has loaded. A change brings a `dressed` event.
   */
  readonly shownAs: 'avatar' | 'outfit' | 'placeholder';
  /** The level of detail that the crowd draws them at, from 0 for the finest. Undefined while it does not draw them. */
  readonly level: number | undefined;
  /** Follows their hips, and has their scale. Set its `visible` to false to hide them: kinroom never changes it. */
  readonly object: Object3D;
  /**
   * How much of them this page draws, from 0 to 1. Their shadow and name tag fade with them, and what you attach does not.
   * Throws for any other value.
   * @default 1
   */
  opacity: number;
  /** Multiplies the colours of their avatar on this page. Change it in place, as by `member.tint.set('red')`. @default white */
  readonly tint: Color;
  /**
   * Stands for their avatar in a pass that selects meshes, such as an outline. It has no geometry of its own. It needs a
   * `WebGLRenderer`.
   */
  readonly mesh: Mesh;
  /** Their plain three.js skeleton and meshes, while they are not drawn with the crowd. */
  readonly figure: Figure | undefined;
  /**
   * Where a joint is, or the point between the `eyes`. Pass `out` to allocate nothing. Throws for an unknown
   * name.
   */
  jointPosition(joint: JointName | 'eyes', out?: Vector3): Vector3;
  /** A bone's rotation. Every bone's is the identity quaternion in a T-pose that faces +Z. */
  jointRotation(bone: BoneName, out?: Quaternion): Quaternion;
  /** How tall their avatar is drawn when they stand, in metres, with its hat or ears. */
  readonly height: number;
  /** A box around their avatar as it is drawn now. It is empty without a pose. Pass `out` to allocate nothing. */
  bounds(out?: Box3): Box3;
  /**
   * An object to attach children to, which grow and shrink with the member. A joint's follows the person. These follow the avatar as it is drawn:
   * - `headTop`: the top of its head, hat or ears, turned as the head is.
   * - `leftGrip`, `rightGrip`: the middle of its fist, with the axes of WebXR's grip space. -Z runs along a held rod
   *   toward the thumb, +Y roughly up the arm, and the back of the right hand faces +X, and of the left -X.
   */
  anchor(joint: JointName | 'headTop' | 'leftGrip' | 'rightGrip'): Object3D;
}

/** Who is in a room. */
export interface MemberList {
  readonly local: MemberState;
  /** By id. */
  readonly remote: ReadonlyMap<number, MemberState>;
}

const point = vec3.create();
const rotation = quat.create();

function indexOf(joint: string): number {
  if (!Object.hasOwn(Joint, joint)) throw new RangeError(`${JSON.stringify(joint)} is not a humanoid joint`);
  return Joint[joint as JointName];
}

/** The page's mutable state of one member. Apps see it as a `Member`. */
export class MemberState implements Member {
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
  readonly object: CrowdAvatar;
  appearance: Appearance;
  figure: Figure | undefined;
  /** The room's `maxAvatarHeight`. */
  maxHeight = DEFAULT_MAX_HEIGHT;
  drawing!: Drawing;
  data!: Data;
  /** Made when the app first asks for something of it. */
  drawn: DrawnAvatar | undefined;
  readonly pose = new Pose();
  /** The worker's last pose of them: in their platform's space, or else in world space. */
  readonly received = new Pose();
  readonly slot = new SlotReader(this.received);
  /** Whether `received` is on a platform. */
  isRiding = false;
  hasPose = false;
  poseTime = 0;
  tier: TierName = 'near';
  private joints: Joints | undefined;
  /** The world rotation of `object`: their platform's, or the identity. */
  private readonly turn = quat.create();
  private jointsAreCurrent = false;
  private readonly anchors: { joint: number; object: Object3D }[] = [];

  constructor(info: MemberInfo, avatar: CrowdAvatar) {
    this.appearance = info.appearance;
    this.object = avatar;
    avatar.isWithheld = true;
    this.setStatus(info);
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

  jointPosition(joint: JointName | 'eyes', out = new Vector3()): Vector3 {
    const { positions } = this.currentJoints();
    if (joint !== 'eyes') return out.fromArray(positions[indexOf(joint)]);
    return out.fromArray(vec3.lerp(point, positions[Joint.leftEye], positions[Joint.rightEye], 0.5));
  }

  jointRotation(bone: BoneName, out = new Quaternion()): Quaternion {
    return out.fromArray(this.rotationOf(indexOf(bone)));
  }

  get scale(): number {
    return this.pose.scale;
  }

  get opacity(): number {
    return this.object.opacity;
  }

  set opacity(share: number) {
    if (!(Number.isFinite(share) && share >= 0 && share <= 1))
      throw new RangeError(`opacity must be from 0 to 1, not ${String(share)}`);
    this.object.opacity = share;
  }

  get tint(): Color {
    return this.object.tint;
  }

  get mesh(): Mesh {
    const { object } = this;
    const { crowd } = this.drawing;
    if (!object.standIn) {
      object.add((object.standIn = new Mesh(undefined, new MeshBasicMaterial({ visible: false }))));
      void crowd.backend.loadPasses?.().then((passes) => passes.standFor(this, crowd));
    }
    return object.standIn;
  }

  get shownAs(): Member['shownAs'] {
    return this.drawing.shownAs;
  }

  get level(): number | undefined {
    return this.drawing.level;
  }

  get height(): number {
    return this.useDrawn().height * this.scale;
  }

  bounds(out = new Box3()): Box3 {
    return this.useDrawn().bounds(out);
  }

  anchor(name: string): Object3D {
    const onAvatar = (AVATAR_ANCHORS as readonly string[]).indexOf(name);
    if (onAvatar >= 0) return this.useDrawn().anchor(onAvatar);
    const joint = indexOf(name);
    let anchor = this.anchors.find((existing) => existing.joint === joint);
    if (!anchor) {
      this.anchors.push((anchor = { joint, object: new Object3D() }));
      this.object.add(anchor.object);
      this.moveAnchors();
    }
    return anchor.object;
  }

  /** Moves `object` and the anchors to `pose`. With a `platform`, `pose` is first taken from its space to the world's. */
  place(platform?: Placement): void {
    if (platform) this.pose.transform(platform.position, platform.rotation);
    quat.copy(this.turn, platform?.rotation ?? quat.IDENTITY);
    this.object.quaternion.fromArray(this.turn);
    this.hasPose = true;
    this.jointsAreCurrent = false;
    this.object.position.fromArray(this.pose.hips);
    this.object.scale.setScalar(this.pose.scale);
    if (this.anchors.length > 0) this.moveAnchors();
  }

  useDrawn(): DrawnAvatar {
    return (this.drawn ??= new DrawnAvatar(this.drawing));
  }

  private moveAnchors(): void {
    for (const { joint, object } of this.anchors) {
      object.position
        .fromArray(vec3.untransform(point, this.pose.hips, this.turn, this.currentJoints().positions[joint]))
        .divideScalar(this.pose.scale);
      object.quaternion.fromArray(quat.relative(rotation, this.turn, this.rotationOf(joint)));
    }
  }

  private rotationOf(joint: number): Float64Array {
    return this.currentJoints().rotations[joint < BONE_COUNT ? joint : PARENTS[joint]];
  }

  /** The joints of `pose`, in world space. Drawing needs none, so they are worked out only when asked for. */
  currentJoints(): Joints {
    this.joints ??= new Joints();
    if (!this.jointsAreCurrent) this.joints.update(this.pose);
    this.jointsAreCurrent = true;
    return this.joints;
  }
}
