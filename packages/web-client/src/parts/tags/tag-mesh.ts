import {
  Color,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  PlaneGeometry,
  Vector3,
  type Texture,
} from 'three';
import { usesNodes, type Renderer } from '../../model/renderer.ts';
import { ShadedMesh } from '../shaded-mesh.ts';
import { COLUMNS, ROWS } from './atlas.ts';
import type { TagColours } from './colours.ts';
import type { TagUniforms } from './tag-material.ts';

/** Every tag in one draw. */
export class TagMesh extends ShadedMesh<InstancedBufferGeometry, TagUniforms> {
  readonly feet = new InstancedBufferAttribute(new Float32Array(4 * COLUMNS * ROWS), 4);
  readonly looks = new InstancedBufferAttribute(new Float32Array(4 * COLUMNS * ROWS), 4);

  constructor(renderer: Renderer, atlas: Texture, colours: TagColours) {
    const uniforms = {
      atlas: { value: atlas },
      speaking: { value: new Color(colours.speaking) },
      quiet: { value: new Color(colours.quiet).multiplyScalar(0.45) },
      time: { value: 0 },
      inHeadset: { value: false },
      viewer: { value: new Vector3() },
    };
    super(
      new InstancedBufferGeometry(),
      uniforms,
      usesNodes(renderer) ? import('./tag-tsl.ts') : import('./tag-webgl.ts'),
    );
    const quad = new PlaneGeometry();
    this.geometry.setIndex(quad.index).setAttribute('position', quad.attributes.position);
    this.geometry.setAttribute('foot', this.feet).setAttribute('look', this.looks);
    this.name = 'name tags';
    this.frustumCulled = false;
  }

  show(count: number, seconds: number, inHeadset: boolean, viewer: Vector3): void {
    this.uniforms.viewer.value.copy(viewer);
    this.uniforms.inHeadset.value = inHeadset;
    this.visible = count > 0;
    this.geometry.instanceCount = count;
    this.feet.needsUpdate = this.looks.needsUpdate = true;
    this.uniforms.time.value = seconds;
  }
}
