import { P_HAND_INPUT, XRDevice, metaQuest3 } from 'iwer';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { describeWithData } from '../../../../../tests/support/data.ts';
import { readQuestRecording } from '../../../../../tests/support/quest-recording.ts';
import { GESTURE_JOINTS, readGestures } from './gestures.ts';
import { HandInput } from './hand-input.ts';

// The emulator's poses were captured from a real left hand.
const { poses } = new XRDevice(metaQuest3, { canvasContainer: { dataset: {}, style: {}, appendChild() {} } })
  .hands.left[P_HAND_INPUT];
const ABOVE = new Vector3(0, 0.4, 0.3);

function read(poseId, reshape = () => {}, head = ABOVE) {
  const matrices = GESTURE_JOINTS.map((name) =>
    new Matrix4().fromArray(poses[poseId].jointTransforms[name].offsetMatrix),
  );
  const joints = matrices.map((matrix) => new Vector3().setFromMatrixPosition(matrix));
  const hand = new HandInput();
  hand.rotation.copy(new Quaternion().setFromRotationMatrix(matrices[0]));
  reshape(joints);
  readGestures(hand, joints, head);
  return ['isSteering', 'isGrabbing', 'facesHead'].filter((gesture) => hand[gesture]);
}

const thumbToMiddle = ([, , thumb, , middle]) => thumb.copy(middle);

test.each(['default', 'pinch', 'point'])('a %s hand neither steers nor grabs', (poseId) => {
  expect(read(poseId)).toEqual([]);
});

test('the thumb on the middle finger steers, unless the hand points or the palm faces the head', () => {
  expect(read('default', ([, , thumb, , middle]) => middle.copy(thumb))).toEqual(['isSteering']);
  expect(read('point', thumbToMiddle)).toEqual([]);
  expect(read('default', thumbToMiddle, new Vector3(0, -0.4, -0.1))).toEqual(['facesHead']);
});

test('a fist grabs', () => {
  expect(read('point', ([, , thumb, index, middle]) => thumb.copy(index.copy(middle)))).toEqual([
    'isGrabbing',
  ]);
});

describeWithData('a real Quest recording', () => {
  test('never steers by accident', () => {
    let [read, steering] = [0, 0];
    for (const side of ['left', 'right']) {
      const hand = new HandInput();
      for (const { head, [side]: input } of readQuestRecording().frames) {
        if (!input?.joints) continue;
        hand.rotation.copy(input.wrist.rotation);
        readGestures(
          hand,
          GESTURE_JOINTS.map((name) => input.joints[name].position),
          head.position,
        );
        read++;
        steering += Number(hand.isSteering);
      }
    }
    expect(read).toBeGreaterThan(200);
    expect(steering).toBe(0);
  });
});
