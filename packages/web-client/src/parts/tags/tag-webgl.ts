import { ShaderMaterial } from 'three';
import { COLUMNS, ROWS } from './atlas.ts';
import type { CreateTagMaterial } from './tag-material.ts';

const vertexShader = /* glsl */ `
  uniform bool inHeadset;
  uniform vec3 viewer;
  attribute vec4 foot;
  attribute vec4 look;
  varying vec2 place; // in tag heights, from the middle of the left edge
  varying vec4 tag;
  void main() {
    vec3 base = (modelMatrix * vec4(foot.xyz, 1.0)).xyz;
    vec3 toViewer = viewer - base;
    // Level with a screen; in a headset, still while the head turns and tilts.
    vec2 across = inHeadset ? vec2(toViewer.z, -toViewer.x) : vec2(viewMatrix[0].x, viewMatrix[2].x);
    vec3 right = normalize(vec3(across.x + 1e-5, 0.0, across.y));
    vec3 world = base + foot.w * (right * position.x * look.y + vec3(0.0, position.y + 0.5, 0.0));
    place = vec2((position.x + 0.5) * look.y, position.y);
    tag = look;
    gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.0);
  }`;

const fragmentShader = /* glsl */ `
  uniform sampler2D atlas;
  uniform vec3 speaking, quiet;
  uniform float time;
  varying vec2 place;
  varying vec4 tag;
  float soft;
  float inside(float distance) { return 1.0 - smoothstep(-soft, 0.0, distance); }
  void main() {
    soft = 1.2 * fwidth(place.y);
    float cell = floor(tag.x + 0.5);
    vec2 corner = vec2(mod(cell, ${COLUMNS}.0), floor(cell / ${COLUMNS}.0));
    vec2 uv = (corner + vec2(place.x / 8.0, 0.5 - place.y)) / vec2(${COLUMNS}.0, ${ROWS}.0);
    vec3 colour = texture2D(atlas, uv, -0.6).rgb;
    float pill = length(vec2(place.x - clamp(place.x, 0.5, tag.y - 0.5), place.y)) - 0.5;
    // Three dots, which rise into bars with speech.
    for (float bar = 0.0; bar < 3.0; bar++) {
      float reach = tag.z * (0.13 + 0.08 * sin(9.0 * time + 2.2 * bar));
      vec2 from = vec2(place.x - 0.35 - 0.17 * bar, max(0.0, abs(place.y) - reach));
      colour = mix(colour, mix(quiet, speaking, tag.z), inside(length(from) - 0.06));
    }
    colour = mix(colour, speaking, tag.z * (1.0 - inside(pill + 0.07)));
    gl_FragColor = vec4(colour, inside(pill));
    if (gl_FragColor.a < 0.05) discard;
    gl_FragColor.a *= tag.w;
    #include <colorspace_fragment>
  }`;

export const createMaterial: CreateTagMaterial = (uniforms) =>
  new ShaderMaterial({ vertexShader, fragmentShader, uniforms, transparent: true });
