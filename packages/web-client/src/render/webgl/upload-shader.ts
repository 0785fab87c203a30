// Draws any uploaded avatar with one shader. Whether it is PBR, toon or unlit is data, so that unlike avatars share a
// program, and far ones a draw.
import { ShaderChunk, type IUniform, type Material } from 'three';
import type { UploadVariant } from '../uploads/backend.ts';
import { SURFACE_SIZE, Shading, SurfaceAt } from '../uploads/decoded.ts';
import { POSE_FUNCTIONS, POSING, SKINNING } from './crowd-shader.ts';
import { fadeBy, isForShadows, patch, replaceIn, tintBy } from './patch.ts';

const texel = (at: number): string => `uploadTexel(${Math.floor(at / 4)})`;

const VARYINGS = /* glsl */ `
varying vec2 vUploadUv;
varying vec4 vUploadColour;
flat varying vec4 vUploadFactor;
flat varying vec4 vUploadShade;
flat varying vec4 vUploadEmission;
flat varying vec4 vUploadFinish;
flat varying float vUploadLayer;
flat varying vec4 vCrowdLook;
`;

const VERTEX_INPUTS = /* glsl */ `
#ifndef USE_COLOR_ALPHA
attribute vec4 color;
#endif
#ifdef UPLOAD_FAR
attribute float uploadSlot;
uniform highp sampler2D uploadSurfaces;
vec4 crowdInstance;
vec4 uploadTexel(int at) { return texelFetch(uploadSurfaces, ivec2(at, int(uploadSlot)), 0); }
#else
#define CROWD_MORPHS
attribute vec4 crowdInstance;
uniform vec4 uploadSurface[${SURFACE_SIZE / 4}];
#define uploadTexel(at) uploadSurface[at]
#endif
uniform highp sampler2D crowdPalette;
vec3 crowdHeadRest, crowdJawRest, crowdJawAxis;
float crowdHeadBone;

// An upload's row may run on into the next lines of the texture.
vec4 crowdTexel(int at) {
  int width = textureSize(crowdPalette, 0).x;
  int line = at / width;
  return texelFetch(crowdPalette, ivec2(at - line * width, int(crowdInstance.w) + line), 0);
}
`;

const VERTEX = /* glsl */ `
vec4 uploadHead = ${texel(SurfaceAt.headRest)}, uploadJaw = ${texel(SurfaceAt.jawRest)}, uploadAxis = ${texel(SurfaceAt.jawAxis)};
crowdHeadRest = uploadHead.xyz;
crowdHeadBone = uploadHead.w;
crowdJawRest = uploadJaw.xyz;
crowdJawAxis = uploadAxis.xyz;
#ifdef UPLOAD_FAR
crowdInstance = vec4(uploadJaw.w);
#endif
vUploadLayer = uploadAxis.w;
vUploadUv = uv;
vUploadColour = vec4(color.rgb * color.rgb, color.a);
vUploadFactor = ${texel(SurfaceAt.colour)};
vUploadShade = ${texel(SurfaceAt.shade)};
vUploadEmission = ${texel(SurfaceAt.emission)};
vUploadFinish = ${texel(SurfaceAt.finish)};
${POSING}
// What is for the wearer alone collapses for everyone else.
if (crowdVertex.x > 0.5 && !crowdIsOwn) crowdPoint = vec3(0.0);
`;

const FRAGMENT_INPUTS = /* glsl */ `
#ifdef UPLOAD_FAR
uniform mediump sampler2DArray uploadAtlases;
vec4 uploadMap() { return mix(texture(uploadAtlases, vec3(vUploadUv, vUploadLayer)), vec4(1.0), bvec4(vUploadLayer < 0.0)); }
#define uploadExtra(map) vec3(1.0)
#else
uniform sampler2D colourMap, shadeMap, emissionMap, normalsMap, finishMap;
uniform float uploadNormalScale;
vec4 uploadMap() { return texture(colourMap, vUploadUv); }
#define uploadExtra(map) texture(map, vUploadUv).rgb
#endif
`;

const COLOUR = /* glsl */ `
vec4 uploadTexture = uploadMap();
diffuseColor = vUploadFactor * vUploadColour * uploadTexture;
`;

const CUT_OUT = /* glsl */ `
#ifndef UPLOAD_SOLID
${fadeBy('vCrowdLook')}
if (diffuseColor.a < vUploadEmission.w) discard;
#ifdef DOUBLE_SIDED
if (!gl_FrontFacing && vUploadFinish.z == 0.0) discard;
#endif
#endif
`;

// A blended surface casts the shadow of a cut-out.
const SHADOW_CUT_OUT = `${COLOUR}${fadeBy('vCrowdLook')}if (vUploadEmission.w > 0.0 && diffuseColor.a < max(vUploadEmission.w, 0.5)) discard;`;

// As VRMC_materials_mtoon has it, a shadow turns a toon to its shade colour, and does not take the light away.
const DIRECT_LIGHT = /* glsl */ `
float uploadShadow = 1.0;
vec3 uploadShade;
void RE_Direct_Upload(IncidentLight light, const in vec3 point, const in vec3 facing, const in vec3 toEye, const in vec3 coat, const in PhysicalMaterial material, inout ReflectedLight reflected) {
  if (vUploadShade.w == ${Shading.pbr}.0) {
    light.color *= uploadShadow;
    RE_Direct_Physical(light, point, facing, toEye, coat, material, reflected);
  } else {
    float edge = max(1.0 - vUploadFinish.x, 1e-4);
    float lit = saturate((dot(facing, light.direction) + vUploadFinish.y + edge) / (2.0 * edge));
    reflected.directDiffuse += light.color * BRDF_Lambert(mix(uploadShade, material.diffuseColor, lit * uploadShadow));
  }
  uploadShadow = 1.0;
}
#undef RE_Direct
#define RE_Direct RE_Direct_Upload
`;

const SURFACE = /* glsl */ `
int uploadReuse = int(vUploadFinish.w);
uploadShade = vUploadShade.rgb * vUploadColour.rgb * ((uploadReuse & 1) != 0 ? uploadTexture.rgb : uploadExtra(shadeMap));
totalEmissiveRadiance = vUploadEmission.rgb * ((uploadReuse & 2) != 0 ? uploadTexture.rgb : uploadExtra(emissionMap));
vec2 uploadFinish = vUploadShade.w == ${Shading.pbr}.0 ? vUploadFinish.xy * uploadExtra(finishMap).gb : vec2(1.0, 0.0);
roughnessFactor = uploadFinish.x;
metalnessFactor = uploadFinish.y;
#ifndef UPLOAD_FAR
if (uploadNormalScale != 0.0) {
  vec3 acrossY = cross(dFdy(-vViewPosition), normal), acrossX = cross(normal, dFdx(-vViewPosition));
  vec2 uvX = dFdx(vUploadUv), uvY = dFdy(vUploadUv);
  vec3 alongU = acrossY * uvX.x + acrossX * uvY.x, alongV = acrossY * uvX.y + acrossX * uvY.y;
  float size = max(dot(alongU, alongU), dot(alongV, alongV));
  vec3 bump = uploadExtra(normalsMap) * 2.0 - 1.0;
  if (size > 0.0) normal = normalize((alongU * bump.x - alongV * bump.y) * faceDirection * uploadNormalScale * inversesqrt(size) + normal * bump.z);
}
#endif
`;

const SHADOWING = /directLight\.color \*= (?=\(\s*directLight\.visible && receiveShadow)/g;

const lights = (): string => /* glsl */ `
${replaceIn(ShaderChunk.lights_fragment_begin, 'lights_fragment_begin', SHADOWING, 'uploadShadow = ')}
vec3 uploadToon = reflectedLight.directDiffuse + irradiance * BRDF_Lambert(diffuseColor.rgb) + totalEmissiveRadiance;
`;

const OUTPUT = /* glsl */ `
if (vUploadShade.w == ${Shading.toon}.0) outgoingLight = uploadToon;
if (vUploadShade.w == ${Shading.unlit}.0) outgoingLight = diffuseColor.rgb;
#include <opaque_fragment>
`;

/** Patches a standard material, or a depth or distance material for shadows. */
export function drawAsUpload<M extends Material>(
  material: M,
  variant: UploadVariant,
  uniforms: Record<string, IUniform>,
): M {
  const head = `${{ far: '#define UPLOAD_FAR', solid: '#define UPLOAD_SOLID', cutOut: '' }[variant]}${VARYINGS}`;
  material.customProgramCacheKey = () => `kinroom upload ${variant}`;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = patch(shader.vertexShader, {
      main: `${head}${VERTEX_INPUTS}${POSE_FUNCTIONS}$&${VERTEX}`,
      ...SKINNING,
    });
    shader.fragmentShader = patch(
      shader.fragmentShader,
      isForShadows(material)
        ? { main: `${head}${FRAGMENT_INPUTS}$&`, alphatest_fragment: SHADOW_CUT_OUT }
        : {
            main: `${head}${FRAGMENT_INPUTS}${DIRECT_LIGHT}$&`,
            alphatest_fragment: COLOUR + CUT_OUT,
            emissivemap_fragment: SURFACE,
            lights_fragment_begin: lights(),
            opaque_fragment: OUTPUT,
            ...tintBy('vCrowdLook'),
          },
    );
  };
  return material;
}
