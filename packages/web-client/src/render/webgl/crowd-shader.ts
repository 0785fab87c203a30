// Patches any of three.js's own materials to read its skin, face and tint from the room's palette.
import { RowAt } from '@kinroom/solver-worker';
import type { Material, Texture } from 'three';
import type { CrowdUniforms } from '../crowd/draw-materials.ts';
import { MORPH_TEXTURE_WIDTH } from '../crowd/morph-texture.ts';
import { Shown, TRUNK_CONE } from '../first-person.ts';
import { fadeBy, isForShadows, patch, tintBy } from './patch.ts';

// Comments on GLSL stay out of its text, which pages download.

const VARYINGS = 'varying vec3 vCrowdTint;\nflat varying vec4 vCrowdLook;\n';

/** `crowdInstance` is the tint, and the palette's row. */
const OUTFIT_INPUTS = /* glsl */ `
uniform highp sampler2D crowdPalette;
uniform vec3 crowdHeadRest;
uniform float crowdHeadBone;
uniform vec3 crowdJawRest;
uniform vec3 crowdJawAxis;
attribute vec4 crowdInstance;
${VARYINGS}
vec4 crowdTexel(int column) {
  return texelFetch(crowdPalette, ivec2(column, int(crowdInstance.w)), 0);
}
`;

/**
 * - `crowdVertex` is the vertex's share of the tint, how much of it the wearer is shown, and its share of the jaw.
 * - The jaw's bone turns here and not in the palette, as only the page knows whether the worn parts need it to.
 * - A trunk that would block the wearer's view is drawn in to the cone. That is convex, so whole triangles end up inside it.
 */
export const POSE_FUNCTIONS = /* glsl */ `
uniform float crowdHeadless;
uniform mat4 crowdCone;
attribute vec4 crowdJoints;
attribute vec4 crowdWeights;
attribute vec3 crowdVertex;

mat3x4 crowdBone(float bone) {
  int at = ${RowAt.bones / 4} + 3 * int(bone);
  return mat3x4(crowdTexel(at), crowdTexel(at + 1), crowdTexel(at + 2));
}

vec3 crowdTurned(vec4 q, vec3 v) {
  return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

void crowdOpenJaw(inout vec3 point, inout vec3 facing) {
  float angle = crowdTexel(${Math.floor(RowAt.jawAngle / 4)})[${RowAt.jawAngle % 4}];
  angle *= crowdTexel(${Math.floor(RowAt.needsJaw / 4)})[${RowAt.needsJaw % 4}];
  if (angle == 0.0) return;
  vec4 turn = vec4(crowdJawAxis * sin(0.5 * angle), cos(0.5 * angle));
  point = mix(point, crowdJawRest + crowdTurned(turn, point - crowdJawRest), crowdVertex.z);
  facing = mix(facing, crowdTurned(turn, facing), crowdVertex.z);
}

vec3 crowdInCone(vec3 point) {
  point = (inverse(crowdCone) * vec4(point, 1.0)).xyz;
  point.y = min(point.y, 0.0);
  vec2 radii = vec2(${TRUNK_CONE.side}, point.z > 0.0 ? ${TRUNK_CONE.front} : ${TRUNK_CONE.side}) - ${TRUNK_CONE.slope} * point.y;
  point.xz /= max(length(point.xz / radii), 1.0);
  return (crowdCone * vec4(point, 1.0)).xyz;
}

#ifdef CROWD_MORPHS
uniform highp usampler2D crowdMorphs;

void crowdMorph(inout vec3 point, inout vec3 facing) {
  int count = int(crowdTexel(${Math.floor(RowAt.activeChannels / 4)})[${RowAt.activeChannels % 4}]);
  for (int i = 0; i < count; i++) {
    vec4 pairs = crowdTexel(${RowAt.face / 4} + i / 2);
    vec2 channel = (i & 1) == 0 ? pairs.xy : pairs.zw;
    uvec4 header = texelFetch(crowdMorphs, ivec2(int(channel.x), 0), 0);
    ivec3 span = ivec3(header.xyz);
    int at = gl_VertexID - span.y;
    if (at < 0 || at >= span.z) continue;
    at += span.x;
    uvec4 halves = texelFetch(crowdMorphs, ivec2(at % ${MORPH_TEXTURE_WIDTH}, at / ${MORPH_TEXTURE_WIDTH}), 0);
    vec2 x = unpackHalf2x16(halves.x), y = unpackHalf2x16(halves.y), z = unpackHalf2x16(halves.z);
    float weight = channel.y * uintBitsToFloat(header.w);
    point += weight * vec3(x.x, y.x, z.x);
    facing += weight * vec3(x.y, y.y, z.y);
  }
}
#endif
`;

/** In first person the head's vertices collapse to one point, which hides it and closes the neck. */
export const POSING = /* glsl */ `
vec3 crowdPoint = position;
vec3 crowdFacing = normal;
#ifdef CROWD_MORPHS
crowdMorph(crowdPoint, crowdFacing);
#endif
if (crowdVertex.z > 0.0) crowdOpenJaw(crowdPoint, crowdFacing);
mat3x4 crowdSkin = crowdWeights.x * crowdBone(crowdJoints.x);
if (crowdWeights.y > 0.0) crowdSkin += crowdWeights.y * crowdBone(crowdJoints.y);
if (crowdWeights.z > 0.0) crowdSkin += crowdWeights.z * crowdBone(crowdJoints.z);
if (crowdWeights.w > 0.0) crowdSkin += crowdWeights.w * crowdBone(crowdJoints.w);
bool crowdIsOwn = crowdInstance.w == crowdHeadless;
if (crowdIsOwn && crowdVertex.y < ${Shown.none}.5) {
  crowdPoint = crowdHeadRest;
  crowdSkin = crowdBone(crowdHeadBone);
}
crowdPoint = vec4(crowdPoint, 1.0) * crowdSkin;
if (crowdIsOwn && crowdVertex.y < ${Shown.inCone}.5) crowdPoint = crowdInCone(crowdPoint);
vec4 crowdTurn = crowdTexel(${RowAt.turn / 4});
float crowdScale = length(crowdTurn);
crowdTurn /= crowdScale;
crowdPoint = crowdTexel(${RowAt.origin / 4}).xyz + crowdScale * crowdTurned(crowdTurn, crowdPoint);
vCrowdLook = crowdTexel(${RowAt.look / 4});
`;

const TINT = 'vCrowdTint = mix(vec3(1.0), crowdInstance.rgb, crowdVertex.x);';

const NORMAL = /* glsl */ `
objectNormal = crowdTurned(crowdTurn, vec4(crowdFacing, 0.0) * crowdSkin);
#ifdef USE_TANGENT
objectTangent = crowdTurned(crowdTurn, vec4(objectTangent, 0.0) * crowdSkin);
#endif
`;

export const SKINNING = { skinnormal_vertex: NORMAL, skinning_vertex: 'transformed = crowdPoint;' };

export function poseFromPalette<M extends Material>(
  material: M,
  uniforms: CrowdUniforms,
  morphs: Texture | undefined,
  canFade: boolean,
): M {
  material.customProgramCacheKey = () => `kinroom crowd ${Boolean(morphs)} ${canFade}`;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms, morphs && { crowdMorphs: { value: morphs } });
    shader.vertexShader = patch(shader.vertexShader, {
      main: `${morphs ? '#define CROWD_MORPHS' : ''}${OUTFIT_INPUTS}${POSE_FUNCTIONS}$&${POSING}${TINT}`,
      ...SKINNING,
    });
    shader.fragmentShader = patch(shader.fragmentShader, {
      main: `${VARYINGS}$&${canFade ? fadeBy('vCrowdLook') : ''}`,
      ...(!isForShadows(material) && {
        color_fragment: '$&\ndiffuseColor.rgb *= vCrowdTint;',
        ...tintBy('vCrowdLook'),
      }),
    });
  };
  return material;
}
