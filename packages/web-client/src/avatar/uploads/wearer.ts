import { DEFAULT_MODE, type RetargetMode } from '@kinroom/core';
import { RowAt, UploadSkeleton, rowSize, type RowWriter } from '@kinroom/solver-worker';
import { WornPart } from '../../render/crowd/crowd-avatar.ts';
import { SkinMeasures } from '../../render/skin-measures.ts';
import type { FarCopy } from '../../render/uploads/far-page.ts';
import type { Drawing } from '../drawn-avatar.ts';
import type { MemberState } from '../member.ts';
import type { UploadHost, WornUpload } from '../worn-upload.ts';
import type { Level } from './level.ts';
import type { UploadLibrary } from './library.ts';
import type { Upload } from './upload.ts';

/** Where a member's row is, and what it is written for. */
interface Layout {
  /** Undefined for their outfit. */
  upload: Upload | undefined;
  /** How many of its nodes have a matrix. */
  nodes: number;
  row: number;
  /** How many of the palette's rows that takes. */
  rows: number;
  /** The last frame that the worker was sent before it was told of this. */
  after: number;
}

/** The page binds an upload's skeleton only for the local member, or if the app measures it or changes its pose. */
const skeletons = new WeakMap<Upload, UploadSkeleton>();

function skeletonOf(upload: Upload): UploadSkeleton {
  if (!skeletons.has(upload)) skeletons.set(upload, new UploadSkeleton(upload.rig));
  return skeletons.get(upload)!;
}

/**
 * One member in an uploaded avatar, or on the way into or out of one. Their row is as long as the finest loaded level
 * needs. What is drawn changes in the very frame that brings the first row of the new layout.
 */
export class UploadWearer implements WornUpload {
  /** The level that is drawn, from 0 for the finest. */
  level: number | undefined;
  readonly member: MemberState;
  private readonly host: UploadHost;
  private readonly library: UploadLibrary;
  private wanted: Upload | undefined;
  /** The first is what is drawn now, and the last is what the row's writer was last told. */
  private readonly layouts: Layout[];
  private readonly copies = new Map<Level, FarCopy>();
  /** The page's own writer, and what it was made for. */
  private written: { upload: Upload; mode?: RetargetMode; maxHeight: number; writer: RowWriter } | undefined;
  private measured: { level: Level; measures: SkinMeasures } | undefined;

  constructor(host: UploadHost, library: UploadLibrary) {
    this.host = host;
    this.member = host.member;
    this.library = library;
    this.layouts = [{ upload: undefined, nodes: 0, row: host.member.object.row, rows: 1, after: 0 }];
  }

  get isShown(): boolean {
    return this.layouts[0].upload !== undefined;
  }

  get measures(): SkinMeasures | undefined {
    const { upload, nodes } = this.layouts[0];
    if (!upload) return undefined;
    // It keeps the finest that it has had, so that a height or an anchor does not change with distance.
    const level = upload.levels[this.drawable(0)];
    const last = this.measured?.level.entry;
    if (!last || level.entry.triangles > last.triangles || last.nodes > nodes)
      this.measured = { level, measures: new SkinMeasures(skeletonOf(upload), [level.loaded!.skin]) };
    return this.measured!.measures;
  }

  get fit(): Drawing['fit'] | undefined {
    const { upload } = this.layouts[0];
    const { appearance, maxHeight } = this.member;
    return upload && { mode: appearance.mode ?? skeletonOf(upload).profile.mode ?? DEFAULT_MODE, maxHeight };
  }

  wears(upload: Upload): boolean {
    return upload === this.wanted || upload === this.layouts[0].upload;
  }

  async wear(id: string | undefined): Promise<void> {
    const { library, wanted: before } = this;
    this.wanted = id === undefined ? undefined : library.hold(id);
    const showable = this.wanted?.whenShowable();
    if (before) library.release(before);
    this.follow();
    this.measureDistance();
    library.review();
    // What is shown stays until its replacement is ready or has failed.
    await showable?.catch((error: unknown) => {
      if (this.wanted?.id === id && this.layouts.at(-1)!.upload) this.assignFor(undefined, 0);
      throw error;
    });
  }

  /** Has the row written for what there now is to show. */
  follow(): void {
    const { wanted } = this;
    const last = this.layouts.at(-1)!;
    const finest = wanted?.finest;
    // What they still show may have lost a level.
    if (wanted && !finest) return this.host.services.crowd.replan();
    const nodes = finest?.entry.nodes ?? 0;
    if (wanted !== last.upload || nodes > last.nodes) this.assignFor(wanted, nodes);
    else this.host.services.crowd.replan();
  }

  assign(): void {
    const { upload, nodes } = this.layouts.at(-1)!;
    this.assignFor(upload, nodes);
  }

  /** Call once a frame, after the worker's palette has been taken and before the crowd is updated. */
  update(): void {
    const { layouts } = this;
    while (layouts.length > 1 && this.host.services.crowd.framesReceived > layouts[1].after) this.advance();
  }

  pageWriter(): RowWriter | undefined {
    const { upload, nodes } = this.layouts[0];
    return upload && this.writerFor(upload, nodes);
  }

  dress(): boolean {
    const { upload } = this.layouts[0];
    const { object, figure } = this.member;
    if (!upload || figure) return false;
    object.worn = [
      new WornPart(
        upload.levels.map(({ draws }) => draws),
        undefined,
      ),
    ];
    this.host.services.crowd.replan();
    return true;
  }

  measureDistance(): void {
    const { object } = this.member;
    const distance = object.isShown || object.firstPerson ? object.distance : Infinity;
    if (this.wanted) this.wanted.distance = Math.min(this.wanted.distance, distance);
  }

  /** Adds them to the draw of the level that the crowd chose, or of the next coarser that is loaded. */
  addToDraws(plan: number): void {
    const { upload } = this.layouts[0];
    const { object } = this.member;
    this.level = undefined;
    if (!upload || !object.isDrawn) return;
    const { levels, place } = upload;
    const chosen = object.worn[0].level;
    levels[chosen].isChosen = true;
    for (let at = chosen; at < levels.length; at++) {
      levels[at].isWanted = true;
      levels[at].lastWanted = plan;
    }
    const level = levels[(this.level = this.drawable(chosen))];
    object.reach = level.loaded!.reach;
    object.needsJaw = level.loaded!.needsJaw;
    if (level.near) return level.near.add(object);
    if (!this.copies.has(level))
      this.copies.set(
        level,
        place!.page.addCopy(object, level.far!, level.far!.maps.colour === undefined ? -1 : place!.layer),
      );
    this.copies.get(level)!.isDrawn = true;
  }

  /** Leaves the member with one row, for the crowd to free. */
  dispose(): void {
    const { crowd } = this.host.services;
    const { object } = this.member;
    this.removeCopies();
    for (const { upload, row, rows } of this.layouts.splice(0)) {
      if (upload) this.library.release(upload);
      crowd.takenRows.fill(false, row, row + rows);
    }
    crowd.takenRows[object.row] = true;
    if (this.wanted) this.library.release(this.wanted);
    this.wanted = undefined;
  }

  /** The first level from `from` on that is loaded and that the row is long enough for. The coarsest always is. */
  private drawable(from: number): number {
    const { upload, nodes } = this.layouts[0];
    const { levels } = upload!;
    let at = from;
    while (at < levels.length - 1 && !(levels[at].loaded && levels[at].entry.nodes <= nodes)) at++;
    return at;
  }

  private assignFor(upload: Upload | undefined, nodes: number): void {
    const { member, layouts } = this;
    const { crowd, rows: writers } = this.host.services;
    const rows = upload ? Math.ceil(rowSize(nodes) / crowd.rowSize) : 1;
    const row = this.takeRows(rows);
    const fit = { mode: member.appearance.mode, maxHeight: member.maxHeight };
    layouts.push({
      upload: upload && this.library.hold(upload.id),
      nodes,
      row,
      rows,
      after: crowd.framesSent,
    });
    if (!upload) writers.assign(member, this.host.rowFit, row);
    else if (!member.object.firstPerson)
      writers.assign(member, fit, row, { id: upload.id, rig: upload.rig, nodes });
    else writers.localWriter = this.writerFor(upload, nodes);
    if (member.object.firstPerson) this.advance();
  }

  private writerFor(upload: Upload, nodes: number): RowWriter {
    const { appearance, maxHeight, object } = this.member;
    const { mode } = appearance;
    const skeleton = skeletonOf(upload);
    const last = this.written;
    if (last?.upload !== upload || last.mode !== mode || last.maxHeight !== maxHeight) {
      const writer = skeleton.createWriter({ mode, maxHeight, firstPerson: object.firstPerson });
      this.written = { upload, mode, maxHeight, writer };
    }
    return skeleton.limit(this.written!.writer, nodes);
  }

  private takeRows(count: number): number {
    const { crowd } = this.host.services;
    const { takenRows } = crowd;
    let row = 0;
    while (takenRows.slice(row, row + count).includes(true)) row++;
    for (let at = row; at < row + count; at++) takenRows[at] = true;
    crowd.reserveRows(row + count);
    crowd.palette[row * crowd.rowSize + RowAt.scale] = 0;
    return row;
  }

  private advance(): void {
    const { host, layouts, member } = this;
    const { crowd, rows, events } = host.services;
    const hasChanged = layouts[1].upload !== layouts[0].upload;
    if (hasChanged) this.removeCopies();
    const old = layouts.shift()!;
    member.object.row = layouts[0].row;
    crowd.takenRows.fill(false, old.row, old.row + old.rows);
    if (old.upload) this.library.release(old.upload);
    if (member.object.firstPerson && member.hasPose) rows.writeLocal(member);
    host.show();
    if (!hasChanged) return;
    this.measured = this.level = undefined;
    // The app's listeners may leave the room, which must not happen in the midst of this.
    queueMicrotask(() => layouts.length > 0 && events.dressed(member));
  }

  private removeCopies(): void {
    for (const copy of this.copies.values()) this.layouts[0].upload!.place!.page.removeCopy(copy);
    this.copies.clear();
  }
}
