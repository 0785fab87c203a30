// What the contact sheets show.

/** By bone: Euler angles in radians from the T-pose. A name without a side sets both, mirrored. */
export type Pose = Record<string, readonly [number, number, number]>;

export interface Shot {
  parts: string[];
  /** By tint's name: a place in the manifest's list. */
  tints: Record<string, number>;
  pose: Pose;
  face?: Record<string, number>;
  /** By slot, or for every slot. */
  level?: number | Record<string, number>;
  build?: string;
  turn?: number;
  /** The bone in the middle of the view, metres above it, and the view's height in metres. */
  view: readonly [bone: string, up: number, height: number];
}

/** Rows of shots, each row with its height in pixels. */
export type Sheet = { height: number; shots: Shot[] }[];

function fingers(curl: number): Pose {
  const joints = ['Index', 'Middle', 'Ring', 'Little'].flatMap((finger) =>
    ['Proximal', 'Intermediate', 'Distal'].map((bone) => [
      finger + bone,
      [0, 0, -curl * (bone === 'Distal' ? 0.7 : 1)],
    ]),
  );
  return {
    ...Object.fromEntries(joints),
    ThumbMetacarpal: [0.5 * curl, 0, 0],
    ThumbProximal: [0, 0.4 * curl, 0],
    ThumbDistal: [0, 0.5 * curl, 0],
  };
}

const STAND: Pose = {
  ...fingers(0.3),
  Shoulder: [0, 0, -0.08],
  UpperArm: [0, 0, -1.27],
  LowerArm: [0, -0.3, 0],
  UpperLeg: [0, 0.1, 0.03],
};
const WAVE: Pose = {
  ...STAND,
  ...fingers(0.08),
  rightUpperArm: [-1.1, 0.75, 0.95],
  rightLowerArm: [0, 2, 0],
  rightHand: [0.5, 0, 0],
  head: [0, 0, 0.08],
};
const WALK: Pose = {
  ...STAND,
  leftUpperLeg: [-0.45, 0, 0],
  leftLowerLeg: [0.15, 0, 0],
  rightUpperLeg: [0.25, 0, 0],
  rightLowerLeg: [0.5, 0, 0],
  leftUpperArm: [0.4, 0, -1.3],
  rightUpperArm: [-0.35, 0, 1.3],
  rightLowerArm: [0, 0.7, 0],
};
const CHEER: Pose = {
  ...STAND,
  ...fingers(1.45),
  Shoulder: [0, 0, 0.05],
  UpperArm: [-1.01, -0.7, -0.8],
  LowerArm: [0, -2.1, 0],
};
const CROUCH: Pose = {
  ...STAND,
  spine: [0.3, 0, 0],
  chest: [0.15, 0, 0],
  head: [-0.3, 0, 0],
  UpperLeg: [-1.5, 0, 0.15],
  LowerLeg: [1.9, 0, 0],
  Foot: [-0.4, 0, 0],
  LowerArm: [0, -2, 0],
};
const KICK: Pose = {
  ...STAND,
  chest: [0, 0.4, 0],
  leftUpperLeg: [-1.2, 0, 0],
  leftLowerLeg: [1.2, 0, 0],
  rightUpperLeg: [0.3, 0, 0],
  Shoulder: [0, 0, 0.4],
  UpperArm: [0, 0, 0.9],
};

const person = (parts: string, skin: number, hair: number, top: number, bottom: number, shoes: number) => ({
  parts: parts.split(' '),
  tints: { skin, hair, top, bottom, shoes },
});
const PEOPLE = [
  person('curls hoodie joggers trainers', 6, 0, 1, 1, 4),
  person('bob sweater skirt boots', 0, 6, 0, 0, 3),
  person('swept jacket jeans high-tops', 3, 2, 10, 2, 2),
  person('ponytail tee shorts trainers', 4, 1, 2, 4, 5),
  person('swept sweater jeans loafers round-glasses', 1, 7, 3, 3, 3),
  person('bob jacket skirt high-tops', 5, 0, 5, 1, 4),
];

const SMILE = { mouthSmile: 0.9, browOuterUp: 0.3 };
const BODY = ['hips', -0.04, 2] as const;
const HEAD = ['head', 0.06, 0.36] as const;

const bodies = (poses: Pose[], rest: Partial<Shot>): Shot[] =>
  PEOPLE.map((each, index) => ({ ...each, pose: poses[index % poses.length], view: BODY, ...rest }));
const heads = (faces: Record<string, number>[], rest: Partial<Shot> = {}): Shot[] =>
  faces.map((face, index) => ({ ...PEOPLE[index % PEOPLE.length], pose: STAND, face, view: HEAD, ...rest }));
const mouths = (names: string): Shot[] =>
  heads(
    names.split(' ').map((name) => ({ [name]: 1 })),
    { view: ['head', 0.04, 0.2], turn: 0.15 },
  );

export const SHEETS: Record<string, Sheet> = {
  front: [
    { height: 560, shots: bodies([WAVE, WALK, STAND, CHEER, WALK, WAVE], { face: SMILE, turn: 0.3 }) },
    {
      height: 300,
      shots: heads(
        [
          { ...SMILE, jawOpen: 0.35 },
          {},
          { mouthSmileLeft: 1, eyeBlinkLeft: 1 },
          SMILE,
          { viseme_oh: 1, browInnerUp: 1, eyeWide: 1 },
          { viseme_E: 1 },
        ],
        { turn: 0.2 },
      ),
    },
  ],
  heads: [0, 0.8, 2.3].map((turn) => ({
    height: 400,
    shots: heads([{}, SMILE, { eyeBlink: 1 }, { jawOpen: 1 }], { turn }),
  })),
  eyes: [
    {
      height: 500,
      shots: heads([{}, { eyeBlink: 0.5 }, { eyeWide: 1, browInnerUp: 1 }], { view: ['head', 0.06, 0.15] }),
    },
  ],
  speech: [
    'viseme_PP viseme_FF viseme_TH viseme_DD viseme_kk viseme_CH viseme_SS',
    'viseme_nn viseme_RR viseme_aa viseme_E viseme_ih viseme_oh viseme_ou',
    'mouthFrown mouthPucker mouthLeft cheekPuff tongueOut browDown eyeSquint',
  ].map((names) => ({ height: 240, shots: mouths(names) })),
  motion: [
    { height: 460, shots: bodies([CROUCH, CROUCH, KICK], { turn: 0.8 }) },
    { height: 460, shots: bodies([WALK, KICK, CROUCH, CROUCH], { turn: 2.6 }) },
    {
      height: 260,
      shots: [
        ...[CHEER, WAVE].map((pose): Shot => ({ ...PEOPLE[3], pose, view: ['rightHand', 0.06, 0.28] })),
        ...PEOPLE.slice(1, 5).map((each): Shot => ({
          ...each,
          pose: STAND,
          turn: -0.8,
          view: ['leftToes', 0.1, 0.42],
        })),
      ],
    },
  ],
  builds: ['slim', 'broad', 'full'].map((build) => ({
    height: 400,
    shots: bodies([STAND, WALK], { build, turn: 0.4 }),
  })),
  // A crowd chooses each part's level on its own.
  levels: [1, 2, { hair: 2, bottom: 2, arms: 2 }, { head: 2, top: 2, legs: 2, shoes: 1, hands: 2 }].map(
    (level) => ({
      height: 340,
      shots: bodies([WAVE, WALK], { level: level as Shot['level'], turn: 0.3 }),
    }),
  ),
};
