import { BONE_NAMES, type BoneName } from '../humanoid/bones.ts';
import { FACE_CHANNELS } from '../humanoid/face.ts';
import { Joints } from '../humanoid/kinematics.ts';
import { Pose } from '../humanoid/pose.ts';
import type { Vec3 } from '../math/vec3.ts';
import { isObject } from '../util/is-object.ts';
import { isNumbers, parseJsonLines, timeOf } from './json-lines.ts';
import type { Motion } from './motion.ts';
import { MotionFileError } from './text.ts';

/** Where the joints are at one instant: a line of a .joints.jsonl file. */
export interface JointsFrame {
  /** Seconds from the first frame. */
  t: number;
  /** By bone: x, y and z in the world, in metres. */
  joints: Partial<Record<BoneName, number[]>>;
  /** By channel's name: a weight from 0 to 1. Absent where the pose has no face. */
  face?: Record<string, number>;
}

/** By bone: where it is in this pose, or undefined for a bone to leave out. */
export type JointLocator = (pose: Pose) => readonly (Vec3 | undefined)[];

const rounded = (value: number): number => Math.round(value * 1e6) / 1e6;

/**
 * Gives the lines of a .joints.jsonl file, one for each frame, with their line endings. Without `locate`, the
 * joints are the person's own.
 */
export function* writeJoints(motion: Motion, locate?: JointLocator): Generator<string> {
  const pose = new Pose();
  const person = new Joints();
  for (const [index, seconds] of motion.times.entries()) {
    motion.frame(index, pose);
    const positions = locate ? locate(pose) : person.update(pose).positions;
    const frame: JointsFrame = { t: rounded(seconds), joints: {} };
    BONE_NAMES.forEach((name, bone) => {
      const position = positions[bone];
      if (position) frame.joints[name] = Array.from(position, rounded);
    });
    if (pose.faceSet !== 'none') {
      frame.face = Object.fromEntries(
        FACE_CHANNELS[pose.faceSet].map((name, i) => [name, rounded(pose.face[i])]),
      );
    }
    yield `${JSON.stringify(frame)}\n`;
  }
}

/** Reads the text of a .joints.jsonl file. Throws `MotionFileError`, naming the line at fault. */
export function readJoints(text: string): JointsFrame[] {
  let before: number | undefined;
  return Array.from(parseJsonLines(text), (line) => {
    const { joints, face } = line.fields;
    before = timeOf(line, before);
    if (!isObject(joints) || !Object.values(joints).every((position) => isNumbers(position, 3))) {
      throw new MotionFileError('"joints" must give three numbers for each bone', line.number);
    }
    return { t: before, joints, ...(isObject(face) && { face: face as Record<string, number> }) };
  });
}
