import { easeAmount } from '@kinroom/core';
import { Group, MathUtils, Vector3, type Object3D } from 'three';
import type { Room } from '../../room/room.ts';
import { disposeMarks } from './marks.ts';
import { PullMarks } from './pull-marks.ts';
import { Steering } from './steering.ts';
import { TeleportArc } from './teleport-arc.ts';
import { Trajectory } from './trajectory.ts';
import { Vignette } from './vignette.ts';
import type { XrInputs } from './xr-inputs.ts';

const METRES_A_SECOND = 1.6;
/** The time constant with which a walk follows the ground. */
const CLIMB_SECONDS = 0.1;
const UP = new Vector3(0, 1, 0);

const head = new Vector3();
const origin = new Vector3();
const step = new Vector3();
const probe = new Vector3();

/** The options of `Locomotion`. */
export interface LocomotionOptions {
  /** With `smooth`, the left stick or hand walks. The right stick teleports either way. @default 'teleport' */
  movement?: 'teleport' | 'smooth';
  /** Of one snap turn. @default 45 */
  turnDegrees?: number;
  /** Whether the view narrows during a walk. @default true */
  vignette?: boolean;
  /** Whether one may stand at a place, in the space of the player rig's parent. @default everywhere */
  isWalkable?: (x: number, z: number) => boolean;
}

/**
 * Teleport, snap turns and walking, by controllers or bare hands. The person may stand anywhere in the
 * player rig, so every move is about the head.
 * @example
 * ```ts
 * import { Locomotion, XrInputs } from 'kinroom/client';
 *
 * const inputs = new XrInputs(renderer);
 * const locomotion = new Locomotion(inputs, camera.parent!, { isWalkable: (x, z) => Math.hypot(x, z) < 10 });
 * renderer.setAnimationLoop((time, xrFrame) => {
 *   inputs.update(time, xrFrame);
 *   locomotion.update(room);
 *   room.update(time, xrFrame);
 *   renderer.render(scene, camera);
 * });
 * ```
 */
export class Locomotion {
  /** Change its fields at any time. */
  readonly options: Required<LocomotionOptions>;
  /** Whether a teleport's arc shows. */
  isAiming = false;
  private readonly inputs: XrInputs;
  private readonly rig: Object3D;
  private readonly steering = new Steering();
  private readonly aim = new Trajectory();
  private readonly arc = new TeleportArc();
  private readonly pullMarks = new PullMarks();
  private readonly vignette: Vignette;
  private readonly inRig = new Group().add(this.pullMarks);
  private readonly lastWalkable = new Vector3();
  /** For this frame: whether there was a teleport, and the walking speed from 0 to 1. */
  private hasTeleported = false;
  private speed = 0;
  /** The room, while its `groundHeight` applies. */
  private uneven: Room | undefined;

  /** Adds its marks to the player rig and beside it. Throws for a bad option. */
  constructor(inputs: XrInputs, playerRig: Object3D, options: LocomotionOptions = {}) {
    const { movement = 'teleport', turnDegrees = 45, vignette = true, isWalkable = () => true } = options;
    if (movement !== 'teleport' && movement !== 'smooth')
      throw new RangeError(`movement must be teleport or smooth, not ${String(movement)}`);
    if (!Number.isFinite(turnDegrees))
      throw new RangeError(`turnDegrees must be a number, not ${turnDegrees}`);
    this.options = { movement, turnDegrees, vignette, isWalkable };
    this.inputs = inputs;
    this.rig = playerRig;
    this.vignette = new Vignette(inputs.renderer);
    this.inRig.add(this.vignette).visible = false;
    playerRig.add(this.inRig);
    playerRig.parent?.add(this.arc);
  }

  /** Call each frame, before `room.update`. A wearer who sits in `room` is not moved: aiming or walking stands them up. */
  update(room?: Room): void {
    const { inputs, options, steering, arc, rig } = this;
    steering.update(inputs, options.movement, inputs.seconds);
    this.isAiming = this.hasTeleported = false;
    this.speed = 0;
    this.uneven = room?.body.groundHeight && !room.body.riding && room.body.platform === 0 ? room : undefined;
    if (room?.me.seat) this.followSeated(room);
    else if (inputs.isActive) for (let side = 0; side < 2; side++) this.follow(side);
    if (arc.parent !== rig.parent) rig.parent?.add(arc);
    arc.show(this.isAiming ? this.aim : undefined);
    this.inRig.visible = inputs.isActive;
    this.pullMarks.update(steering);
    this.vignette.update(inputs, options.vignette ? this.speed : 0, this.hasTeleported, inputs.seconds);
  }

  /** Slides the player rig until the head is above a point in the space of its parent. */
  putHeadOver({ x, z }: Vector3): void {
    const now = this.fromRig(origin.copy(this.inputs.head));
    this.rig.position.x += x - now.x;
    this.rig.position.z += z - now.z;
  }

  /** Takes its marks out of the scene, and frees their GPU memory. */
  dispose(): void {
    disposeMarks(this.inRig);
    disposeMarks(this.arc);
  }

  private followSeated(room: Room): void {
    const { hands } = this.steering;
    const isRising = hands[0].isAiming || hands[1].isAiming || hands[0].walk.y > 0.5;
    if (!isRising) return;
    // The room refuses if it has locked the seat.
    room.body.stand().catch(() => {});
    // The same push must not go on to teleport.
    for (const hand of hands) hand.cancel();
  }

  private follow(side: number): void {
    const { rig, aim, inputs, options } = this;
    const { isAiming, hasLetGo, turn, walk } = this.steering.hands[side];
    const { rayOrigin, rayDirection } = inputs.hands[side];
    this.fromRig(head.copy(inputs.head));
    if (options.isWalkable(head.x, head.z)) this.lastWalkable.copy(head);
    if (isAiming) {
      this.isAiming = true;
      step.copy(rayDirection).applyQuaternion(rig.quaternion);
      aim.trace(this.fromRig(origin.copy(rayOrigin)), step, rig.position.y, rig.scale.y);
      aim.isWalkable =
        (!this.uneven || aim.landOn(this.groundAt)) && options.isWalkable(aim.landing.x, aim.landing.z);
    } else if (hasLetGo && aim.isWalkable) {
      // Letting go jerks the hand, so the landing is the one that was last shown.
      this.putHeadOver(aim.landing);
      if (this.uneven) rig.position.y = aim.landing.y;
      this.hasTeleported = true;
    } else if (turn !== 0) {
      rig.rotateOnWorldAxis(UP, -turn * MathUtils.degToRad(options.turnDegrees));
      this.putHeadOver(head);
    } else if (walk.x !== 0 || walk.y !== 0) {
      this.speed = walk.length();
      step.set(walk.x, 0, -walk.y).applyAxisAngle(UP, inputs.heading).applyQuaternion(rig.quaternion);
      this.walk(step.multiplyScalar(METRES_A_SECOND * rig.scale.y * inputs.seconds));
    }
  }

  /**
   * Walks, sliding along obstacles. Someone who has physically walked out of bounds is never pushed, and may walk
   * back.
   */
  private walk({ x, z }: Vector3): void {
    const { rig, lastWalkable } = this;
    const { isWalkable } = this.options;
    if (!isWalkable(head.x, head.z)) {
      if ((lastWalkable.x - head.x) * x + (lastWalkable.z - head.z) * z > 0) rig.position.add(step);
      return;
    }
    const across = this.canStepTo(head.x + x, head.z) ? x : 0;
    const along = this.canStepTo(head.x + across, head.z + z) ? z : 0;
    rig.position.x += across;
    rig.position.z += along;
    const rise = this.uneven ? this.groundAt(head.x + across, head.z + along) - rig.position.y : 0;
    if (Number.isFinite(rise)) rig.position.y += rise * easeAmount(this.inputs.seconds, CLIMB_SECONDS);
  }

  private canStepTo(x: number, z: number): boolean {
    if (!this.options.isWalkable(x, z)) return false;
    if (!this.uneven) return true;
    const rise = this.groundAt(x, z) - this.groundAt(head.x, head.z);
    return rise <= this.uneven.body.stepHeight * this.rig.scale.y;
  }

  /** The room's `groundHeight`, in the space of the player rig's parent. */
  private readonly groundAt = (x: number, z: number): number => {
    const { body, me } = this.uneven!;
    const { parent } = this.rig;
    const scene = me.object.parent;
    probe.set(x, 0, z);
    parent?.localToWorld(probe);
    scene?.worldToLocal(probe);
    probe.y = body.groundHeight!(probe.x, probe.z);
    scene?.localToWorld(probe);
    parent?.worldToLocal(probe);
    return probe.y;
  };

  private fromRig(point: Vector3): Vector3 {
    const { scale, quaternion, position } = this.rig;
    return point.multiply(scale).applyQuaternion(quaternion).add(position);
  }
}
