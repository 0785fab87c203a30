// The feature behind `room.beforeSend` and `room.beforeDraw`.
import { Pose, quat, vec3 } from '@kinroom/core';
import type { Placement, TrackingSample } from '@kinroom/solver-worker';
import { RedrawnRow } from '../avatar/redrawn-row.ts';
import type { BaseMemberState } from '../avatar/base-member.ts';
import type { Member, MemberState } from '../avatar/member.ts';
import type { Feature, FeatureContext } from './feature.ts';
import type { LocalPose } from './local-pose.ts';
import { HookList, type PoseHook } from './pose-hook-list.ts';

const platformRotation = quat.create();

/** The reverse of `pose.transform`. */
function ontoPlatform(pose: Pose, platform: Placement | undefined): void {
  if (!platform) return;
  vec3.untransform(pose.hips, platform.position, platform.rotation, pose.hips);
  quat.multiply(pose.rotations[0], quat.invert(platformRotation, platform.rotation), pose.rotations[0]);
}

export class PoseHooks implements Feature {
  private readonly context: FeatureContext;
  private readonly sendHooks: HookList;
  private readonly drawHooks = new Map<MemberState, { hooks: HookList; row: RedrawnRow }>();
  /** The wearer's pose after this frame's hooks: in the room's space, and in their platform's. */
  private readonly shown = new Pose();
  private readonly sent = new Pose();
  private isEdited = false;
  private seconds = 0;

  constructor(context: FeatureContext) {
    this.context = context;
    this.sendHooks = this.createList('beforeSend');
    context.on('leave', (member) => this.drawHooks.delete(member as MemberState));
  }

  /** With no member, it is for the pose that is sent. Returns a function that removes it. */
  add(hook: PoseHook, member?: Member): () => void {
    if (!member) return this.sendHooks.add(hook);
    const { local, remote } = this.context.roster;
    const state = member === local ? local : remote.get(member.id);
    if (state !== member) throw new Error('beforeDraw: the member is not in the room');
    if (!this.drawHooks.has(state))
      this.drawHooks.set(state, { hooks: this.createList('beforeDraw'), row: new RedrawnRow(state) });
    return this.drawHooks.get(state)!.hooks.add(hook);
  }

  /** What to send in place of the worker's own solve, if there are hooks for that. */
  editSent(sample: TrackingSample, localPose: LocalPose): Pose | undefined {
    const { shown, sent } = this;
    this.isEdited = !this.sendHooks.isEmpty && localPose.isSolved;
    if (!this.isEdited) return undefined;
    localPose.compose(sample, shown);
    this.sendHooks.run(shown);
    ontoPlatform(sent.copy(shown), this.context.tracking.platformPlacement(sample.platform));
    sent.platform = sample.platform;
    return sent;
  }

  /** Makes the wearer's pose the one that `editSent` gave this frame. Returns false if it gave none. */
  copyEdited(out: Pose): boolean {
    if (this.isEdited) out.copy(this.shown);
    return this.isEdited;
  }

  /** Call it before the wearer is placed. */
  editLocal(local: BaseMemberState): void {
    this.drawHooks.get(local as MemberState)?.hooks.run(local.pose);
  }

  /** Call it once the worker's palette has been taken, whose rows it overwrites. */
  editRemote(seconds: number): void {
    this.seconds = seconds;
    // A change of upload moves a row, and must come first.
    this.context.avatars.uploads?.update();
    this.drawHooks.forEach(this.redraw);
  }

  dispose(): void {
    this.drawHooks.clear();
  }

  private readonly redraw = (
    { hooks, row }: { hooks: HookList; row: RedrawnRow },
    member: MemberState,
  ): void => {
    const { tracking, roster } = this.context;
    const { pose, received } = member;
    if (member === roster.local || !member.hasPose) return;
    // Once more after the last hook has gone, which undoes what it did.
    if (hooks.isEmpty) this.drawHooks.delete(member);
    pose.copy(received);
    member.place(tracking.platformPlacement(received.platform));
    hooks.run(pose);
    // The hook may have made them leave, by leaving the room.
    if (!member.object.parent) return;
    const platform = tracking.platformPlacement(received.platform);
    ontoPlatform(pose, platform);
    row.write(this.seconds);
    member.place(platform);
  };

  private createList(name: string): HookList {
    const { tracking, emit } = this.context;
    return new HookList(name, tracking.space, (error) => emit('error', error));
  }
}

export const start = (context: FeatureContext): PoseHooks => new PoseHooks(context);
