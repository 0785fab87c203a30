import { CylinderGeometry, Group, Mesh, MeshBasicMaterial, Ray, SphereGeometry, Vector3 } from 'three';
import type { HandInput } from './hand-input.ts';
import { GO } from './marks.ts';
import type { PointerTarget, TargetFinder } from './pointer-targets.ts';

/** Metres in front of a target. A fingertip presses by coming from `ready` to `pressing`, and hides its ray within `near`. */
const TOUCH = { near: 0.08, ready: 0.02, pressing: 0.006, through: -0.06 };
const MISSED_RAY = 0.25;
const FORWARD = new Vector3(0, 0, -1);

const ray = new Ray();

/** One hand's ray, and its fingertip. */
export class HandPointer extends Group {
  private readonly paint = new MeshBasicMaterial({ color: GO, toneMapped: false });
  private readonly beam = new Mesh(
    new CylinderGeometry(0.0012, 0.0012, 1, 6).rotateX(Math.PI / 2).translate(0, 0, -0.5),
    this.paint,
  );
  private readonly dot = new Mesh(new SphereGeometry(0.004, 12, 8), this.paint);
  /** The target that the fingertip has been in front of since it last pressed. */
  private poisedOver: PointerTarget | undefined;

  constructor() {
    super();
    this.visible = false;
    this.add(this.beam, this.dot);
  }

  update(hand: HandInput, side: number, finder: TargetFinder, showsMisses: boolean): void {
    this.visible = false;
    if (hand.kind === 'hand' && this.touch(hand.indexTip, side, finder)) return;
    this.poisedOver = undefined;
    if (hand.kind === 'lost' || hand.facesHead || hand.isSteering) return;
    const target = finder.along(ray.set(hand.rayOrigin, hand.rayDirection), side);
    target?.hover?.(finder.hit);
    this.dot.visible = target !== undefined;
    this.visible = this.dot.visible || showsMisses;
    this.position.copy(hand.rayOrigin);
    this.quaternion.setFromUnitVectors(FORWARD, hand.rayDirection);
    this.dot.position.z = -(this.beam.scale.z = target ? finder.metres : MISSED_RAY);
    this.dot.scale.setScalar(Math.max(1, 1.5 * this.beam.scale.z));
  }

  /** Returns whether the fingertip is at a target. */
  private touch(tip: Vector3, side: number, finder: TargetFinder): boolean {
    const target = finder.under(tip, side, TOUCH.through, TOUCH.near);
    if (!target) return false;
    target.hover?.(finder.hit);
    if (finder.metres > TOUCH.ready) this.poisedOver = target;
    else if (finder.metres < TOUCH.pressing && this.poisedOver === target) {
      this.poisedOver = undefined;
      target.select(finder.hit);
    }
    return true;
  }
}
