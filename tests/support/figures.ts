// Skeletons after the conventions of well-known tools, each with the mapping that it should get.

/**
 * Builds a rig from lines of `parent > name x,y,z [bone] > …`, in world centimetres. `/` is no parent. In a name
 * or a bone, `*` stands for both sides, the right one mirrored. A name that ends in `!` moves no vertices.
 */
export function figure(text, { sides = ['L', 'R'], weights = true } = {}) {
  const nodes = [];
  const places = [];
  const expected = {};
  for (const line of text.trim().split('\n')) {
    for (const side of line.includes('*') ? [0, 1] : [0]) {
      const [from, ...steps] = line.trim().split(' > ');
      let parent = nodes.findIndex((node) => node.name === from.replace('*', sides[side]));
      if (parent < 0 && from !== '/') throw new Error(`no node ${from}`);
      for (const step of steps) {
        const [label, coordinates, bone] = step.split(' ');
        const name = label.replace('*', sides[side]).replace('!', '');
        const place = coordinates
          .split(',')
          .map((value, axis) => Number(value) * (axis === 0 && side ? -1 : 1));
        const position = place.map((value, axis) => value - (places[parent]?.[axis] ?? 0));
        const skin = weights ? { deforms: !label.endsWith('!') } : {};
        nodes.push({
          name,
          parent,
          position,
          rotation: [0, 0, 0, 1],
          scale: [1, 1, 1],
          isJoint: true,
          ...skin,
        });
        parent = places.push(place) - 1;
        if (bone) expected[bone.replace('*', ['left', 'right'][side])] = name;
      }
    }
  }
  return { rig: { nodes }, expected };
}

const FINGER_DEPTHS = { Index: 3, Middle: 1, Ring: -1, Little: -3 };

/** Five digits for a wrist at 70,145,0. `nameOf(finger, joint)` counts from the thumb and the knuckle. */
function hand(wrist, nameOf, { metacarpalOf } = {}) {
  const fingers = Object.entries(FINGER_DEPTHS).map(([finger, z], index) => {
    const bones = ['Proximal', 'Intermediate', 'Distal'].map(
      (bone, joint) => `${nameOf(index + 1, joint)} ${79 + 3 * joint},145,${z} *${finger}${bone}`,
    );
    return [wrist, ...(metacarpalOf ? [`${metacarpalOf(index + 1)} 72,145,${z / 2}`] : []), ...bones];
  });
  const thumb = ['Metacarpal', 'Proximal', 'Distal'].map(
    (bone, joint) => `${nameOf(0, joint)} ${72 + 2.5 * joint},144,${2.5 + 2 * joint} *Thumb${bone}`,
  );
  return [[wrist, ...thumb], ...fingers].map((steps) => steps.join(' > ')).join('\n');
}

function strand(from, name, start, step, count) {
  const links = Array.from({ length: count }, (_, link) => {
    return `${name}${link} ${start.map((value, axis) => value + link * step[axis]).join()}`;
  });
  return [from, ...links].join(' > ');
}

const ENGLISH = ['Thumb', 'Index', 'Middle', 'Ring', 'Pinky'];
const LONG_SIDES = { sides: ['Left', 'Right'] };
const MOCAP = { ...LONG_SIDES, weights: false };

export const TRUNK = `/ > Root! 0,0,0 > Hips 0,98,0 hips > Spine 0,108,0 spine > Chest 0,128,0 chest > Neck 0,150,-1 neck > Head 0,160,0 head`;
export const ARMS = `Chest > Clavicle.* 3,144,0 *Shoulder > UpperArm.* 17,145,-1 *UpperArm > Forearm.* 45,145,-2 *LowerArm > Hand.* 70,145,0 *Hand`;
export const LEGS = `Hips > Thigh.* 9,93,0 *UpperLeg > Shin.* 9,51,1 *LowerLeg > Foot.* 9,9,-2 *Foot > Toe.* 9,2,11 *Toes`;
const HANDS = hand('Hand.*', (finger, joint) => `${ENGLISH[finger]}${joint + 1}.*`);
const person = (...parts) => figure(parts.join('\n'));

export const PLAIN = person(TRUNK, ARMS, LEGS, HANDS);

export const FIGURES = {
  plain: PLAIN,
  'no legs': person(TRUNK, ARMS, HANDS),
  'no legs or fingers': person(TRUNK, ARMS),
  'no arms': person(TRUNK, LEGS),
  'floating hands over legs': person(TRUNK, LEGS, 'Chest > Hand.* 70,145,0 *Hand', HANDS),
  'floating hands only': person(TRUNK, 'Chest > Hand.* 70,145,0 *Hand', HANDS),
  mittens: person(
    TRUNK,
    ARMS,
    LEGS,
    `Hand.* > Fingers1.* 79,145,0 *IndexProximal > Fingers2.* 84,145,0 *IndexIntermediate
    Hand.* > Thumb1.* 72,144,3 *ThumbMetacarpal > Thumb2.* 75,144,6 *ThumbProximal`,
  ),
  'three fingers of two bones': person(
    TRUNK,
    ARMS,
    LEGS,
    `Hand.* > FingerA1.* 79,145,2 *IndexProximal > FingerA2.* 84,145,2 *IndexIntermediate
    Hand.* > FingerB1.* 79,145,-2 *MiddleProximal > FingerB2.* 84,145,-2 *MiddleIntermediate
    Hand.* > FingerC1.* 72,144,3 *ThumbMetacarpal > FingerC2.* 75,144,6 *ThumbProximal`,
  ),
  'scapulas and a forearm twist': person(
    TRUNK,
    LEGS,
    `Chest > Clavicle.* 3,144,2 *Shoulder > Scapula.* 14,146,-3 > UpperArm.* 17,145,-1 *UpperArm > Forearm.* 45,145,-2 *LowerArm > ForearmRoll.* 58,145,-1 > Hand.* 70,145,0 *Hand`,
  ),
  'wings, tail, skirt and long hair': person(
    TRUNK,
    ARMS,
    LEGS,
    HANDS,
    strand('Chest', 'Wing.*.', [6, 138, -10], [28, 9, -6], 4),
    strand('Hips', 'Tail', [0, 95, -10], [0, -8, -12], 7),
    strand('Hips', 'SkirtSide.*.', [15, 96, 0], [4, -20, 0], 4),
    strand('Hips', 'SkirtFront.*.', [7, 96, 10], [1, -20, 4], 4),
    strand('Head', 'Hair.*.', [10, 175, -5], [3, -14, -1], 9),
    strand('Head', 'HairTop', [0, 178, 2], [0, 5, 2], 3),
    strand('Chest', 'Breast.*.', [7, 132, 6], [1, 0, 6], 2),
  ),
  'a ponytail alone on the head': person(
    TRUNK,
    ARMS,
    LEGS,
    strand('Head', 'Hair', [0, 172, -10], [0, -10, -3], 5),
  ),
  'IK targets that carry the feet and hands': person(
    TRUNK,
    `Chest > UpperArm.* 17,145,-1 *UpperArm > Forearm.* 45,145,-2 *LowerArm
    Hips > Thigh.* 9,93,0 *UpperLeg > Shin.* 9,51,1 *LowerLeg
    Root > FootIK.* 9,9,-2 *Foot > Toe.* 9,2,11 *Toes
    Root > Hand.* 70,145,0 *Hand
    Root > KneePole.*! 9,51,50`,
    HANDS,
  ),
  chibi: figure(`
    / > Hips 0,30,0 hips > Spine 0,36,0 spine > Chest 0,44,0 chest > Neck 0,54,0 neck > Head 0,59,0 head > HeadTop! 0,105,0
    Chest > Shoulder.* 3,51,0 *Shoulder > Arm.* 10,51,0 *UpperArm > ForeArm.* 19,51,-1 *LowerArm > Hand.* 28,51,0 *Hand > HandEnd.*! 36,51,0
    Hips > UpLeg.* 6,28,0 *UpperLeg > Leg.* 6,17,1 *LowerLeg > Foot.* 6,6,0 *Foot > Toe.* 6,1,6 *Toes > ToeEnd.*! 6,1,11`),
  MMD: figure(
    `/ > 全ての親! 0,0,0 > センター! 0,70,0 > グルーブ! 0,72,0 > 腰! 0,98,-2 hips > 上半身 0,106,0 spine > 上半身2 0,120,0 chest > 首 0,150,-1 neck > 頭 0,158,0 head
    頭 > *目 3,166,5 *Eye
    頭 > 両目! 0,185,4
    上半身2 > *肩P! 3,146,0 > *肩 3,146,0 *Shoulder > *肩C! 15,145,0 > *腕 15,145,0 *UpperArm > *腕捩 33,145,-1 > *ひじ 45,145,-2 *LowerArm > *手捩 60,145,-1 > *手首 70,145,0 *Hand
    ${hand('*手首', (finger, joint) => `*${'親人中薬小'[finger]}指${'０１２３'[joint + Math.sign(finger)]}`)}
    腰 > 下半身 0,106,0
    下半身 > *足! 9,92,0 > *ひざ! 9,52,1 > *足首! 9,10,-2 > *つま先! 9,0,12
    下半身 > *足D 9,92,0 *UpperLeg > *ひざD 9,52,1 *LowerLeg > *足首D 9,10,-2 *Foot > *足先EX 9,3,8 *Toes
    全ての親 > *足IK親! 9,0,-2 > *足ＩＫ! 9,10,-2 > *つま先ＩＫ! 9,0,12`,
    { sides: ['左', '右'] },
  ),
  VRoid: figure(`
    / > Root! 0,0,0 > J_Bip_C_Hips 0,98,0 hips > J_Bip_C_Spine 0,104,1 spine > J_Bip_C_Chest 0,116,1 chest > J_Bip_C_UpperChest 0,130,0 upperChest > J_Bip_C_Neck 0,149,-2 neck > J_Bip_C_Head 0,157,-1 head
    J_Bip_C_Head > J_Adj_*_FaceEye 2,163,2 *Eye
    ${strand('J_Bip_C_Head', 'J_Sec_*_Hair', [7, 170, 5], [0, -7, 0], 4)}
    ${strand('J_Bip_C_UpperChest', 'J_Sec_*_Bust', [6, 128, 6], [1, 0, 3], 2)}
    J_Bip_C_UpperChest > J_Bip_*_Shoulder 2,146,-2 *Shoulder > J_Bip_*_UpperArm 13,145,-2 *UpperArm > J_Bip_*_LowerArm 43,145,-2 *LowerArm > J_Bip_*_Hand 70,145,0 *Hand
    ${hand('J_Bip_*_Hand', (finger, joint) => `J_Bip_*_${ENGLISH[finger]}${joint + 1}`)}
    J_Bip_C_Hips > J_Bip_*_UpperLeg 8,94,0 *UpperLeg > J_Bip_*_LowerLeg 8,55,0 *LowerLeg > J_Bip_*_Foot 8,10,-3 *Foot > J_Bip_*_ToeBase 8,4,8 *Toes
    ${strand('J_Bip_*_UpperLeg', 'J_Sec_*_SkirtSide', [15, 92, 0], [4, -14, 0], 4)}`),
  'Character Creator': figure(`
    / > CC_Base_BoneRoot! 0,0,0 > CC_Base_Hip! 0,100,0 hips > CC_Base_Waist 0,108,1 spine > CC_Base_Spine01 0,113,2 chest > CC_Base_Spine02 0,127,1 upperChest > CC_Base_NeckTwist01 0,152,-3 neck > CC_Base_NeckTwist02 0,156,-2 > CC_Base_Head 0,160,-1 head > CC_Base_FacialBone! 0,160,-1 > CC_Base_JawRoot 0,161,2 jaw > CC_Base_Tongue01 0,160,4 > CC_Base_Tongue02 0,160,6
    CC_Base_FacialBone > CC_Base_*_Eye 3,167,7 *Eye
    CC_Base_FacialBone > CC_Base_UpperJaw 0,163,6
    CC_Base_Hip > CC_Base_Pelvis 0,100,0
    CC_Base_Pelvis > CC_Base_*_Thigh! 9,97,0 *UpperLeg > CC_Base_*_Calf! 9,52,0 *LowerLeg > CC_Base_*_Foot 9,6,-2 *Foot > CC_Base_*_ToeBase 9,1,12 *Toes > CC_Base_*_BigToe1 7,1,15
    CC_Base_*_ToeBase > CC_Base_*_MidToe1 10,1,15
    CC_Base_*_Thigh > CC_Base_*_ThighTwist01 9,97,0 > CC_Base_*_ThighTwist02 9,75,0
    CC_Base_*_Calf > CC_Base_*_CalfTwist01 9,52,0 > CC_Base_*_CalfTwist02 9,29,-1
    CC_Base_*_Calf > CC_Base_*_KneeShareBone 9,52,0
    CC_Base_Spine02 > CC_Base_*_Clavicle 5,146,-1 *Shoulder > CC_Base_*_Upperarm! 17,145,-3 *UpperArm > CC_Base_*_Forearm! 46,145,-4 *LowerArm > CC_Base_*_Hand 70,145,0 *Hand
    CC_Base_*_Upperarm > CC_Base_*_UpperarmTwist01 17,145,-3 > CC_Base_*_UpperarmTwist02 31,145,-3
    CC_Base_*_Forearm > CC_Base_*_ForearmTwist01 46,145,-4 > CC_Base_*_ForearmTwist02 58,145,-2
    CC_Base_*_Forearm > CC_Base_*_ElbowShareBone 46,145,-4
    ${hand('CC_Base_*_Hand', (finger, joint) => `CC_Base_*_${ENGLISH[finger].replace('dle', '')}${joint + 1}`)}`),
  'Daz Genesis': figure(
    `/ > hip! 0,103,0 hips > abdomenLower 0,105,0 spine > abdomenUpper 0,113,1 > chestLower 0,121,0 chest > chestUpper 0,134,-2 upperChest > neckLower 0,152,-3 neck > neckUpper 0,159,-2 > head 0,163,-2 head > lowerJaw 0,164,1 jaw
    head > *Eye 3,170,7 *Eye
    head > *Ear 7,168,-1
    hip > pelvis 0,105,0
    pelvis > *ThighBend 8,94,0 *UpperLeg > *ThighTwist 8,74,0 > *Shin 9,51,0 *LowerLeg > *Foot 9,7,-3 *Foot > *Toe 10,2,10 *Toes
    *Foot > *Metatarsals 9,6,-1
    chestUpper > *Collar 4,146,-2 *Shoulder > *ShldrBend 16,145,-3 *UpperArm > *ShldrTwist 29,145,-3 > *ForearmBend 44,145,-3 *LowerArm > *ForearmTwist 56,145,-2 > *Hand 70,145,0 *Hand
    ${hand('*Hand', (finger, joint) => `*${ENGLISH[finger]}${joint + 1}`, { metacarpalOf: (finger) => `*Carpal${finger}` })}`,
    { sides: ['l', 'r'] },
  ),
  'Rigify, deforming bones only': figure(`
    / > root! 0,0,0 > DEF-spine 0,96,-2 hips > DEF-spine.001 0,108,0 spine > DEF-spine.002 0,120,0 chest > DEF-spine.003 0,133,0 upperChest > DEF-spine.004 0,151,-1 neck > DEF-spine.005 0,156,0 > DEF-spine.006 0,161,1 head
    root > DEF-pelvis.* 0,96,-2
    root > DEF-breast.* 9,133,-3
    root > DEF-thigh.* 9,98,0 *UpperLeg > DEF-thigh.*.001 9,75,1 > DEF-shin.* 9,52,2 *LowerLeg > DEF-shin.*.001 9,30,0 > DEF-foot.* 9,8,-2 *Foot > DEF-toe.* 9,2,9 *Toes
    root > DEF-shoulder.* 2,147,5 *Shoulder
    root > DEF-upper_arm.* 18,145,-2 *UpperArm > DEF-upper_arm.*.001 31,145,-3 > DEF-forearm.* 45,145,-4 *LowerArm > DEF-forearm.*.001 58,145,-2 > DEF-hand.* 70,145,0 *Hand
    ${hand('DEF-hand.*', (finger, joint) => `DEF-f_${ENGLISH[finger]}.0${joint + 1}.*`, { metacarpalOf: (finger) => `DEF-palm.0${finger}.*` })}`),
  'Rigify with its controls': figure(`
    / > root! 0,0,0 > DEF-spine 0,96,-2 hips > DEF-spine.001 0,108,0 spine > DEF-spine.002 0,120,0 chest > DEF-spine.003 0,133,0 upperChest > DEF-spine.004 0,151,-1 neck > DEF-spine.005 0,156,0 > DEF-spine.006 0,161,1 head
    root > torso! 0,102,-1 > hips! 0,120,0 > tweak_spine! 0,96,-2 > ORG-spine! 0,96,-2
    torso > chest! 0,120,0 > ORG-spine.003! 0,133,0 > neck! 0,151,-1 > head! 0,161,1 > ORG-spine.006! 0,161,1
    ORG-spine > ORG-thigh.*! 9,98,0 > ORG-shin.*! 9,52,2 > ORG-foot.*! 9,8,-2 > ORG-toe.*! 9,2,9
    ORG-spine > thigh_fk.*! 9,98,0 > shin_fk.*! 9,52,2 > foot_fk.*! 9,8,-2
    ORG-spine > DEF-thigh.* 9,98,0 *UpperLeg > DEF-thigh.*.001 9,75,1 > DEF-shin.* 9,52,2 *LowerLeg > DEF-shin.*.001 9,30,0 > DEF-foot.* 9,8,-2 *Foot > DEF-toe.* 9,2,9 *Toes
    ORG-spine.003 > ORG-shoulder.*! 2,147,5 > ORG-upper_arm.*! 18,145,-2 > ORG-forearm.*! 45,145,-4 > ORG-hand.*! 70,145,0
    ORG-shoulder.* > DEF-shoulder.* 2,147,5 *Shoulder
    ORG-shoulder.* > DEF-upper_arm.* 18,145,-2 *UpperArm > DEF-upper_arm.*.001 31,145,-3 > DEF-forearm.* 45,145,-4 *LowerArm > DEF-forearm.*.001 58,145,-2 > DEF-hand.* 70,145,0 *Hand
    root > hand_ik.*! 70,145,0
    root > foot_ik.*! 9,8,-2
    ${hand('DEF-hand.*', (finger, joint) => `DEF-f_${ENGLISH[finger]}.0${joint + 1}.*`, { metacarpalOf: (finger) => `ORG-palm.0${finger}.*!` })}`),
  SMPL: figure(
    `/ > pelvis 0,95,0 hips > spine1 0,107,-3 spine > spine2 0,121,0 chest > spine3 0,127,0 upperChest > neck 0,148,-4 neck > head 0,156,1 head
    pelvis > *_hip 6,87,-1 *UpperLeg > *_knee 10,48,0 *LowerLeg > *_ankle 9,7,-4 *Foot > *_foot 12,1,8 *Toes
    spine3 > *_collar 8,139,-3 *Shoulder > *_shoulder 19,143,-4 *UpperArm > *_elbow 45,142,-6 *LowerArm > *_wrist 71,143,-6 *Hand > *_hand 79,142,-7`,
    { sides: ['left', 'right'], weights: false },
  ),
  Xsens: figure(
    `/ > Hips 0,96,0 hips > Chest 0,106,0 spine > Chest2 0,116,0 > Chest3 0,126,0 chest > Chest4 0,135,0 upperChest > Neck 0,149,0 neck > Head 0,158,0 head > Head_End 0,175,0
    Chest4 > *Collar 3,143,0 *Shoulder > *Shoulder 17,143,0 *UpperArm > *Elbow 47,143,0 *LowerArm > *Wrist 71,143,0 *Hand > *Wrist_End 89,143,0
    Hips > *Hip 8,96,0 *UpperLeg > *Knee 8,50,0 *LowerLeg > *Ankle 8,9,0 *Foot > *Toe 8,2,16 *Toes > *Toe_End 8,1,23`,
    MOCAP,
  ),
  'old BVH with hanging arms': figure(
    `/ > Hips 0,0,0 hips > Chest 0,12,0 spine > Neck 0,56,0 neck > Head 0,68,0 head > Head_End 0,80,0
    Chest > *Collar 3,50,3 *Shoulder > *UpArm 17,50,0 *UpperArm > *LowArm 17,20,0 *LowerArm > *Hand 17,-4,0 *Hand > *Hand_End 17,-20,0
    Hips > *UpLeg 9,0,0 *UpperLeg > *LowLeg 9,-45,0 *LowerLeg > *Foot 9,-88,0 *Foot > *Foot_End 9,-96,14`,
    MOCAP,
  ),
  Kinect: figure(
    `/ > SpineBase 0,95,0 hips > SpineMid 0,124,0 spine > SpineShoulder 0,145,0 chest > Neck 0,152,0 neck > Head 0,166,1 head > Head_End 0,176,1
    SpineShoulder > Shoulder* 18,141,0 *UpperArm > Elbow* 44,141,-1 *LowerArm > Wrist* 68,141,0 *Hand > Hand* 76,141,0 > Hand*_End 84,141,0
    SpineBase > Hip* 8,94,0 *UpperLeg > Knee* 9,52,1 *LowerLeg > Ankle* 9,9,-2 *Foot > Foot* 9,2,11 *Toes > Foot*_End 9,2,16`,
    MOCAP,
  ),
  'Rokoko with a root on the floor': figure(
    `/ > Root 0,0,0 > Hips 0,96,0 hips > Spine1 0,104,0 spine > Spine2 0,113,0 > Spine3 0,123,0 chest > Spine4 0,134,0 upperChest > Neck 0,151,0 neck > Head 0,161,1 head > Head_End 0,180,1
    Spine4 > *Shoulder 6,145,0 *Shoulder > *Arm 18,145,0 *UpperArm > *ForeArm 45,145,0 *LowerArm > *Hand 70,145,0 *Hand
    ${hand('*Hand', (finger, joint) => `*Finger${finger + 1}${['Proximal', 'Medial', 'Distal'][joint]}`, { metacarpalOf: (finger) => `*Finger${finger + 1}Metacarpal` })}
    Hips > *Thigh 9,96,0 *UpperLeg > *Shin 9,52,0 *LowerLeg > *Foot 9,8,0 *Foot > *Toe 9,2,14 *Toes > *Toe_End 9,2,21`,
    MOCAP,
  ),
};
