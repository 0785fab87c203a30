export { XR_OPTIONAL_FEATURES } from './input/xr/optional-features.ts';
export type { BoneName, JointName } from '@kinroom/core';
export type { Renderer } from './model/renderer.ts';
export { OWN_HEAD_LAYER } from './render/first-person.ts';
export type { CrowdBudget } from './render/crowd/levels.ts';
export type { BaseMember } from './avatar/base-member.ts';
export type { Member } from './avatar/member.ts';
export type { MemberHit } from './avatar/raycast.ts';
export type { PoseHook, PoseIk } from './room/pose-hook-list.ts';
export { joinRoom } from './room/join.ts';
export type { AvatarWish } from './room/base-options.ts';
export type { JoinOptions } from './room/join-options.ts';
export type { RoomBridge } from './room/room-bridge.ts';
export type { PairingNotice, PairingOffer, PairingState } from '@kinroom/core';
export type { Room } from './room/room.ts';
export type { RoomStats } from './room/stats.ts';
export type { RoomEvents } from './room/room-events.ts';
export { RoomError, type ConnectionState, type RoomErrorReason } from '@kinroom/solver-worker';
export type {
  EmoteOptions,
  FingerPose,
  HandName,
  HandPose,
  HandTarget,
  HandTouch,
} from '@kinroom/solver-worker';
export type { BodySettings, MessageType, Moderator, SavedCalibration } from '@kinroom/solver-worker';
export type { BindOptions, GrabbingOptions, RoomObjects } from './objects/types.ts';
export type {
  GrabOptions,
  MoveOptions,
  ReleaseOptions,
  SharedObject,
  SharedObjectEvents,
  SharedObjects,
} from '@kinroom/solver-worker';
export type { ObjectSettings, PlaceOptions, RotationLike, SpawnOptions, VectorLike } from '@kinroom/core';
export type { OwnBody } from './room/own-body.ts';
export type { Fidelity } from './input/body-options.ts';
export type { JointSet } from './input/xr/xr-body.ts';
export type { GripOffset } from './input/xr/grip-offset.ts';
export { XR_FACE_FEATURES } from './input/sources/device-sources.ts';
export {
  attachAvatar,
  type AttachedAvatar,
  type FollowOptions,
  type TrackedAvatar,
  type TrackOptions,
} from './attach/attach-avatar.ts';
export type { Expressions, FadeOptions } from './input/sources/expressions.ts';
export type { SourcePreset } from './input/sources/preset.ts';
export type { LiveSource, Subject, TrackedPoint } from './input/sources/source.ts';
export type { SourceEvents, Sources } from './input/sources/sources.ts';
export type { Share, ShareOptions } from './input/sources/share.ts';
export type { Replay, ReplayOptions } from './room/replay.ts';
export type { Take } from './input/recordings/take.ts';
export { TakeSource, type TakeSourceOptions } from './input/recordings/take-source.ts';
export type { Seat, SeatOptions } from '@kinroom/core';
export type { Recording } from './room/recordings.ts';
export { BodyNode } from './model/nodes/body-node.ts';
export { EyeNode } from './model/face/eye-node.ts';
export { FaceNode } from './model/face/face-node.ts';
export type { FaceModel } from './model/face/face-shapes.ts';
export type { EyesProfile, FaceProfile, FaceReport } from '@kinroom/core';
export { describeRig } from './model/load/describe-model.ts';
export { adoptGltf } from './model/load/adopt-gltf.ts';
export { type LoadedGltf, type RigDescription } from './model/load/describe-rig.ts';
export type { BodyPart, LimbWeights } from './model/nodes/limb-weights.ts';
export {
  loadAvatar,
  type AvatarSource,
  type LoadAvatarOptions,
  type LoadedAvatar,
} from './model/load/load-avatar.ts';
export { VrmNode } from './model/nodes/vrm-node.ts';
export type { Vrm } from './model/load/vrm.ts';
export { motionFromClip } from './model/clips/motion-from-clip.ts';
export { motionFromTracking } from './model/clips/motion-from-tracking.ts';
export { retargetClip, type RetargetClipOptions } from './model/clips/retarget-clip.ts';
export { Pose, RigError, readProfile, type RetargetMode, type RigProfile } from '@kinroom/core';
export { Wardrobe, type LoadedPart, type WardrobeOptions } from './wardrobe/wardrobe.ts';
export { hasDefaultParts, outfitToVrm, type OutfitToVrmOptions } from './wardrobe/export/outfit-to-vrm.ts';
export type { Appearance, AppearanceWish, Manifest } from '@kinroom/core';
export { bakeMeshes, MasterSkeleton, type BakedMesh, type BakeOptions } from './wardrobe/bake/bake.ts';
export type { CopyPose, CopyPoseOptions } from './render/figure/copy-pose.ts';
export {
  Figure,
  type DressedOptions,
  type FigureOptions,
  type WholeOptions,
} from './render/figure/figure.ts';
export { MasterPose } from './render/figure/master-pose.ts';
export { mergeMeshes, type MergeOptions, type MergeResult, type TintedMesh } from './render/merge/merge.ts';
export type { SpringChain } from './render/figure/springs.ts';
export { AVATAR_LIMITS, type AvatarLimits } from './model/load/avatar-limits.ts';
export { Microphone, type MicrophoneEvents, type MicrophoneState } from './audio/microphone/microphone.ts';
export type { Voice, VoiceState } from './audio/voice/voice.ts';
export type { VoiceStats } from '@kinroom/solver-worker';
export type { VoiceOptions } from './room/room-audio.ts';
export { deleteAvatar, readAvatarLicence, uploadAvatar } from './sharing/upload-avatar.ts';
export type {
  AvatarFile,
  UploadAccess,
  UploadOptions,
  UploadedAvatar,
  WearOptions,
} from '@kinroom/solver-worker';
export type { AvatarLicence, UploadCost, UploadProgress, UploadReport } from '@kinroom/core';
export { describeLicence } from '@kinroom/core';
export type { Data, DataEvent } from '@kinroom/solver-worker';
export type { Move } from '@kinroom/core';
export { NameTags, type NameTagOptions } from './parts/tags/name-tags.ts';
export type { TagColours } from './parts/tags/colours.ts';
export type { HandInput } from './parts/xr/hand-input.ts';
export { Locomotion, type LocomotionOptions } from './parts/xr/locomotion.ts';
export type { PointerHit, PointerTarget } from './parts/xr/pointer-targets.ts';
export { Pointers } from './parts/xr/pointers.ts';
export { XrInputs } from './parts/xr/xr-inputs.ts';
export type { Falloff, FalloffOptions } from './audio/voice/falloff.ts';
export type { MicrophoneStatus, VoiceReach } from '@kinroom/core';
export {
  readDismissal,
  type Dismissal,
  type BanOptions,
  type Invitation,
  type ListedPerson,
  type ModerationEntry,
  type ModerationLists,
  type MuteOptions,
} from '@kinroom/core';
