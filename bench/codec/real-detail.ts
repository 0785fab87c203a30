// Real fingers from a Quest and a real face from an iPhone, to lay over captured bodies.
import { readFileSync } from 'node:fs';
import { ARMS, Joint, Motion, Pose, quat, readLiveLinkCsv } from '@kinroom/core';
import { HandSample } from '@kinroom/solver-worker';
import { HandJoints, XR_HAND_JOINTS } from '../../packages/web-client/src/tracking/xr-hand.ts';
import { dataFile } from '../../tools/data/corpus.ts';

interface QuestFile {
  schema: [number, { handedness: string; hasHand: boolean; jointSequence: string[] }][];
  frames: unknown[][];
}

/** The stretch of the recording with bare hands. A lost hand keeps its last fingers. */
export function readFingers(): Motion {
  const text = readFileSync(dataFile('tracking/quest-controllers-and-hands.json'), 'utf8');
  const { schema, frames } = JSON.parse(text) as QuestFile;
  const sources = new Map(schema);
  const [joints, sample, pose, motion] = [new HandJoints(), new HandSample(), new Pose(), new Motion()];
  let start: number | undefined;
  for (const frame of frames) {
    const hands = (frame.slice(8) as unknown[][]).filter(([id]) => sources.get(id as number)!.hasHand);
    for (const input of hands) {
      const { handedness, jointSequence } = sources.get(input[0] as number)!;
      XR_HAND_JOINTS.forEach((name, joint) => {
        const numbers = (input[9] as number[]).slice(8 * jointSequence.indexOf(name));
        quat.copy(joints.rotations[joint], quat.from(numbers.slice(3)));
      });
      const side = handedness === 'left' ? 0 : 1;
      joints.writeTo(sample, side);
      sample.fingers.forEach((rotation, bone) =>
        quat.copy(pose.rotations[ARMS[side].firstFinger + bone], rotation),
      );
    }
    if (hands.length === 2) start ??= frame[0] as number;
    if (hands.length > 0 && start !== undefined) motion.push(((frame[0] as number) - start) / 1000, pose);
  }
  return motion;
}

export function readFace(): Motion {
  return readLiveLinkCsv(readFileSync(dataFile('face/live-link-face.csv'), 'utf8')).motion;
}

/** The recordings run on from one body to the next, forward and back so that they never jump. */
export function withDetail(bodies: readonly Motion[], fingers: Motion, face: Motion): Motion[] {
  const [pose, detail] = [new Pose(), new Pose()];
  const sample = (motion: Motion, seconds: number): Pose =>
    motion.sample(motion.seconds - Math.abs((seconds % (2 * motion.seconds)) - motion.seconds), detail);
  let tick = 0;
  return bodies.map((body) => {
    const motion = new Motion();
    for (let index = 0; index < body.tickCount(30); index++, tick++) {
      body.sample(index / 30, pose);
      sample(fingers, tick / 30).rotations.forEach((rotation, bone) => {
        if (bone >= ARMS[0].firstFinger) quat.copy(pose.rotations[bone], rotation);
      });
      sample(face, tick / 30);
      for (const eye of [Joint.leftEye, Joint.rightEye])
        quat.copy(pose.rotations[eye], detail.rotations[eye]);
      pose.face.set(detail.face);
      pose.faceSet = 'arkit';
      motion.push(index / 30, pose);
    }
    return motion;
  });
}
