import {
  BONE_COUNT,
  DEFAULT_MAX_HEIGHT,
  Joint,
  PARENTS,
  quat,
  vec3,
  type BoneName,
  type JointName,
} from '@kinroom/core';
import type { MemberInfo, Placement } from '@kinroom/solver-worker';
import { Box3, Mesh, MeshBasicMaterial, Object3D, Quaternion, Vector3, type Color } from 'three';
import type { CrowdAvatar } from '../render/crowd/crowd-avatar.ts';
import type { Figure } from '../render/figure/figure.ts';
import { BaseMemberState, type BaseMember, type BaseMemberList } from './base-member.ts';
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
export interface Member extends BaseMember {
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

export type MemberList = BaseMemberList<MemberState>;

const point = vec3.create();
const rotation = quat.create();

function indexOf(joint: string): number {
  if (!Object.hasOwn(Joint, joint)) throw new RangeError(`${JSON.stringify(joint)} is not a humanoid joint`);
  return Joint[joint as JointName];
}

/** The page's mutable state of one member. Apps see it as a `Member`. */
export class MemberState extends BaseMemberState implements Member {
  readonly object: CrowdAvatar;
  figure: Figure | undefined;
  /** The room's `maxAvatarHeight`. */
  maxHeight = DEFAULT_MAX_HEIGHT;
  drawing!: Drawing;
  /** Made when the app first asks for something of it. */
  drawn: DrawnAvatar | undefined;
  /** The world rotation of `object`: their platform's, or the identity. */
  private readonly turn = quat.create();
  private readonly anchors: { joint: number; object: Object3D }[] = [];

  constructor(info: MemberInfo, avatar: CrowdAvatar) {
    super(info);
    this.object = avatar;
    avatar.isWithheld = true;
  }

  jointPosition(joint: JointName | 'eyes', out = new Vector3()): Vector3 {
    const { positions } = this.currentJoints();
    if (joint !== 'eyes') return out.fromArray(positions[indexOf(joint)]);
    return out.fromArray(vec3.lerp(point, positions[Joint.leftEye], positions[Joint.rightEye], 0.5));
  }

  jointRotation(bone: BoneName, out = new Quaternion()): Quaternion {
    return out.fromArray(this.rotationOf(indexOf(bone)));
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
  override place(platform?: Placement): void {
    super.place(platform);
    quat.copy(this.turn, platform?.rotation ?? quat.IDENTITY);
    this.object.quaternion.fromArray(this.turn);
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
}
