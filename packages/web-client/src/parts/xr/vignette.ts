import { SphereGeometry, type IUniform } from 'three';
import { usesNodes, type Renderer } from '../../model/renderer.ts';
import { ShadedMesh } from '../shaded-mesh.ts';
import type { XrInputs } from './xr-inputs.ts';

const EASE_SECONDS = 0.15;
const BLINK_SECONDS = 0.2;

/** Darkens the edge of the view during a walk, and all of it for a moment after a teleport or a snap turn. */
export class Vignette extends ShadedMesh<SphereGeometry, Record<'narrowing' | 'blink', IUniform<number>>> {
  constructor(renderer: Renderer) {
    super(
      new SphereGeometry(1, 16, 12),
      { narrowing: { value: 0 }, blink: { value: 0 } },
      usesNodes(renderer) ? import('./vignette-tsl.ts') : import('./vignette-webgl.ts'),
    );
    this.name = 'vignette';
    this.renderOrder = 10;
    this.visible = this.frustumCulled = false;
  }

  update({ head, headRotation }: XrInputs, speed: number, hasTeleported: boolean, seconds: number): void {
    const { narrowing, blink } = this.uniforms;
    narrowing.value += (Math.sqrt(speed) - narrowing.value) * (1 - Math.exp(-seconds / EASE_SECONDS));
    blink.value = hasTeleported ? 1 : Math.max(0, blink.value - seconds / BLINK_SECONDS);
    this.visible = narrowing.value > 0.02 || blink.value > 0;
    this.position.copy(head);
    this.quaternion.copy(headRotation);
  }
}
