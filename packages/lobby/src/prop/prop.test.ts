import { Joint, Pose } from '@kinroom/core/public';
import { Figure, MasterSkeleton } from '@kinroom/web-client';
import { Euler, Group, Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { FIGURES } from '../../../../tests/support/figures.ts';
import { jointOf, modelOf, placeOf, reshape } from '../../../../tests/support/models.ts';
import { Hold, holderIn } from './claim.ts';
import { Grip } from './grip.ts';

/** Forearms forward and palms down, so that the holes in both fists are in line. */
function reaching() {
  const pose = new Pose();
  for (const [side, sign] of [
    ['left', -1],
    ['right', 1],
  ]) {
    const turn = (y, z) => new Quaternion().setFromEuler(new Euler(0, sign * y, sign * z));
    pose.rotations[Joint[`${side}UpperArm`]].set(turn(1.5, 0.7).toArray());
    pose.rotations[Joint[`${side}LowerArm`]].set(turn(0, -0.7).toArray());
  }
  pose.hips[0] = 3;
  return pose;
}

function holding(armLength, mode, hold, pose = reaching()) {
  const stretch = ([x, y, z]) => [
    Math.abs(x) > 17 ? Math.sign(x) * (17 + (Math.abs(x) - 17) * armLength) : x,
    y,
    z,
  ];
  const figure = new Figure(new MasterSkeleton(modelOf(reshape(FIGURES.plain.rig, stretch))), { mode });
  const staff = new Group();
  figure.update(pose);
  new Grip(staff).update(figure, pose, hold);
  const gap = (hand) =>
    placeOf(figure.body.bone(hand)).distanceTo(placeOf(staff.getObjectByName(`${hand} grip`)));
  return { figure, staff, gap };
}

describe.each(['positions', 'rotations-scaled', 'rotations'])('in %s', (mode) => {
  test.each([0.55, 1, 1.4])('arms of %f times the length keep both hands on the grips', (armLength) => {
    for (const hold of [Hold.left, Hold.right, Hold.carried]) {
      const { figure, staff, gap } = holding(armLength, mode, hold);
      expect(staff.parent).toBe(figure.body.ikBones[hold === Hold.left ? 'leftHand' : 'rightHand']);
      expect(Math.max(gap('leftHand'), gap('rightHand'))).toBeLessThan(0.005);
    }
  });
});

test('a hand that is far from the shaft stays where it was tracked', () => {
  const pose = reaching();
  pose.rotations[Joint.leftUpperArm].set(
    new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), 1).toArray(),
  );
  const { figure, gap } = holding(1, 'positions', Hold.right, pose);
  expect(gap('rightHand')).toBeLessThan(0.005);
  expect(placeOf(figure.body.bone('leftHand')).distanceTo(jointOf(pose, 'leftHand'))).toBeLessThan(0.005);
});

test('the holder is the first to have joined of those whose poses claim it', () => {
  const member = (id, platform, status) => ({ id, hasPose: true, pose: { platform }, ...status });
  const roomOf = (own, ...others) => ({
    me: member(5, 0),
    body: { platform: own },
    members: new Map(others.map((other) => [other.id, other])),
  });
  expect(holderIn(roomOf(0, member(1, 0), member(2, 77)))).toBeUndefined();
  expect(holderIn(roomOf(Hold.left, member(9, Hold.carried))).id).toBe(5);
  expect(holderIn(roomOf(Hold.left, member(9, Hold.carried), member(2, Hold.right))).id).toBe(2);
  expect(holderIn(roomOf(0, member(1, 1, { away: true }), member(2, 1, { hasPose: false })))).toBeUndefined();
});
