// The tier of every export. All tiers keep working for good: a tier only decides where a name is documented.

export interface Topic {
  title: string;
  /** What most apps use. Each is on docs/api.md, and first in its section of the reference. */
  core: string;
  /** In the reference only. */
  toolkit: string;
}

/** The sections of the reference, in order. Names are separated by white space. */
export const TOPICS: readonly Topic[] = [
  {
    title: 'Rooms and members',
    core: 'joinRoom JoinOptions Renderer Room RoomEvents Member RoomError ConnectionState Moderator OWN_HEAD_LAYER',
    toolkit:
      'RoomErrorReason RefusalReason RoomStats CrowdBudget MessageType Role Spectator TierName MemberHit',
  },
  {
    title: 'Body tracking',
    core: 'XR_OPTIONAL_FEATURES OwnBody BodySettings HandPose',
    toolkit:
      'SavedCalibration Fidelity JointSet GripOffset HandName HandTarget FingerPose HandTouch EmoteOptions PoseHook PoseIk',
  },
  {
    title: 'Seats',
    core: '',
    toolkit: 'SeatOptions Seat SeatRule SeatListener',
  },
  {
    title: 'Sources and recordings',
    core: 'Sources LiveSource Expressions',
    toolkit: `Subject TrackedPoint Webcam WebcamOptions WebcamState WebcamEvents SourcePreset SourceEvents Share ShareOptions XR_FACE_FEATURES FadeOptions Take Recording
      Replay ReplayOptions TakeSource TakeSourceOptions RoomBridge PairingOffer PairingState PairingNotice`,
  },
  {
    title: 'Shared objects',
    core: '',
    toolkit: `RoomObjects BindOptions GrabbingOptions SharedObjects SharedObject SpawnOptions ObjectSettings GrabOptions ReleaseOptions PlaceOptions MoveOptions
      SharedObjectEvents ServerObjects ServerObject ObjectRules ObjectAttempt ObjectAction VectorLike RotationLike`,
  },
  {
    title: 'Ready parts',
    core: '',
    toolkit: `NameTags NameTagOptions TagColours XrInputs HandInput Locomotion LocomotionOptions Pointers PointerTarget
      PointerHit`,
  },
  {
    title: 'A-Frame and React',
    core: '',
    toolkit: `roomOf SceneEvents RoomStatus RoomProvider RoomProviderProps Avatars AvatarsProps useRoom useRoomStatus
      useRoomEvent useMembers useMember useData useSharedData useMicrophone MicrophoneControls useSharedObjects
      useSharedObject SharedModel SharedModelOptions useGrabbing useSeat SeatControls`,
  },
  {
    title: 'Other engines',
    core: '',
    toolkit: `joinHeadless HeadlessOptions HeadlessRoom HeadlessView Located HeadlessEvents HeadlessMember BaseMember
      HeadlessBody ModelRetargeter PosedNode`,
  },
  {
    title: 'Sound',
    core: 'Microphone Voice',
    toolkit:
      'MicrophoneState MicrophoneEvents VoiceState VoiceStats VoiceOptions VoiceAudience VoiceReach MicrophoneStatus Falloff FalloffOptions BotSound SoundSamples HeardPacket',
  },
  {
    title: 'Models and clips',
    core: 'loadAvatar LoadedAvatar attachAvatar retargetClip motionFromClip',
    toolkit: `AvatarSource LoadAvatarOptions Vrm AVATAR_LIMITS AvatarLimits adoptGltf LoadedGltf FollowOptions
      TrackOptions AttachedAvatar TrackedAvatar BodyNode LimbWeights BodyPart FaceNode EyeNode VrmNode FaceModel
      RetargetClipOptions motionFromTracking`,
  },
  {
    title: 'Wardrobes',
    core: 'AvatarWish Appearance',
    toolkit: `AppearanceWish checkAppearance AppearanceOptions Wardrobe WardrobeOptions LoadedPart WardrobeError readManifest
      Manifest Slot PartEntry AvatarEntry Build`,
  },
  {
    title: 'Uploaded avatars',
    core: '',
    toolkit: `uploadAvatar readAvatarLicence describeLicence deleteAvatar AvatarFile WearOptions UploadOptions UploadAccess
      UploadProgress UploadedAvatar AvatarLicence UploadReport UploadCost StoreOptions S3Options UploadRequest
      hostUploads HostedUploads withSavedState`,
  },
  {
    title: 'Figures and parts',
    core: '',
    toolkit: `Figure FigureOptions DressedOptions WholeOptions MasterSkeleton MasterPose bakeMeshes BakeOptions
      BakedMesh CopyPose CopyPoseOptions SpringChain mergeMeshes TintedMesh MergeOptions MergeResult
      hasDefaultParts outfitToVrm OutfitToVrmOptions`,
  },
  {
    title: 'Servers',
    core: 'createServer ServerOptions RoomServer AvatarRoom Roster createToken TokenOptions',
    toolkit: `DEFAULT_PORT Limits RoomSettings HostedWardrobe Monitor LogLevel Who Point AuthRequest
      Credentials`,
  },
  {
    title: 'Moderation',
    core: '',
    toolkit: `BanOptions MuteOptions ModerationLists ModerationEntry ListedPerson Invitation ServerModeration readDismissal Dismissal
      MAX_REASON_LENGTH`,
  },
  {
    title: 'Data and directing',
    core: '',
    toolkit:
      'Data DataEvent ServerData DataOptions DataRule DataWrite Move Destination AppRoutes AppRoute RouteRequest',
  },
  {
    title: 'Bots',
    core: 'Bot BotOptions BotMember readMotion',
    toolkit:
      'BotEvents BotStats LocalBotOptions WalkOptions Obstacle BotPoint BotAvatar PerformOptions Tracked JointPositions ReadOptions',
  },
  {
    title: 'Poses',
    core: 'Pose Motion JointName',
    toolkit: `BoneName Joint Joints BONE_NAMES JOINT_NAMES PARENTS Shape DEFAULT_SHAPE shapeFromRest Side Finger
      Vec3 Quat`,
  },
  {
    title: 'Faces and eyes',
    core: '',
    toolkit: `FACE_CHANNELS FaceSet FaceWeights convertFace addExpression setGaze getGaze Gaze gazeFromFace
      describeFace FaceParts FaceReport FaceSetReport`,
  },
  {
    title: 'Motion files',
    core: '',
    toolkit: `readKin writeKin StreamTier MotionFile MotionFileError readBvh BvhOptions writeBvh readTracking
      writeTracking Tracking TrackingFrame TrackedPose readLiveLinkCsv HeadGain readJoints writeJoints JointsFrame
      JointLocator`,
  },
  {
    title: 'Rigs and retargeting',
    core: 'RigProfile',
    toolkit: `readProfile writeProfile RETARGET_MODES RetargetMode Axis Degrees Correction IkEnd IkBlend
      TranslationMode TranslationRule VirtualBone FaceProfile ExpressionModifier EyesProfile describeRig
      RigDescription Rig RigNode RigError bindRig Retargeter RetargetOptions RigPose recordMotion RigClip NodeTrack`,
  },
  {
    title: 'Solving without a room',
    core: '',
    toolkit: 'solveTracking TrackingSolver SolverOptions loadWeights Weights createEngine Engine EngineKind',
  },
];

/**
 * Exports and members that were released, but that an app has no use for. They stay exported, typed and pinned,
 * and are left out of the docs. They cannot be `@internal`, which would strip their types.
 */
export const HIDDEN = `
  DEFAULT_EYE_LIMITS DEFAULT_JAW_ANGLE EYE_DRIVES IK_ENDS TRANSLATION_MODES findNode nodeLabel
  Binding BoneMap Mapping
  BodyNode.binding Retargeter.binding MasterSkeleton.binding MasterSkeleton.mapping MasterSkeleton.objects MasterSkeleton.rig
  Microphone.pose Microphone.supports Microphone.update
  Retargeter.driven RoomServer.listenLocally Voice.secondsHeard Weights.values`;

const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

export const namesIn = ({ core, toolkit }: Topic): string[] => words(`${core} ${toolkit}`);

export const TIERS = {
  core: TOPICS.flatMap(({ core }) => words(core)),
  toolkit: TOPICS.flatMap(({ toolkit }) => words(toolkit)),
  hidden: words(HIDDEN),
};
