export type { BoneName, JointName } from '@kinroom/core';
export { OWN_HEAD_LAYER } from './parts/first-person.ts';
export type { CrowdBudget } from './crowd/levels.ts';
export type { Member } from './member.ts';
export { joinRoom } from './join.ts';
export type { AvatarWish, JoinOptions } from './join-options.ts';
export type { RoomBridge } from './bridge/room-bridge.ts';
export type { PairingNotice, PairingOffer, PairingState } from '@kinroom/core';
export type { Room } from './room.ts';
export type { RoomStats } from './stats.ts';
export type { RoomEvents } from './room-events.ts';
export { RoomError, type ConnectionState, type RoomErrorReason } from '@kinroom/solver-worker';
export type { BodySettings, MessageType, Moderator, SavedCalibration } from '@kinroom/solver-worker';
export type { OwnBody } from './own-body.ts';
export type { Fidelity } from './tracking/body-sources.ts';
export type { JointSet } from './tracking/xr-body.ts';
export type { GripOffset } from './tracking/xr-controller.ts';
export { XR_OPTIONAL_FEATURES } from './tracking/xr-source.ts';
export { XR_FACE_FEATURES } from './tracking/device-sources.ts';
export {
  attachAvatar,
  type AttachedAvatar,
  type FollowOptions,
  type TrackedAvatar,
  type TrackOptions,
} from './sources/attach-avatar.ts';
export type { Expressions, FadeOptions } from './sources/expressions.ts';
export type { SourcePreset } from './sources/preset.ts';
export type { LiveSource, Subject } from './sources/source.ts';
export type { SourceEvents, Sources } from './sources/sources.ts';
export type { Share, ShareOptions } from './sources/share.ts';
export type { Replay, ReplayOptions } from './takes/replay.ts';
export type { Take } from './takes/take.ts';
export { TakeSource, type TakeSourceOptions } from './takes/take-source.ts';
export type { Recording } from './takes/takes.ts';
export { BodyNode } from './rig/body-node.ts';
export { EyeNode } from './face/eye-node.ts';
export { FaceNode } from './face/face-node.ts';
export type { FaceModel } from './face/face-shapes.ts';
export type { EyesProfile, FaceProfile, FaceReport } from '@kinroom/core';
export { adoptGltf, describeRig, type LoadedGltf, type RigDescription } from './rig/describe-rig.ts';
export type { BodyPart, LimbWeights } from './rig/limb-weights.ts';
export {
  loadAvatar,
  type AvatarSource,
  type LoadAvatarOptions,
  type LoadedAvatar,
} from './rig/load-avatar.ts';
export type { Vrm } from './rig/vrm.ts';
export { motionFromClip } from './clips/motion-from-clip.ts';
export { motionFromTracking } from './clips/motion-from-tracking.ts';
export { retargetClip, type RetargetClipOptions } from './clips/retarget-clip.ts';
export { Pose, RigError, readProfile, type RetargetMode, type RigProfile } from '@kinroom/core';
export { Wardrobe, type LoadedPart, type WardrobeOptions } from './wardrobe/wardrobe.ts';
export type { Appearance, AppearanceWish, Manifest } from '@kinroom/core';
export { bakeMeshes, MasterSkeleton, type BakedMesh, type BakeOptions } from './parts/bake.ts';
export type { CopyPose, CopyPoseOptions } from './parts/copy-pose.ts';
export { Figure, type DressedOptions, type FigureOptions, type WholeOptions } from './parts/figure.ts';
export { MasterPose } from './parts/master-pose.ts';
export { mergeMeshes, type MergeOptions, type MergeResult, type TintedMesh } from './parts/merge.ts';
export type { SpringChain } from './parts/springs.ts';
export { AVATAR_LIMITS, type AvatarLimits } from './rig/avatar-limits.ts';
export { Microphone, type MicrophoneEvents, type MicrophoneState } from './audio/microphone.ts';
export type { Voice, VoiceState } from './audio/voice.ts';
export type { VoiceOptions } from './audio/room-audio.ts';
