// The real Quest recording, read with three.js's maths so that it can stand as the truth.
import { readFileSync } from 'node:fs';
import { Quaternion, Vector3 } from 'three';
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

function readInput(input, description) {
  if (description.hasHand) {
    const ray = placed(input.slice(1, 8));
    const joints = description.jointSequence.map((name, i) => [
      name,
      compose(ray, placed(input[9].slice(8 * i))),
    ]);
    return { kind: 'hand', joints: Object.fromEntries(joints), wrist: joints[0][1] };
  }
  const mirror = description.handedness === 'left' ? [-1, 1, 1, 1, -1, -1, 1] : Array(7).fill(1);
  const offset = [...GRIP_TO_WRIST.position, ...GRIP_TO_WRIST.rotation].map((value, i) => value * mirror[i]);
  return { kind: 'controller', wrist: compose(placed(input[8]), placed(offset)) };
}

export function readQuestRecording() {
  const raw = JSON.parse(readFileSync(dataPath('tracking/quest-controllers-and-hands.json'), 'utf8'));
  const schema = new Map(raw.schema);
  const frames = raw.frames.map((frame) => ({
    ms: frame[0] - raw.frames[0][0],
    head: placed(frame.slice(1, 8)),
    ...Object.fromEntries(
      frame
        .slice(8)
        .map((input) => [schema.get(input[0]).handedness, readInput(input, schema.get(input[0]))]),
    ),
  }));
  return { raw, frames };
}
