export * as quat from './math/quat.ts';
export * as vec3 from './math/vec3.ts';
export type { Quat } from './math/quat.ts';
export type { Vec3 } from './math/vec3.ts';
export * from './math/scalar.ts';
export * from './math/two-bone.ts';

export * from './util/clock.ts';
export * from './util/emitter.ts';
export * from './util/in-range.ts';
export * from './util/manual-clock.ts';
export { isObject } from './util/is-object.ts';
export * from './util/own-file.ts';
export * from './util/rounded.ts';
export * from './util/timeout.ts';
export * from './util/token-bucket.ts';

export * from './humanoid/at-ease.ts';
export * from './humanoid/bones.ts';
export * from './humanoid/face.ts';
export * from './humanoid/kinematics.ts';
export * from './humanoid/limbs.ts';
export * from './humanoid/pose.ts';
export * from './humanoid/seat-depth.ts';
export * from './humanoid/shape.ts';

export * from './face/channels.ts';
export * from './face/convert.ts';
export * from './face/find-shapes.ts';
export * from './face/gaze.ts';
export * from './face/jaw.ts';
export * from './face/morph-names.ts';
export * from './face/names.ts';
export * from './face/plan.ts';
export {
  DEFAULT_EYE_LIMITS,
  DEFAULT_JAW_ANGLE,
  EYE_DRIVES,
  type ExpressionModifier,
  type EyesProfile,
  type FaceProfile,
} from './face/profile.ts';
export { PreparedExpression, prepareExpression, type FaceWeights } from './face/prepared-expression.ts';
export * from './face/reader.ts';
export * from './face/reader-settings.ts';
export * from './face/report.ts';
export * from './face/vrm-eyes.ts';

export { Codebook, StreamError, type StreamTables } from './codec/codebook.ts';
export * from './codec/decoder.ts';
export * from './codec/encoder.ts';
export type { Frame } from './codec/frame.ts';
export { SCALE_STEPS_AT, applyScaling, groundUnder, type Scaling } from './codec/scaling.ts';
export * from './codec/tiers.ts';
export { MAX_FRAME_BYTES, writeKeyframe } from './codec/keyframe.ts';

export * from './protocol/bundle.ts';
export * from './protocol/datagrams/datagram-channel.ts';
export * from './protocol/datagrams/datagram-path.ts';
export * from './protocol/datagrams/path-owner.ts';
export * from './protocol/datagrams/uplink-entries.ts';
export * from './codec/bytes.ts';
export * from './protocol/datagrams/datagram-ticket.ts';
export * from './protocol/datagrams/web-transport-channel.ts';
export * from './protocol/face-model.ts';
export * from './protocol/local-join.ts';
export * from './protocol/messages.ts';
export * from './protocol/objects/object-checks.ts';
export * from './protocol/objects/object-fall.ts';
export * from './protocol/objects/object-grip.ts';
export * from './protocol/objects/object-motion.ts';
export * from './protocol/objects/objects.ts';
export * from './protocol/pairing.ts';
export * from './protocol/place.ts';
export * from './protocol/spectators.ts';
export * from './protocol/refusals.ts';
export * from './protocol/seats.ts';
export * from './protocol/topics.ts';
export * from './protocol/data.ts';
export * from './util/json-values.ts';
export * from './util/match-count.ts';
export * from './util/nesting.ts';
export * from './protocol/moderation.ts';
export * from './protocol/moves.ts';
export * from './protocol/uplink.ts';
export * from './protocol/uploads.ts';
export * from './protocol/voice.ts';
export * from './protocol/hearing.ts';

export * from './motion/bvh.ts';
export * from './motion/bvh-writer.ts';
export * from './motion/clip-motion.ts';
export * from './motion/clip-player.ts';
export * from './motion/joints-jsonl.ts';
export * from './motion/kin.ts';
export * from './motion/live-link.ts';
export * from './motion/live-link-csv.ts';
export * from './motion/motion.ts';
export * from './motion/shape-pacer.ts';
export { MotionFileError } from './motion/text.ts';
export * from './motion/tracking-jsonl.ts';

export type { Axis } from './rig/axes.ts';
export * from './rig/binding.ts';
export * from './rig/canonical-rig.ts';
export * from './rig/rig-reader.ts';
export * from './rig/mapping/find-node.ts';
export * from './rig/viewpoint.ts';
export { findFaceBoneByName } from './rig/mapping/face.ts';
export { mapRig, type Mapping } from './rig/mapping/map-rig.ts';
export * from './rig/mapping/vrm-humanoid.ts';
export * from './rig/rig.ts';
export { followersOf, type Followers } from './retarget/followers.ts';
export { inBindPose, type SkinBinding } from './rig/bind-pose.ts';
export { extentOfSkin, isInFigure } from './rig/size.ts';

export { adaptationOf } from './retarget/adaptation.ts';
export { AdaptiveBinding } from './retarget/adaptive/adaptive-binding.ts';
export { avatarBody } from './retarget/body/avatar-body.ts';
export { storeBody } from './retarget/body/stored-body.ts';
export { carriersOf } from './retarget/followers.ts';
export { RetargetMemory, type FitSettings } from './retarget/memory.ts';
export * from './retarget/options.ts';
export * from './retarget/packed-binding.ts';
export * from './retarget/retargeter.ts';
export {
  TRANSLATION_MODES,
  bindRig,
  checkProfile,
  readProfile,
  writeProfile,
  type RigProfile,
  type TranslationMode,
  type TranslationRule,
  type VirtualBone,
} from './retarget/profile.ts';
export * from './retarget/clip-recorder.ts';
export * from './retarget/clip-retargeter.ts';
export { translationModes, withRetargetSource } from './retarget/translation.ts';
export * from './springs/spring-rig.ts';
export * from './springs/springs.ts';
export * from './springs/stored-springs.ts';
export * from './uploads/binding.ts';
export * from './uploads/licence.ts';
export * from './uploads/licence-text.ts';
export * from './uploads/manifest.ts';
export * from './uploads/optimizer-messages.ts';
export * from './uploads/reference.ts';
export * from './wardrobe/manifest.ts';
export * from './wardrobe/appearance.ts';
export * from './wardrobe/hiding.ts';
export * from './wardrobe/origins.ts';
export * from './wardrobe/read-manifest.ts';
export { DEFAULT_MANIFEST } from './wardrobe/default.generated.ts';
export * from './wardrobe/description.ts';
export * from './wardrobe/appearance-text.ts';
export { sampleSkin, type RestMesh, type SkinSample } from './rig/skin-sample.ts';
