import {
  quat,
  readGrip,
  vec3,
  type RigidTransform,
  type HandName,
  type Transform,
  type Vec3,
} from '@kinroom/core';
import { Box3, Matrix4, Vector3, type Mesh, type Object3D } from 'three';
import type { MemberState } from '../avatar/member.ts';
import { palmDepth } from './palm-depth.ts';
import type { BindOptions } from './types.ts';

/** A hand closes round something of up to this radius. It holds a thicker one by its side. */
const LARGEST_ENCLOSED = 0.07;
const LONGEST_IN_ONE_HAND = 0.25;

const point = new Vector3();
const nearest = new Vector3();
const local = vec3.create();
const held = vec3.create();
const wanted = vec3.create();

/** The box round a model's meshes, in the model's own axes, at `scale`. */
export function measureModel(model: Object3D, scale: Vector3): Box3 {
  model.updateWorldMatrix(true, true);
  const toModel = model.matrixWorld.clone().invert().premultiply(new Matrix4().scale(scale));
  const box = new Box3();
  model.traverse((part) => {
    const { geometry, isMesh } = part as Partial<Mesh>;
    if (!isMesh || !geometry) return;
    if (!geometry.boundingBox) geometry.computeBoundingBox();
    box.union(geometry.boundingBox!.clone().applyMatrix4(part.matrixWorld.clone().premultiply(toModel)));
  });
  return box;
}

/** An object's size, and from that how it lies in a hand. */
export class ObjectShape {
  /** In the object's own space. */
  readonly box: Box3;
  /** Of what the fingers close round. */
  readonly radius: number;
  /** The box less `radius` all round: the centre of a ball, the axis of a rod, the middle plane of a book. */
  private readonly core: Box3;
  private readonly options: BindOptions;
  private readonly offsets: Record<HandName, Transform>;

  constructor(box: Box3, options: BindOptions = {}) {
    const size = box.getSize(new Vector3());
    const centre = box.getCenter(new Vector3());
    this.box = box;
    this.options = options;
    const { position, rotation } = readGrip({ ...options.grip, hand: 'rightHand' });
    const mirrored = [...quat.mirror(quat.create(), quat.from(rotation))];
    this.offsets = {
      leftHand: { position: [-position[0], position[1], position[2]], rotation: mirrored },
      rightHand: { position, rotation },
    };
    this.radius = options.radius ?? Math.min(size.x, size.y, size.z) / 2;
    this.core = new Box3().setFromCenterAndSize(centre, size.subScalar(2 * this.radius).max(new Vector3()));
  }

  static ball(radius: number, options?: BindOptions): ObjectShape {
    const box = new Box3().expandByPoint(new Vector3()).expandByScalar(radius);
    return new ObjectShape(box, options);
  }

  takesBothHands(scale: number): boolean {
    const { x, y, z } = this.box.getSize(point);
    return this.options.bothHands ?? Math.max(x, y, z) > LONGEST_IN_ONE_HAND * scale;
  }

  /** From a point in the room to the box of an object that is at `place`. */
  distanceTo(place: RigidTransform, position: Vec3): number {
    vec3.untransform(local, place.position, place.rotation, position);
    return this.box.distanceToPoint(point.fromArray(local));
  }

  /** Its place in the palm when it is taken from afar: upright, by the part nearest to its origin. It is reused. */
  offsetFromAfar(holder: MemberState, hand: HandName): Transform {
    if (this.options.grip) return this.offsets[hand];
    this.core.clampPoint(point.set(0, 0, 0), point);
    // A handle on one side must not move the grip, so it is the height alone that is taken from the box.
    if (this.box.containsPoint(nearest.set(0, point.y, 0))) point.copy(nearest);
    nearest.fromArray(this.onPalm(holder, hand)).sub(point).toArray(this.offsets[hand].position);
    return this.offsets[hand];
  }

  /** Its place in a palm that touches it: turned as it is, and moved only so far as to lie against the palm. */
  offsetByTouch(holder: MemberState, hand: HandName, place: RigidTransform, palm: RigidTransform): Transform {
    if (this.options.grip) return this.offsets[hand];
    const rotation = quat.relative(quat.create(), palm.rotation, place.rotation);
    point.fromArray(vec3.untransform(local, place.position, place.rotation, palm.position));
    this.core.clampPoint(point, nearest).toArray(held);
    const target = this.onPalm(holder, hand);
    if (this.radius > LARGEST_ENCLOSED * holder.scale && !nearest.equals(point)) {
      nearest.sub(point).setLength(vec3.length(target)).toArray(target);
      vec3.rotate(target, rotation, target);
    }
    vec3.subtract(held, target, vec3.rotate(held, rotation, held));
    return { position: [...held], rotation: [...rotation] };
  }

  /** Where the core is, in the palm's space, when the surface lies on the palm. */
  private onPalm(holder: MemberState, hand: HandName): Vec3 {
    const out = Math.max(0, this.radius + palmDepth(holder, hand === 'leftHand' ? 0 : 1));
    return vec3.set(wanted, hand === 'leftHand' ? out : -out, 0, 0);
  }
}
