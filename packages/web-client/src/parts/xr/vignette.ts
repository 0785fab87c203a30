import { BackSide, Mesh, ShaderMaterial, SphereGeometry } from 'three';
import type { XrInputs } from './xr-inputs.ts';

const EASE_SECONDS = 0.15;
const BLINK_SECONDS = 0.2;

/** Darkens the edge of the view during a walk, and all of it for a moment after a teleport or a snap turn. */
export class Vignette extends Mesh<SphereGeometry, ShaderMaterial> {
  constructor() {
    super(
      new SphereGeometry(1, 16, 12),
      new ShaderMaterial({
        uniforms: { narrowing: { value: 0 }, blink: { value: 0 } },
        vertexShader: /* glsl */ `
          varying vec3 direction;
          void main() {
            direction = position;
            // Centred on each eye, so that it has no depth. The mirror's camera is far away, and gets nothing.
            bool isEye = length(modelViewMatrix[3].xyz) < 0.15 * length(modelViewMatrix[0].xyz);
            gl_Position = isEye ? projectionMatrix * vec4(mat3(modelViewMatrix) * position, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
          }`,
        fragmentShader: /* glsl */ `
          uniform float narrowing, blink;
          varying vec3 direction;
          void main() {
            float angle = acos(clamp(-normalize(direction).z, -1.0, 1.0));
            float clear = mix(1.1, 0.45, narrowing);
            float edge = smoothstep(clear, clear + 0.3, angle) * min(1.0, 4.0 * narrowing);
            gl_FragColor = vec4(0.02, 0.03, 0.04, max(edge, blink));
          }`,
        side: BackSide,
        transparent: true,
        depthTest: false,
        depthWrite: false,
      }),
    );
    this.name = 'vignette';
    this.renderOrder = 10;
    this.visible = this.frustumCulled = false;
  }

  update({ head, headRotation }: XrInputs, speed: number, hasTeleported: boolean, seconds: number): void {
    const { narrowing, blink } = this.material.uniforms as Record<string, { value: number }>;
    narrowing.value += (Math.sqrt(speed) - narrowing.value) * (1 - Math.exp(-seconds / EASE_SECONDS));
    blink.value = hasTeleported ? 1 : Math.max(0, blink.value - seconds / BLINK_SECONDS);
    this.visible = narrowing.value > 0.02 || blink.value > 0;
    this.position.copy(head);
    this.quaternion.copy(headRotation);
  }
}
