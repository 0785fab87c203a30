import type { Joints } from '@kinroom/core';
import type { MemberInfo } from '@kinroom/solver-worker';
import { BaseMemberState } from '../avatar/base-member.ts';
import type { FrameAvatars } from '../room/frame-loop.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { HeadlessMember } from './types.ts';

export class HeadlessMemberState extends BaseMemberState implements HeadlessMember {
  get joints(): Joints {
    return this.currentJoints();
  }
}

/** Has the worker play out each member, and draws nobody: the palette is empty. */
export class UndrawnAvatars implements FrameAvatars {
  readonly crowd = {
    palette: new Float32Array(0),
    skeletonVersion: 0,
    budget: { springBones: 0 },
    framesSent: 0,
    framesReceived: 0,
  };
  readonly rows = { writeLocal(): void {} };
  readonly hasIdleFaces: boolean;
  private readonly worker: WorkerClient;

  constructor(worker: WorkerClient, lively: boolean) {
    this.worker = worker;
    this.hasIdleFaces = lively;
    worker.tell(() => worker.api.useSkeleton({ bones: [], inverseBinds: new Map(), lively }));
  }

  add(info: MemberInfo, isLocal: boolean): HeadlessMemberState {
    const { worker } = this;
    // Far members take turns by their rows.
    if (!isLocal) worker.tell(() => worker.api.assignRow({ id: info.id, row: info.id }));
    return new HeadlessMemberState(info);
  }

  remove(member: HeadlessMemberState): void {
    const { worker } = this;
    member.hasPose = false;
    worker.tell(() => worker.api.releaseRow(member.id));
  }

  dress(): undefined {}

  update(): void {}
}
