import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { TrackingSample } from '@kinroom/solver-worker';
import { expect, test } from 'vitest';
import { dataPath, describeWithData } from '../../../../tests/support/data.ts';
import { readQuestRecording } from '../../../../tests/support/quest-recording.ts';
import { HandJoints, XR_HAND_JOINTS } from '../input/xr/xr-hand.ts';
import { Grasp } from './grasp.ts';

const FINGER_METACARPALS = [5, 10, 15, 20];

function handOf(side, places) {
  const joints = new HandJoints();
  places.forEach(({ position, rotation }, joint) => {
    joints.positions[joint].set(position);
    if (rotation) joints.rotations[joint].set(rotation);
    else joints.rotations[joint][3] = 1;
  });
  const hand = new TrackingSample().hands[side];
  joints.writeTo(hand, side);
  return hand;
}

describeWithData('on hands that a Quest tracked', () => {
  test('a fist or a pinch grasps, at any size of hand, and an open or a pointing hand does not', () => {
    const poses = JSON.parse(gunzipSync(readFileSync(dataPath('hands/quest-hand-poses.json.gz'))));
    const handsNamed = (name, size) =>
      poses
        .filter(({ names }) => names[0] === name)
        .map(({ handedness, jointPositions }) => {
          const kept = jointPositions.filter((_, joint) => !FINGER_METACARPALS.includes(joint));
          const places = kept.map((point) => ({ position: point.map((mm) => (size * mm) / 1000) }));
          return handOf(Number(handedness === 'right'), places);
        });
    for (const size of [0.7, 1, 1.2]) {
      for (const name of ['grab', 'pinch', 'asl a', 'asl s', 'asl o', 'asl f']) {
        const states = handsNamed(name, size).map((hand, side) => {
          const grasp = new Grasp();
          return [grasp.update(hand), grasp.update(handsNamed('rest', size)[side])];
        });
        expect(states.flat(), name).toEqual([true, false, true, false]);
      }
      for (const name of ['rest', 'flat', 'flare', 'asl 1', 'asl l', 'asl v', 'asl c', 'devil'])
        expect(
          handsNamed(name, size).map((hand) => new Grasp().update(hand)),
          name,
        ).toEqual([false, false]);
    }
  });

  test('hands that rest and then point grasp nothing', () => {
    const frames = readQuestRecording().frames.slice(960, 1460);
    for (const [side, name] of ['left', 'right'].entries()) {
      const grasp = new Grasp();
      const seen = frames.flatMap((frame) => frame[name]?.joints ?? []);
      const grasping = seen.filter((joints) => {
        const places = XR_HAND_JOINTS.map((joint) => joints[joint]).map(({ position, rotation }) => ({
          position: position.toArray(),
          rotation: rotation.toArray(),
        }));
        return grasp.update(handOf(side, places));
      });
      expect([seen.length > 400, grasping.length]).toEqual([true, 0]);
    }
  });
});
