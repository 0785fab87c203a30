import {
  DEFAULT_SHAPE,
  Joint,
  carriersOf,
  wholeJawShift,
  type Binding,
  type RigProfile,
} from '@kinroom/core';
import { RowAt, rowSize } from '@kinroom/solver-worker';
import { DataTexture, FloatType, Group, Matrix4, RGBAFormat, Vector3, type Camera } from 'three';
import type { Backend } from '../backend.ts';
import { OWN_HEAD_LAYER, shownOf } from '../first-person.ts';
import { Batch, type BatchHost } from './batch.ts';
import { CrowdAvatar, WornPart } from './crowd-avatar.ts';
import { CrowdFace } from './crowd-face.ts';
import { Culling, type CrowdInstance } from './culling.ts';
import type { CrowdUniforms } from './draw-materials.ts';
import { DEFAULT_CROWD_BUDGET, LevelChooser, type CrowdBudget } from './levels.ts';
import { CrowdMaterials } from './materials.ts';
import { LevelDraws, type CrowdPart, type PartDraws } from './part-draws.ts';

/** Levels of detail are chosen anew this often, and at once when someone comes, goes or changes. */
const FRAMES_A_PLAN = 12;
const ROWS_A_STEP = 16;
/** The crowd's origin stays within this many metres of the viewer, so that 32-bit floats place people exactly. */
const ORIGIN_STEP = 64;

/** The skeleton that all of a crowd's avatars share. */
export interface CrowdSkeleton {
  binding: Binding;
  /** The nodes of the binding's rig that have a matrix in each row, in order. */
  bones: ArrayLike<number>;
  profile?: RigProfile;
}

const viewpoint = new Vector3();

/**
 * Draws many avatars of one skeleton: all their matrices in one texture, and each distinct part and level in
 * one instanced draw. Each frame, write rows of `palette` with a `RowWriter`, place the avatars, and `update`:
 *
 *     const avatar = crowd.createAvatar();
 *     crowd.dress(avatar, parts, appearance.tints);
 *     new RowWriter(paletteSkeleton(master, build), { mode }).write(pose, crowd.palette, avatar.row * crowd.rowSize);
 *     avatar.position.fromArray(pose.hips);
 *     crowd.update(camera);
 */
export class Crowd extends Group implements BatchHost {
  /** May be changed at any time. */
  readonly budget: CrowdBudget = { ...DEFAULT_CROWD_BUDGET };
  /** Floats in one avatar's row. */
  rowSize!: number;
  /** Replaced when the crowd outgrows it. */
  palette = new Float32Array(0);
  /** Counts the calls of `setSkeleton`. A row is of use only with the version that it was written for. */
  skeletonVersion = 0;
  /** How many frames the worker has been sent, and the number of the one that `palette` is from. */
  framesSent = 0;
  framesReceived = 0;
  /** Called when the levels have been chosen anew, for whoever draws some of the avatars itself. */
  onPlan: (() => void) | undefined;
  restPositions!: readonly Vector3[];
  shownBones!: readonly number[];
  jawBones!: readonly boolean[];
  extraBones!: readonly boolean[];
  drawnUnit!: number;
  /** From the space of `TRUNK_CONE` to that of the local member's row, which is about their hips. */
  readonly trunkCone = new Matrix4();
  /** Sorted by distance, the nearest first. */
  private readonly avatars: CrowdAvatar[] = [];
  readonly takenRows: boolean[] = [];
  private readonly parts = new Map<CrowdPart, PartDraws>();
  private readonly levels: LevelDraws[] = [];
  private readonly batches: Batch[] = [];
  uniforms!: CrowdUniforms;
  readonly backend: Backend;
  private materials!: CrowdMaterials;
  readonly chooser = new LevelChooser(this.budget);
  private readonly culling = new Culling();
  private localRow = -1;
  private framesToPlan = 0;

  constructor(skeleton: CrowdSkeleton, backend: Backend) {
    super();
    this.backend = backend;
    this.name = 'crowd';
    this.bind(skeleton);
  }

  /** Changes to another skeleton. Avatars keep their rows, but these are blank, and they wear nothing. */
  setSkeleton(skeleton: CrowdSkeleton): void {
    const rows = this.palette.length / this.rowSize;
    this.disposeDraws();
    this.bind(skeleton);
    this.skeletonVersion++;
    this.palette = new Float32Array(0);
    this.reserveRows(rows);
    for (const avatar of this.avatars) this.dress(avatar, []);
  }

  /** The cost of one render pass that sees everyone. A camera that sees fewer draws less. */
  get cost(): { triangles: number; drawCalls: number } {
    return { triangles: this.chooser.triangles, drawCalls: this.chooser.drawCalls };
  }

  createAvatar(): CrowdAvatar {
    const free = this.takenRows.indexOf(false);
    const avatar = new CrowdAvatar(free < 0 ? this.takenRows.length : free);
    this.takenRows[avatar.row] = true;
    this.reserveRows(avatar.row + 1);
    this.avatars.push(avatar);
    return avatar;
  }

  removeAvatar(avatar: CrowdAvatar): void {
    const index = this.avatars.indexOf(avatar);
    if (index < 0) return;
    this.avatars.splice(index, 1);
    this.takenRows[avatar.row] = false;
    avatar.removeFromParent();
    this.framesToPlan = 0;
  }

  /** Shows from the next `update`. `tints` are colours by tint's name. */
  dress(avatar: CrowdAvatar, parts: readonly CrowdPart[], tints: Record<string, string> = {}): void {
    avatar.worn = parts.map((part) => {
      const { tint } = part.entry;
      return new WornPart(this.drawsOf(part), tint === undefined ? undefined : tints[tint]);
    });
    const batches = avatar.worn.flatMap(({ draws }) => draws.flatMap((level) => level.batches));
    const finest = avatar.worn.flatMap(({ draws }) => draws[0].batches);
    avatar.needsJaw =
      batches.every(({ needsJaw }) => needsJaw) ||
      wholeJawShift(finest.map(({ jawShift }) => jawShift)) === 'leftBehind';
    avatar.reach = Math.max(0, ...batches.map(({ reach }) => reach));
    this.framesToPlan = 0;
  }

  /** Builds a part's draws, unless it has them. `dress` does so too. */
  drawsOf(part: CrowdPart): PartDraws {
    let draws = this.parts.get(part);
    if (!draws) {
      draws = part.levels.map(
        (meshes) =>
          new LevelDraws(
            meshes.map(({ geometry, material }) =>
              Batch.ofPart(geometry, this.materials.of(geometry, material), this),
            ),
          ),
      );
      this.parts.set(part, draws);
      this.levels.push(...draws);
      for (const batch of draws.flatMap(({ batches }) => batches)) {
        this.backend.fitGeometry?.(batch.geometry);
        this.batches.push(batch);
        this.add(batch);
        batch.matrixWorldNeedsUpdate = true;
      }
    }
    return draws;
  }

  /** Has the levels chosen anew in the next `update`. */
  replan(): void {
    this.framesToPlan = 0;
  }

  /** Grows the palette, if it has fewer rows. */
  reserveRows(count: number): void {
    if (count * this.rowSize <= this.palette.length) return;
    const rows = ROWS_A_STEP * Math.ceil(count / ROWS_A_STEP);
    const palette = new Float32Array(rows * this.rowSize);
    palette.set(this.palette);
    this.palette = palette;
    this.uniforms.crowdPalette.value?.dispose();
    const texture = new DataTexture(palette, this.rowSize / 4, rows, RGBAFormat, FloatType);
    texture.needsUpdate = true;
    this.uniforms.crowdPalette.value = texture;
  }

  /** Call once a frame before rendering, with the viewer's camera, whose distance sets the levels. */
  update(camera: Camera): void {
    const { avatars, palette } = this;
    for (let i = 0; i < avatars.length; i++) {
      const { isShown, wasShown, opacity, wasFaded } = avatars[i];
      if (isShown !== wasShown || opacity < 1 !== wasFaded) this.framesToPlan = 0;
    }
    if (this.framesToPlan-- <= 0) this.plan(camera);
    const origin = this.position;
    this.localRow = -1;
    for (let i = 0; i < avatars.length; i++) {
      const { row, position, quaternion, scale, firstPerson, needsJaw, tint, opacity } = avatars[i];
      const start = row * this.rowSize;
      palette[start + RowAt.origin] = position.x - origin.x;
      palette[start + RowAt.origin + 1] = position.y - origin.y;
      palette[start + RowAt.origin + 2] = position.z - origin.z;
      palette[start + RowAt.needsJaw] = needsJaw ? 1 : 0;
      quaternion.toArray(palette, start + RowAt.turn);
      for (let at = start + RowAt.turn; at < start + RowAt.turn + 4; at++) palette[at] *= scale.x;
      tint.toArray(palette, start + RowAt.look);
      palette[start + RowAt.look + 3] = opacity;
      if (firstPerson) this.localRow = row;
    }
    const texture = this.uniforms.crowdPalette.value;
    if (texture) texture.needsUpdate = true;
  }

  beginDraw(camera: Camera, instances: readonly CrowdInstance[], count: number): number {
    this.culling.lookThrough(camera, this.parent?.matrixWorld);
    this.uniforms.crowdHeadless.value = camera.layers.isEnabled(OWN_HEAD_LAYER) ? -1 : this.localRow;
    let needed = count;
    while (needed > 0 && !this.sees(instances[needed - 1])) needed--;
    return needed;
  }

  /** Frees the crowd's buffers and materials. The parts themselves belong to the wardrobe, and are left alone. */
  override dispose(): void {
    this.removeFromParent();
    this.disposeDraws();
    // Older releases of three.js have none.
    super.dispose?.();
  }

  private bind({ binding, bones, profile }: CrowdSkeleton): void {
    const nodes = Array.from(bones);
    const head = binding.nodes[Joint.head];
    this.rowSize = rowSize(nodes.length);
    this.restPositions = nodes.map((node) => new Vector3().fromArray(binding.rest.worldPositions[node]));
    this.drawnUnit =
      binding.metresPerUnit * (binding.hasLegs ? DEFAULT_SHAPE.eyeHeight / binding.shape.eyeHeight : 1);
    const carriers = carriersOf(binding);
    this.shownBones = nodes.map((node) =>
      shownOf(binding.nodes.includes(node) ? binding.nodes.indexOf(node) : carriers[node]),
    );
    const face = new CrowdFace(binding, nodes, profile);
    this.jawBones = face.jawBones;
    this.extraBones = nodes.map((node) => !binding.nodes.includes(node));
    this.uniforms = {
      crowdJawRest: { value: face.jawRest },
      crowdJawAxis: { value: face.jawAxis },
      crowdPalette: { value: null },
      crowdHeadless: { value: -1 },
      crowdCone: { value: this.trunkCone },
      crowdHeadRest: { value: new Vector3().fromArray(binding.rest.worldPositions[head]) },
      crowdHeadBone: { value: Math.max(0, nodes.indexOf(head)) },
    };
    this.materials = new CrowdMaterials(this.backend, this.uniforms, face);
  }

  private disposeDraws(): void {
    for (const batch of this.batches) batch.removeFromParent().geometry.dispose();
    this.materials.dispose();
    this.uniforms.crowdPalette.value?.dispose();
    this.parts.clear();
    this.batches.length = this.levels.length = 0;
  }

  private sees(avatar: CrowdInstance): boolean {
    return this.culling.sees(avatar, this.palette, avatar.row * this.rowSize);
  }

  /** Sorts the avatars, chooses their levels of detail, and refills the batches. */
  private plan(camera: Camera): void {
    const { avatars, levels, batches } = this;
    this.framesToPlan = FRAMES_A_PLAN - 1;
    camera.getWorldPosition(viewpoint);
    this.parent?.worldToLocal(viewpoint);
    this.position.copy(viewpoint).divideScalar(ORIGIN_STEP).round().multiplyScalar(ORIGIN_STEP);
    this.culling.lookThrough(camera, this.parent?.matrixWorld);
    // An insertion sort: the order barely changes, and it allocates nothing.
    for (let i = 0; i < avatars.length; i++) {
      const avatar = avatars[i];
      avatar.distance = avatar.firstPerson ? 0 : avatar.position.distanceTo(viewpoint) / avatar.scale.x;
      avatar.inView = this.sees(avatar);
      avatar.wasShown = avatar.isShown;
      avatar.wasFaded = avatar.opacity < 1;
      let at = i;
      for (; at > 0 && avatars[at - 1].distance > avatar.distance; at--) avatars[at] = avatars[at - 1];
      avatars[at] = avatar;
    }
    for (let i = 0; i < levels.length; i++) levels[i].instanceCount = 0;
    this.chooser.choose(avatars);
    for (let i = 0; i < batches.length; i++) batches[i].beginInstances();
    for (let i = 0; i < avatars.length; i++) if (avatars[i].inView) addToBatches(avatars[i]);
    for (let i = 0; i < avatars.length; i++) if (!avatars[i].inView) addToBatches(avatars[i]);
    for (let i = 0; i < batches.length; i++) batches[i].endInstances();
    this.onPlan?.();
  }
}

function addToBatches(avatar: CrowdAvatar): void {
  for (let i = 0; avatar.isDrawn && i < avatar.worn.length; i++) {
    const { draws, level, tint } = avatar.worn[i];
    const { batches } = draws[level];
    for (let mesh = 0; mesh < batches.length; mesh++) batches[mesh].addInstance(avatar, tint);
  }
}
