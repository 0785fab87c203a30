import { DEFAULT_SHAPE, Joint, quat, vec3, type Shape, type Vec3 } from '@kinroom/core';
import { Placement, type TrackingSample } from '../sample.ts';
import { SeatSample } from '../seat/seat-sample.ts';
import type { MatrixOf } from './hand-pose.ts';

/** Radians. */
const SEATED_TURN = 0.4;

const point = vec3.create();

/**
 * The space that hand poses are worked out in: between the shoulders, upright, with -Z ahead. It comes from the head,
 * since the solved trunk follows the hands and would chase them.
 */
export class BodySpace {
  /** In the player rig's space. */
  readonly origin = new Placement();
  /** The head in this space: its joint, and the way it looks. */
  readonly head = new Placement();
  shape = DEFAULT_SHAPE;
  /** Against the default body. */
  size = 1;
  /** Metres of the world to one of the player rig. */
  scale = 1;
  matrixOf: MatrixOf = (object) => {
    object.updateWorldMatrix(true, false);
    return object.matrixWorld.elements;
  };
  private readonly rig = new Placement();
  private seat: SeatSample | undefined;

  /** Give it the same sample each frame. While the head is lost, it stays where it was. */
  update(sample: TrackingSample, shape: Shape): void {
    const { origin, head } = this;
    const { position, rotation } = sample.head;
    this.shape = shape;
    this.size = shape.eyeHeight / DEFAULT_SHAPE.eyeHeight;
    this.rig.copy(sample.rig);
    this.scale = sample.scale;
    if (!sample.head.isUsable) return;
    const drop = shape.rest[Joint.head][1] - shape.rest[Joint.leftUpperArm][1];
    vec3.transform(origin.position, position, rotation, vec3.set(point, 0, -shape.eyes[1], shape.eyes[2]));
    origin.position[1] -= drop;
    quat.fromAxisAngle(origin.rotation, vec3.Y, this.heading(sample));
    vec3.set(head.position, 0, drop, 0);
    quat.relative(head.rotation, origin.rotation, rotation);
  }

  /** A sitter's chest turns only part of the way with the head, and not at all with one that looks straight back. */
  private heading(sample: TrackingSample): number {
    const looking = quat.heading(sample.head.rotation);
    const seat = (this.seat ??= new SeatSample(sample));
    if (!(seat.sitting > 0)) return looking;
    const ahead = quat.heading(seat.placement.rotation) + Math.PI;
    return ahead + SEATED_TURN * Math.sin(looking - ahead);
  }

  get armLength(): number {
    return this.shape.lengths[Joint.leftLowerArm] + this.shape.lengths[Joint.leftHand];
  }

  /** `outward` is 1 for the right, and -1 for the left. */
  shoulder(out: Vec3, outward: number): Vec3 {
    return vec3.set(out, outward * Math.abs(this.shape.rest[Joint.leftUpperArm][0]), 0, 0);
  }

  fromWorld(place: Placement): void {
    place.relative(this.rig, place);
    vec3.scale(place.position, place.position, 1 / this.scale);
    place.relative(this.origin, place);
  }
}
