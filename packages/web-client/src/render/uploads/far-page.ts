import {
  BufferAttribute,
  BufferGeometry,
  DataArrayTexture,
  DataTexture,
  FloatType,
  LinearFilter,
  LinearMipmapLinearFilter,
  RGBAFormat,
  SRGBColorSpace,
  Sphere,
} from 'three';
import type { CrowdAvatar } from '../crowd/crowd-avatar.ts';
import { CrowdMesh } from '../crowd/crowd-mesh.ts';
import { disposeMaterials } from '../crowd/draw-materials.ts';
import {
  ATTRIBUTES,
  ATTRIBUTE_NAMES,
  FAR_ATLAS_MIPS,
  FAR_ATLAS_SIZE,
  SURFACE_SIZE,
  SurfaceAt,
  type DecodedPrimitive,
} from './decoded.ts';
import type { UploadGpu } from './near-level.ts';
import { mipmappedBytes } from './textures.ts';

/** How many different uploads share a page. More would save draws, but a new page goes to the GPU whole in one frame. */
export const PAGE_LAYERS = 8;
/** About what a full page needs, with one wearer of each upload. */
const FIRST_VERTICES = 24_000;

/** One wearer's vertices of one far level. Wearers of one upload share its atlas, but each needs these of their own. */
export interface FarCopy {
  readonly avatar: CrowdAvatar;
  /** Its line in the table of surfaces. */
  readonly slot: number;
  readonly first: number;
  readonly count: number;
  readonly indices: Uint32Array;
  isDrawn: boolean;
}

/** The far levels of several uploads in one draw: their vertices in one buffer, and their atlases in one array texture. */
export class FarPage extends CrowdMesh {
  private readonly gpu: UploadGpu;
  private readonly atlases = createAtlases();
  /** By layer: whether an upload has it, and its atlas once that has come. */
  private readonly takenLayers: ({ atlas?: readonly ImageBitmap[] } | undefined)[] = Array.from({
    length: PAGE_LAYERS,
  });
  readonly surfaces = { value: createSurfaces(2 * PAGE_LAYERS) };
  /** In the order of their vertices. */
  private readonly copies: FarCopy[] = [];
  /** What the index buffer holds, in order: the copies, and where each one's indices end. */
  private readonly drawn: (FarCopy | undefined)[] = [];
  private readonly ends = [0];

  constructor(gpu: UploadGpu) {
    super(new BufferGeometry(), gpu.crowd);
    this.gpu = gpu;
    this.drawWith(gpu.materials.far(this.surfaces, this.atlases));
    this.matrixWorldNeedsUpdate = true;
    this.geometry.boundingSphere = new Sphere();
    this.resize(FIRST_VERTICES, 3 * FIRST_VERTICES);
    gpu.crowd.add(this);
  }

  get gpuBytes(): number {
    const { attributes, index } = this.geometry;
    let bytes = mipmappedBytes(PAGE_LAYERS * FAR_ATLAS_SIZE ** 2) + index!.array.byteLength;
    for (const name in attributes) bytes += attributes[name].array.byteLength;
    return bytes;
  }

  get isFull(): boolean {
    return !this.takenLayers.includes(undefined);
  }

  get isEmpty(): boolean {
    return !this.takenLayers.some(Boolean);
  }

  takeLayer(): number {
    const layer = this.takenLayers.indexOf(undefined);
    this.takenLayers[layer] = {};
    return layer;
  }

  freeLayer(layer: number): void {
    this.takenLayers[layer]?.atlas?.forEach((size) => size.close());
    this.takenLayers[layer] = undefined;
  }

  /** `atlas` is its sizes, from the largest. */
  setAtlas(layer: number, atlas: readonly ImageBitmap[]): void {
    this.takenLayers[layer] = { atlas };
    const { backend, context } = this.gpu;
    atlas.forEach((size, mip) => backend.writeAtlas(context.renderer, this.atlases, layer, mip, size));
  }

  /** three.js restores all else after a lost context, but has no data for the atlases. */
  restoreAtlases(): void {
    this.takenLayers.forEach((taken, layer) => taken?.atlas && this.setAtlas(layer, taken.atlas));
  }

  /** `layer` is -1 for a level that has no atlas. */
  addCopy(avatar: CrowdAvatar, { attributes, indices, surface }: DecodedPrimitive, layer: number): FarCopy {
    const { copies } = this;
    const count = attributes.position.length / 3;
    let [at, first, slot] = [0, 0, 0];
    for (; at < copies.length && copies[at].first - first < count; at++)
      first = copies[at].first + copies[at].count;
    const slots = new Set(copies.map((copy) => copy.slot));
    while (slots.has(slot)) slot++;
    const copy = {
      avatar,
      slot,
      first,
      count,
      indices: new Uint32Array(indices).map((index) => index + first),
      isDrawn: false,
    };
    copies.splice(at, 0, copy);
    this.reserve(
      first + count,
      copies.reduce((sum, each) => sum + each.indices.length, 0),
      slot + 1,
    );
    for (const name of ATTRIBUTE_NAMES)
      write(this.geometry.attributes[name] as BufferAttribute, attributes[name], first);
    write(this.geometry.attributes.uploadSlot as BufferAttribute, new Float32Array(count).fill(slot), first);
    const table = this.surfaces.value.image.data!;
    table.set(surface, slot * SURFACE_SIZE);
    table[slot * SURFACE_SIZE + SurfaceAt.layer] = layer;
    this.surfaces.value.needsUpdate = true;
    return copy;
  }

  removeCopy(copy: FarCopy): void {
    this.copies.splice(this.copies.indexOf(copy), 1);
  }

  /** Draws the copies that are marked `isDrawn` from now on, those in view first, and clears the marks. */
  fill(): void {
    const { copies } = this;
    this.avatarCount = 0;
    for (let i = 0; i < copies.length; i++)
      if (copies[i].isDrawn && copies[i].avatar.inView) this.append(copies[i]);
    for (let i = 0; i < copies.length; i++) if (copies[i].isDrawn) this.append(copies[i]);
    this.drawn.length = this.avatarCount;
    this.visible = this.avatarCount > 0;
  }

  limit(count: number): void {
    this.geometry.drawRange.count = this.ends[count];
  }

  override dispose(): void {
    this.removeFromParent();
    for (const resource of [this.geometry, this.atlases, this.surfaces.value]) resource.dispose();
    disposeMaterials(this.drawnWith);
    // Older releases of three.js have none.
    super.dispose?.();
  }

  private append(copy: FarCopy): void {
    const at = this.avatarCount++;
    const table = this.surfaces.value.image.data!;
    const rowAt = copy.slot * SURFACE_SIZE + SurfaceAt.row;
    if (table[rowAt] !== copy.avatar.row) this.surfaces.value.needsUpdate = true;
    table[rowAt] = copy.avatar.row;
    copy.isDrawn = false;
    if (this.drawn[at] === copy) return;
    // All that comes after a change has moved.
    this.drawn.length = at;
    this.drawn[at] = copy;
    this.avatars[at] = copy.avatar;
    this.ends[at + 1] = this.ends[at] + copy.indices.length;
    write(this.geometry.index!, copy.indices, this.ends[at]);
  }

  private reserve(vertices: number, indices: number, slots: number): void {
    const { attributes, index } = this.geometry;
    const grown = (size: number, needed: number): number => (needed > size ? Math.ceil(1.5 * needed) : size);
    if (vertices > attributes.position.count || indices > index!.count)
      this.resize(grown(attributes.position.count, vertices), grown(index!.count, indices));
    const { value: old } = this.surfaces;
    if (slots <= old.image.height) return;
    (this.surfaces.value = createSurfaces(2 * slots)).image.data!.set(old.image.data!);
    old.dispose();
  }

  private resize(vertices: number, indices: number): void {
    const { geometry } = this;
    // Disposing is the only way to free the old buffers.
    geometry.dispose();
    for (const [name, [Type, size, isNormalised]] of Object.entries({
      ...ATTRIBUTES,
      uploadSlot: [Float32Array, 1, false] as const,
    })) {
      const array = new Type(vertices * size);
      array.set(geometry.attributes[name]?.array ?? []);
      geometry.setAttribute(name, new BufferAttribute(array, size, isNormalised));
    }
    const array = new Uint32Array(indices);
    array.set(geometry.index?.array ?? []);
    geometry.setIndex(new BufferAttribute(array, 1));
  }
}

function write(attribute: BufferAttribute, values: ArrayLike<number>, first: number): void {
  attribute.array.set(values, first * attribute.itemSize);
  attribute.addUpdateRange(first * attribute.itemSize, values.length);
  attribute.needsUpdate = true;
}

function createAtlases(): DataArrayTexture {
  const atlases = new DataArrayTexture(null, FAR_ATLAS_SIZE, FAR_ATLAS_SIZE, PAGE_LAYERS);
  atlases.colorSpace = SRGBColorSpace;
  atlases.magFilter = LinearFilter;
  atlases.minFilter = LinearMipmapLinearFilter;
  // three.js makes room for as many as there are, and reads none of them.
  atlases.mipmaps.length = FAR_ATLAS_MIPS;
  atlases.needsUpdate = true;
  atlases.source.dataReady = false;
  return atlases;
}

function createSurfaces(slots: number): DataTexture {
  return new DataTexture(
    new Float32Array(SURFACE_SIZE * slots),
    SURFACE_SIZE / 4,
    slots,
    RGBAFormat,
    FloatType,
  );
}
