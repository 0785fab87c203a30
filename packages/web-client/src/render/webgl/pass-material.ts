// Copies of another's material, such as a pass's `overrideMaterial`, that are posed from the palette.
import { Material } from 'three';
import type { CrowdMesh } from '../crowd/crowd-mesh.ts';
import { patch } from './patch.ts';

const MOST_ROWS = 4096;

/** A bit for each row of the palette: whether the next draw leaves it out. */
export const skippedRows = new Uint32Array(MOST_ROWS / 32);

/**
 * The shadow's patch fills in the two chunks. The locals then hide the attributes of their names, so the rest of the
 * shader needs no chunk at all.
 */
const VERTEX = /* glsl */ `
uniform highp uvec4 crowdSkipped[${MOST_ROWS / 128}];
void main() {
vec3 passPoint, passFacing, passTangent;
{
  vec3 objectNormal, transformed, objectTangent = vec3(0.0);
  #ifdef USE_TANGENT
  objectTangent = tangent.xyz;
  #endif
  #include <skinnormal_vertex>
  #include <skinning_vertex>
  int row = int(crowdInstance.w);
  bool isSkipped = (crowdSkipped[row >> 7][(row >> 5) & 3] & (1u << uint(row & 31))) != 0u;
  passPoint = isSkipped ? vec3(0.0) : transformed;
  passFacing = normalize(objectNormal);
  passTangent = objectTangent;
}
vec3 position = passPoint, normal = passFacing;
#ifdef USE_TANGENT
vec4 passHandedTangent = vec4(passTangent, tangent.w), tangent = passHandedTangent;
#endif
`;

/** What is cut out of the shadow, or faded from it, is left out too. */
const FRAGMENT = /* glsl */ `void main() {
{
  vec4 diffuseColor = vec4(1.0);
  #include <alphatest_fragment>
}
`;

/** By the source, and then by the shadow's material, which has the pose. */
const copies = new WeakMap<Material, Map<Material, Material>>();

export function posedCopyOf(source: Material, { drawnWith, host }: CrowdMesh): Material {
  const shadow = drawnWith.depth!;
  const known = copies.get(source)?.get(shadow);
  if (known) return known;
  // It inherits from the source, so that it follows every change to that. three.js tells materials apart by id.
  const copy = Object.create(source, {
    id: { value: new Material().id },
    _listeners: { value: {} },
  }) as Material;
  copy.customProgramCacheKey = () => source.customProgramCacheKey() + shadow.customProgramCacheKey();
  copy.onBeforeCompile = (shader, renderer) => {
    source.onBeforeCompile(shader, renderer);
    // A `ShaderMaterial` gives its own object.
    shader.uniforms = { ...shader.uniforms, crowdSkipped: { value: skippedRows } };
    shader.vertexShader = patch(shader.vertexShader, { main: VERTEX });
    shader.fragmentShader = patch(shader.fragmentShader, { main: FRAGMENT });
    shadow.onBeforeCompile(shader, renderer);
    shader.uniforms.crowdHeadless = host.uniforms.crowdHeadless;
  };
  const dispose = (): void => {
    for (const owner of [source, shadow]) owner.removeEventListener('dispose', dispose);
    copies.get(source)!.delete(shadow);
    copy.dispose();
  };
  for (const owner of [source, shadow]) owner.addEventListener('dispose', dispose);
  copies.set(source, (copies.get(source) ?? new Map<Material, Material>()).set(shadow, copy));
  return copy;
}
