import type { FitSettings } from '@kinroom/core';
import { RowWriter, type UploadRow } from '@kinroom/solver-worker';
import type { Crowd } from '../render/crowd/crowd.ts';
import { placeTrunkCone } from '../render/first-person.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { MemberState } from './member.ts';
import type { BoundRoomSkeleton } from './room-skeleton.ts';

/**
 * Arranges who writes each member's row of the crowd's palette. The worker writes remote members' rows. The page
 * writes the local member's, so that it shows this very frame's tracking.
 */
export class PaletteRows {
  skeleton!: BoundRoomSkeleton;
  localWriter: RowWriter | undefined;
  private readonly crowd: Crowd;
  private readonly worker: WorkerClient;
  private readonly hasIdleFaces: boolean;
  /** The writer of the local member's outfit, if that has springs. */
  private swinging: RowWriter | undefined;

  constructor(crowd: Crowd, worker: WorkerClient, skeleton: BoundRoomSkeleton, hasIdleFaces: boolean) {
    this.crowd = crowd;
    this.worker = worker;
    this.hasIdleFaces = hasIdleFaces;
    this.setSkeleton(skeleton);
  }

  /** Every member must then be assigned anew. */
  setSkeleton(skeleton: BoundRoomSkeleton): void {
    const { binding: _, ...plain } = (this.skeleton = skeleton);
    this.worker.tell(() => this.worker.api.useSkeleton({ ...plain, lively: this.hasIdleFaces }));
    if (skeleton.isAdaptive) this.worker.loadAdaptive();
  }

  /** Has the member's row written for the build of their appearance or for an upload, and fitted in this way. */
  assign(
    member: MemberState,
    fit: FitSettings & { swings?: boolean },
    row = member.object.row,
    upload?: UploadRow,
  ): void {
    const { worker } = this;
    const {
      id,
      object,
      appearance: { build },
    } = member;
    if (fit.swings) worker.loadSprings();
    if (!object.firstPerson)
      return worker.tell(() => worker.api.assignRow({ id, row, build, upload, ...fit }));
    this.localWriter = this.createWriter(member, fit);
    this.swinging = fit.swings ? this.localWriter : undefined;
  }

  /** For the page to write the row of their outfit. */
  createWriter({ appearance, object: { firstPerson } }: MemberState, fit: FitSettings): RowWriter {
    const { skeleton } = this;
    const inverseBinds = skeleton.inverseBinds.get(appearance.build) ?? skeleton.inverseBinds.get(undefined)!;
    return new RowWriter({ ...skeleton, inverseBinds }, { ...fit, firstPerson });
  }

  release({ id }: MemberState): void {
    this.worker.tell(() => this.worker.api.releaseRow(id));
  }

  /** Retargets the local member's pose into their row. Call it once they are placed. */
  writeLocal(member: MemberState, seconds = 0): void {
    const { pose, object } = member;
    const { palette, rowSize, trunkCone } = this.crowd;
    this.swinging?.useSprings(this.skeleton.springs);
    this.localWriter?.write(pose, palette, object.row * rowSize, true, seconds);
    const { elements } = placeTrunkCone(trunkCone, member.currentJoints(), pose.shape, pose.scale);
    for (let axis = 0; axis < 3; axis++)
      elements[12 + axis] = (elements[12 + axis] - pose.hips[axis]) / pose.scale;
  }
}
