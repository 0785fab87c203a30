import { BackSide, ShaderMaterial, type IUniform } from 'three';

export const createMaterial = (uniforms: Record<'narrowing' | 'blink', IUniform<number>>): ShaderMaterial =>
  new ShaderMaterial({
    uniforms,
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
  });
