// `kinroom/core`. Whatever is here must keep working; the other workspaces import index.ts.

export {
  BONE_NAMES,
  JOINT_NAMES,
  Joint,
  PARENTS,
  type BoneName,
  type Finger,
  type JointName,
  type Side,
} from './humanoid/bones.ts';
export { Joints } from './humanoid/kinematics.ts';
export { Pose } from './humanoid/pose.ts';
export { DEFAULT_SHAPE, Shape, shapeFromRest } from './humanoid/shape.ts';
export type { Quat } from './math/quat.ts';
export type { Vec3 } from './math/vec3.ts';

export { addExpression, convertFace } from './face/convert.ts';
export type { FaceWeights } from './face/prepared-expression.ts';
export { gazeFromFace, getGaze, setGaze, type Gaze } from './face/gaze.ts';
export type { FaceParts } from './face/plan.ts';
export { describeFace, type FaceReport, type FaceSetReport } from './face/report.ts';
export { FACE_CHANNELS, type FaceSet } from './humanoid/face.ts';

export { writeBvh } from './motion/bvh-writer.ts';
export { readBvh, type BvhOptions } from './motion/bvh.ts';
export { readJoints, writeJoints, type JointLocator, type JointsFrame } from './motion/joints-jsonl.ts';
export { readKin, writeKin } from './motion/kin.ts';
export { readLiveLinkCsv } from './motion/live-link-csv.ts';
export type { HeadGain } from './motion/live-link.ts';
export { Motion, type MotionFile } from './motion/motion.ts';
export type { StreamTier } from './codec/tiers.ts';
export { MotionFileError } from './motion/text.ts';
export {
  readTracking,
  writeTracking,
  type TrackedPose,
  type Tracking,
  type TrackingFrame,
} from './motion/tracking-jsonl.ts';

export { recordMotion, type NodeTrack, type RigClip } from './retarget/clip-recorder.ts';
export { ModelRetargeter, type PosedNode } from './retarget/model-retargeter.ts';
export { Retargeter } from './retarget/retargeter.ts';
export type { Binding } from './rig/binding.ts';
export { findNode, nodeLabel, type Mapping } from './rig/mapping/map-rig.ts';
export { RigError, type BoneMap, type Rig, type RigNode, type RigPose } from './rig/rig.ts';

export {
  DEFAULT_EYE_LIMITS,
  DEFAULT_JAW_ANGLE,
  EYE_DRIVES,
  type ExpressionModifier,
  type EyesProfile,
  type FaceProfile,
} from './face/profile.ts';
export {
  IK_ENDS,
  RETARGET_MODES,
  type Correction,
  type IkBlend,
  type IkEnd,
  type RetargetMode,
  type RetargetOptions,
} from './retarget/options.ts';
export {
  TRANSLATION_MODES,
  bindRig,
  readProfile,
  writeProfile,
  type RigProfile,
  type TranslationMode,
  type TranslationRule,
  type VirtualBone,
} from './retarget/profile.ts';
export type { Axis } from './rig/axes.ts';
export type { Degrees } from './rig/binding.ts';

export { checkAppearance, type AppearanceOptions } from './wardrobe/appearance.ts';
export {
  WardrobeError,
  type Appearance,
  type AppearanceWish,
  type AvatarEntry,
  type Build,
  type Manifest,
  type PartEntry,
  type Slot,
} from './wardrobe/manifest.ts';
export { readManifest } from './wardrobe/read-manifest.ts';

export type { Role, TierName } from './protocol/messages.ts';
export {
  MAX_REASON_LENGTH,
  readDismissal,
  type BanOptions,
  type Dismissal,
  type Invitation,
  type ListedPerson,
  type ModerationEntry,
  type ModerationLists,
  type MuteOptions,
} from './protocol/moderation.ts';
export type { Spectator } from './protocol/spectators.ts';
export type { RefusalReason } from './protocol/refusals.ts';
