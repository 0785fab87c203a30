import { Group, Mesh, MeshBasicMaterial, RingGeometry, DoubleSide } from 'three';
import { GO } from './marks.ts';
import type { Steering } from './steering.ts';

/** A ring where each pinch took hold, to pull away from. */
export class PullMarks extends Group {
  constructor() {
    super();
    const ring = new Mesh(
      new RingGeometry(0.085, 0.09, 48).rotateX(-Math.PI / 2),
      new MeshBasicMaterial({ color: GO, side: DoubleSide, toneMapped: false }),
    );
    for (const side of ['left', 'right'])
      this.add(Object.assign(ring.clone(), { name: `${side} pull mark` }));
  }

  update({ hands }: Steering): void {
    for (let side = 0; side < 2; side++) {
      this.children[side].visible = hands[side].isPulling;
      this.children[side].position.copy(hands[side].anchor);
    }
  }
}
