// The real Quest recording, placed with three.js's maths so that it can stand as the truth.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Quaternion, Vector3 } from 'three';
import { questText, readQuestFrames } from '../../tools/data/quest.ts';
import { dataPath } from './data.ts';

const GRIP_TO_WRIST = { position: [0.059, 0.039, 0.073], rotation: [-0.358, -0.273, -0.722, 0.526] };

const placed = (values) => ({
  position: new Vector3().fromArray(values),
  rotation: new Quaternion().fromArray(values, 3).normalize(),
});

const compose = (parent, child) => ({
  position: child.position.clone().applyQuaternion(parent.rotation).add(parent.position),
  rotation: parent.rotation.clone().multiply(child.rotation),
});

function placeInput({ ray, grip, joints }, side) {
  if (joints) {
    const each = Object.entries(joints).map(([name, joint]) => [name, compose(placed(ray), placed(joint))]);
    return { kind: 'hand', joints: Object.fromEntries(each), wrist: each[0][1] };
  }
  const mirror = side === 0 ? [-1, 1, 1, 1, -1, -1, 1] : Array(7).fill(1);
  const offset = [...GRIP_TO_WRIST.position, ...GRIP_TO_WRIST.rotation].map((value, i) => value * mirror[i]);
  return { kind: 'controller', wrist: compose(placed(grip), placed(offset)) };
}

export function readQuestRecording() {
  const frames = readQuestFrames().map(({ ms, head, hands }, _, [first]) => {
    const [left, right] = hands.map((hand, side) => hand && placeInput(hand, side));
    return { ms: ms - first.ms, head: placed(head), left, right };
  });
  return { raw: JSON.parse(questText()), frames };
}

/** A left hand that a Quest tracked in a still pose, such as `rest` or `grab`: metres from its wrist, in WebXR's order. */
export function readQuestHand(name) {
  const poses = JSON.parse(gunzipSync(readFileSync(dataPath('hands/quest-hand-poses.json.gz'))));
  const { jointPositions } = poses.find(
    ({ names, handedness }) => names[0] === name && handedness === 'left',
  );
  return jointPositions.map((point) => point.map((mm) => mm / 1000));
}
