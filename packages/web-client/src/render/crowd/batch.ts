import type { JawShift } from '@kinroom/core';
import {
  Box3,
  BufferAttribute,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  Sphere,
  Vector3,
  type BufferGeometry,
  type Color,
  type Texture,
} from 'three';
import { Shown, isBroadProp } from '../first-person.ts';
import { CrowdMesh, type MeshHost } from './crowd-mesh.ts';
import type { CrowdInstance } from './culling.ts';
import type { DrawMaterials } from './draw-materials.ts';

const KEPT_ATTRIBUTES = ['position', 'normal', 'tangent', 'color', 'uv', 'uv1', 'uv2', 'uv3'];

/** What a batch is drawn with. */
export interface BatchMaterials {
  plain: DrawMaterials;
  /** While any of its wearers is faded. */
  faded: DrawMaterials;
  morphs: Texture | undefined;
  /** Whether none of the mesh's morph targets opens the mouth. */
  needsJaw: boolean;
}

/** What a batch needs of its crowd. */
export interface BatchHost extends MeshHost {
  /** By bone: its joint at rest, how much of its skin the wearer is shown, and whether it moves with the jaw. */
  readonly restPositions: readonly Vector3[];
  readonly shownBones: readonly number[];
  readonly jawBones: readonly boolean[];
  /** By bone: whether it plays no humanoid bone, so that a spring may move it. */
  readonly extraBones: readonly boolean[];
  /** About how many metres one of the rig's units is drawn as. */
  readonly drawnUnit: number;
}

/** One mesh of one level of one part, drawn at once for all who wear it. */
export class Batch extends CrowdMesh<InstancedBufferGeometry> {
  readonly triangles: number;
  /** How far its vertices stand out from their bones. */
  reach = 0;
  hasExtraBones = false;
  readonly morphs: Texture | undefined;
  readonly needsJaw: boolean;
  jawShift: JawShift | undefined;
  private readonly materials: BatchMaterials;
  private hasFaded = false;
  private instances: InstancedBufferAttribute;

  /** It takes over a geometry that has the attributes of the crowd's shader. `Batch.ofPart` makes one. */
  constructor(geometry: InstancedBufferGeometry, materials: BatchMaterials, host: BatchHost) {
    super(geometry.setAttribute('crowdInstance', createInstances(16)), host);
    this.instances = geometry.attributes.crowdInstance as InstancedBufferAttribute;
    geometry.boundingSphere = new Sphere();
    geometry.instanceCount = 0;
    this.materials = materials;
    this.morphs = materials.morphs;
    this.needsJaw = materials.needsJaw;
    this.triangles = (geometry.index ?? geometry.attributes.position).count / 3;
    this.drawWith(materials.plain);
  }

  static ofPart(source: BufferGeometry, materials: BatchMaterials, host: BatchHost): Batch {
    const geometry = new InstancedBufferGeometry();
    const { traits, ...survey } = surveyVertices(source, host);
    // The arrays are shared but not the attributes, so that no other user of the part can free these buffers.
    const share = (name: string, as = name): void => {
      const attribute = source.attributes[name] as BufferAttribute | undefined;
      if (attribute) geometry.setAttribute(as, viewOf(attribute));
    };
    for (const name of KEPT_ATTRIBUTES) share(name);
    share('skinIndex', 'crowdJoints');
    share('skinWeight', 'crowdWeights');
    geometry.setAttribute('crowdVertex', traits).setIndex(source.index && viewOf(source.index));
    const jawShift = source.userData.jawShift as JawShift | undefined;
    return Object.assign(new Batch(geometry, materials, host), survey, { jawShift });
  }

  beginInstances(): void {
    this.avatarCount = 0;
    this.hasFaded = false;
  }

  addInstance(avatar: CrowdInstance, tint: Color): void {
    if (this.avatarCount === this.instances.count) this.grow();
    const { array } = this.instances;
    const at = 4 * this.avatarCount;
    array[at] = tint.r;
    array[at + 1] = tint.g;
    array[at + 2] = tint.b;
    array[at + 3] = avatar.row;
    this.avatars[this.avatarCount++] = avatar;
    this.hasFaded ||= avatar.opacity < 1;
  }

  /** Call after the last `addInstance`. */
  endInstances(): void {
    this.visible = this.avatarCount > 0;
    if (this.visible) this.instances.needsUpdate = true;
    this.drawWith(this.hasFaded ? this.materials.faded : this.materials.plain);
  }

  limit(count: number): void {
    this.geometry.instanceCount = count;
  }

  private grow(): void {
    const { array, count } = this.instances;
    // Disposing is the only way to free the old buffer, and to make three.js forget its size.
    this.geometry.dispose();
    this.instances = createInstances(4 * count);
    this.instances.array.set(array);
    this.geometry.setAttribute('crowdInstance', this.instances);
  }
}

function createInstances(count: number): InstancedBufferAttribute {
  return new InstancedBufferAttribute(new Float32Array(4 * count), 4);
}

function viewOf({ array, itemSize, normalized }: BufferAttribute): BufferAttribute {
  return new BufferAttribute(array, itemSize, normalized);
}

/** Whether the mesh is all on one bone of a hand or forearm, and would block the wearer's view. */
function isBroadPropMesh({ attributes }: BufferGeometry, { shownBones, drawnUnit }: BatchHost): boolean {
  const { position, skinIndex, skinWeight } = attributes;
  const bone = skinIndex.getX(0);
  for (let vertex = 0; vertex < position.count; vertex++)
    if (shownBones[bone] !== Shown.all || skinIndex.getX(vertex) !== bone || skinWeight.getX(vertex) < 0.99)
      return false;
  const box = new Box3().setFromBufferAttribute(position as BufferAttribute);
  return isBroadProp(box.getSize(new Vector3()).multiplyScalar(drawnUnit));
}

/** The `crowdVertex` attribute (see the shader), and how far the vertices stand out from their bones. */
function surveyVertices(
  source: BufferGeometry,
  host: BatchHost,
): { traits: BufferAttribute; reach: number; hasExtraBones: boolean } {
  const { position, skinIndex, skinWeight, _tint: tint } = source.attributes;
  const traits = new BufferAttribute(new Float32Array(3 * position.count), 3);
  const isHidden = isBroadPropMesh(source, host);
  let reach = 0;
  let hasExtraBones = false;
  for (let vertex = 0; vertex < position.count; vertex++) {
    let onHead = 0;
    let onJaw = 0;
    let distance = 0;
    let most = 0;
    let shown = 0;
    for (let i = 0; i < 4; i++) {
      const weight = skinWeight.getComponent(vertex, i);
      if (weight === 0) continue;
      const bone = skinIndex.getComponent(vertex, i);
      const { x, y, z } = host.restPositions[bone];
      if (host.shownBones[bone] === Shown.none) onHead += weight;
      else if (weight > most) {
        most = weight;
        shown = host.shownBones[bone];
      }
      if (host.jawBones[bone]) onJaw += weight;
      hasExtraBones ||= host.extraBones[bone];
      distance +=
        weight *
        Math.sqrt(
          (position.getX(vertex) - x) ** 2 +
            (position.getY(vertex) - y) ** 2 +
            (position.getZ(vertex) - z) ** 2,
        );
    }
    reach = Math.max(reach, distance);
    traits.setXYZ(vertex, tint?.getX(vertex) ?? 1, isHidden || onHead >= 0.5 ? Shown.none : shown, onJaw);
  }
  return { traits, reach, hasExtraBones };
}
