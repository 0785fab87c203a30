import { Emitter, type Pose, type RigProfile } from '@kinroom/core';
import type { Microphone } from '../audio/microphone/microphone.ts';
import { EyeNode } from '../model/face/eye-node.ts';
import { FaceNode } from '../model/face/face-node.ts';
import { openFaceModel, type FaceModel } from '../model/face/face-shapes.ts';
import type { Member, MemberState } from '../avatar/member.ts';
import { BodyNode } from '../model/nodes/body-node.ts';
import { loadedVrms } from '../model/load/vrm.ts';
import { VrmNode } from '../model/nodes/vrm-node.ts';
import { OwnView } from '../render/own-view/own-view.ts';
import { hideFirstPersonOnly } from '../render/own-view/vrm-marks.ts';
import { OfflineSolver } from './offline-solver.ts';
import type { TrackingOptions } from '../input/tracking.ts';
import type { Expressions } from '../input/sources/expressions.ts';
import { readPreset } from '../input/sources/preset.ts';
import { checkedShare, type Share } from '../input/sources/share.ts';
import type { SourceEvents, Sources } from '../input/sources/sources.ts';

/** The options of `attachAvatar` for a model that follows a member of a room. */
export interface FollowOptions {
  /** Whose pose the model shows. */
  member: Member;
  /** Overrides what kinroom finds in the model's rig. */
  profile?: RigProfile;
  /**
   * Moves the model's head, and whatever else would block the view from inside it, to `OWN_HEAD_LAYER`.
   * @default false
   */
  firstPerson?: boolean;
}

/** The options of `attachAvatar` for a model that follows the person at this page, with no room. */
export interface TrackOptions extends TrackingOptions {
  /** Overrides what kinroom finds in the model's rig. */
  profile?: RigProfile;
  /** Whether blinks and gaze are made up while they are not tracked. @default true */
  lively?: boolean;
  /**
   * Moves the model's head, and whatever else would block the view from inside it, to `OWN_HEAD_LAYER`.
   * @default false
   */
  firstPerson?: boolean;
}

/** A model's body, face and eye nodes. */
class ModelNodes {
  readonly body: BodyNode;
  readonly face: FaceNode;
  readonly eyes: EyeNode;
  /** Absent for a VRM from the app's own loader, which the app updates. */
  private readonly vrm: VrmNode | undefined;
  private lastTime = NaN;
  private readonly ownView: OwnView | undefined;
  private readonly restoreMeshes: () => void;

  constructor(model: FaceModel, { profile, firstPerson }: FollowOptions | TrackOptions, isWearers: boolean) {
    this.body = new BodyNode(model && 'scene' in model ? model.scene : model, profile);
    this.face = new FaceNode(model, profile, this.body);
    this.eyes = new EyeNode(model, profile, this.body);
    this.vrm = loadedVrms.has(this.body.model) ? new VrmNode(model) : undefined;
    const { body } = this;
    const { vrm } = openFaceModel(model, 'attachAvatar');
    body.firstPerson = isWearers;
    this.restoreMeshes = hideFirstPersonOnly(vrm);
    if (firstPerson) this.ownView = new OwnView({ root: body.model, body, vrms: [vrm] });
  }

  update(pose: Pose, time: number): void {
    this.body.update(pose);
    this.face.update(pose);
    this.eyes.update(pose);
    this.vrm?.update(pose, Math.max(0, (time - this.lastTime) / 1000) || 0);
    this.lastTime = time;
    this.ownView?.update(pose);
  }

  dispose(): void {
    this.vrm?.dispose();
    this.ownView?.release();
    this.restoreMeshes();
    this.eyes.dispose();
    this.face.dispose();
    this.body.dispose();
  }
}

/** A model that `attachAvatar` is driving. */
export interface AttachedAvatar {
  /** What drives its bones, face and eyes. Use them to change the mode, limb weights or IK. */
  readonly nodes: { readonly body: BodyNode; readonly face: FaceNode; readonly eyes: EyeNode };
  /** Call once a frame with the animation loop's arguments, after any `room.update`. */
  update(time?: number, xrFrame?: XRFrame): void;
  /** Stops driving the model, and puts it back as it was. The model stays in your scene. */
  dispose(): void;
}

/** A model that `attachAvatar` is driving from this page's own tracking, with no room. */
export class TrackedAvatar extends Emitter<SourceEvents> implements AttachedAvatar {
  /** Chooses what tracks the body, face and eyes. */
  readonly sources: Sources;
  /** The switches for microphone, face and gaze, which are off at first. */
  readonly share: Share;
  /** Moves the lips, once it is started. */
  readonly microphone: Microphone;
  /** Sets expressions, such as a smile. */
  readonly face: Expressions;
  /** The solved pose, in world space. Each frame overwrites it. */
  readonly pose: Pose;
  private readonly driven: ModelNodes;
  private readonly solver: OfflineSolver;
  private isDisposed = false;

  /** @internal */
  constructor(model: FaceModel, options: TrackOptions) {
    super();
    // Before the nodes take hold of the model, as nobody could dispose of them.
    checkedShare(options.share);
    if (options.preset !== undefined) readPreset(options.preset);
    this.driven = new ModelNodes(model, options, true);
    const solver = (this.solver = new OfflineSolver(options, (type, value) => this.emit(type, value)));
    this.sources = solver.tracking.mixer.sources;
    this.face = solver.tracking.mixer.expressions;
    this.share = solver.share;
    this.microphone = solver.microphone;
    this.pose = solver.pose;
  }

  get nodes(): AttachedAvatar['nodes'] {
    return this.driven;
  }

  update(time = performance.now(), xrFrame?: XRFrame): void {
    if (this.isDisposed) return;
    const pose = this.solver.update(time, xrFrame);
    // A listener may have disposed of it since.
    if (!this.isDisposed) this.driven.update(pose, time);
  }

  dispose(): void {
    this.isDisposed = true;
    this.solver.dispose();
    this.driven.dispose();
    this.removeAllListeners();
  }
}

/**
 * Drives a humanoid model's body, face and eyes from a member of a room. The model's parent must be the
 * room's scene, or lie exactly on it. Throws `RigError` if the model is no humanoid.
 * @example
 * ```ts
 * import { attachAvatar, loadAvatar } from 'kinroom/client';
 *
 * const knight = await loadAvatar('knight.vrm', { renderer, vrm: true });
 * scene.add(knight.scene);
 * const avatar = attachAvatar(knight, { renderer, camera, firstPerson: true }); // or { member }
 * renderer.setAnimationLoop((time, xrFrame) => {
 *   avatar.update(time, xrFrame); // after any room.update
 *   renderer.render(scene, camera);
 * });
 * ```
 */
export function attachAvatar(model: FaceModel, options: FollowOptions): AttachedAvatar;
/** Drives it from this page's own tracking instead, with no room. The body is solved on the main thread. */
export function attachAvatar(model: FaceModel, options: TrackOptions): TrackedAvatar;
export function attachAvatar(model: FaceModel, options: FollowOptions | TrackOptions): AttachedAvatar {
  const { member, renderer, camera } = Object(options) as Partial<FollowOptions & TrackOptions>;
  if (renderer && camera && !('member' in options)) return new TrackedAvatar(model, options);
  if (!member?.pose) throw new TypeError('attachAvatar needs a "member", or a "renderer" and a "camera"');
  const state = member as Partial<MemberState>;
  const nodes = new ModelNodes(model, options, state.object?.firstPerson ?? false);
  let roomHeight: number | undefined;
  let isDisposed = false;
  return {
    nodes,
    update(time = performance.now()) {
      // Only a change is passed on, so that the app may set a cap of its own.
      if (state.maxHeight !== roomHeight) nodes.body.maxHeight = roomHeight = state.maxHeight!;
      if (member.hasPose && !isDisposed) nodes.update(member.pose, time);
    },
    dispose() {
      isDisposed = true;
      nodes.dispose();
    },
  };
}
