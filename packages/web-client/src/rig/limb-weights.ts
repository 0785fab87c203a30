import { ARMS, FINGER_BONES_PER_HAND, Joint, LEGS, SIDES, type Side } from '@kinroom/core';

/** The trunk includes the hips, the head includes neck, eyes and jaw, and an arm includes clavicle and wrist. */
export type BodyPart = 'trunk' | 'head' | `${Side}${'Arm' | 'Fingers' | 'Leg'}`;

/** From 0, left to other writers, to 1, wholly the pose's. */
export type LimbWeights = Record<BodyPart, number>;

export function fullWeights(): LimbWeights {
  return {
    trunk: 1,
    head: 1,
    leftArm: 1,
    rightArm: 1,
    leftFingers: 1,
    rightFingers: 1,
    leftLeg: 1,
    rightLeg: 1,
  };
}

export function partOf(bone: number): BodyPart {
  for (const [index, side] of SIDES.entries()) {
    const { shoulder, end, firstFinger } = ARMS[index];
    if (bone >= shoulder && bone <= end) return `${side}Arm`;
    if (bone >= firstFinger && bone < firstFinger + FINGER_BONES_PER_HAND) return `${side}Fingers`;
    if (bone >= LEGS[index].upper && bone <= LEGS[index].toes) return `${side}Leg`;
  }
  return bone < Joint.neck ? 'trunk' : 'head';
}
