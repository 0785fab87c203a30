// The real headset recordings beside the checkout, as tracking frames. They are for testing only, never for fitting.
import { readFileSync, readdirSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { DEGREE, quat, type TrackedPose, type TrackingFrame } from '@kinroom/core';
import { Placement } from '@kinroom/solver-worker';
import { DEFAULT_GRIP_OFFSET } from '../../packages/web-client/src/input/xr/grip-offset.ts';
import { dataFile } from './corpus.ts';
import { readQuestFrames } from './quest.ts';

interface Trace {
  name: string;
  frames: TrackingFrame[];
}

function placed(values: ArrayLike<number>): Placement {
  const placement = new Placement();
  placement.data.set(Array.from(values).slice(0, 7));
  quat.normalize(placement.rotation, placement.rotation);
  return placement;
}

function wristOfGrip(grip: ArrayLike<number>, side: number): TrackedPose {
  const offset = placed([...DEFAULT_GRIP_OFFSET.position, ...DEFAULT_GRIP_OFFSET.rotation]);
  if (side === 0) {
    offset.position[0] *= -1;
    quat.mirror(offset.rotation, offset.rotation);
  }
  return [...offset.compose(placed(grip), offset).data];
}

/** Most traces hold a controller's pointing ray, which lies this far forward of its grip. */
function wristOfRay(ray: TrackedPose, side: number): TrackedPose {
  const rayToGrip = placed([0, -0.02, 0.045, ...quat.fromYawPitchRoll(quat.create(), 0, 45 * DEGREE, 0)]);
  return ray && wristOfGrip(rayToGrip.compose(placed(ray), rayToGrip).data, side);
}

function readCsv(text: string): TrackingFrame[] {
  const [header, ...rows] = text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const frames = rows.map((row) => {
    const cell = (...names: string[]): number =>
      parseFloat(row[header.findIndex((name) => names.includes(name))]);
    const pose = (...devices: string[]): TrackedPose => {
      const values = ['pos_x', 'pos_y', 'pos_z', 'rot_x', 'rot_y', 'rot_z', 'rot_w'].map(
        (part, i) => cell(...devices.map((device) => `${device}_${part}`)) / (i < 3 ? 100 : 1),
      );
      return values.every(Number.isFinite) ? values : null;
    };
    return {
      t: cell('delta_time_ms', 'timestamp') / 1000,
      head: pose('head', 'hmd'),
      leftWrist: wristOfRay(pose('left_hand', 'left_controller'), 0),
      rightWrist: wristOfRay(pose('right_hand', 'right_controller'), 1),
    };
  });
  return frames;
}

interface AframePose {
  position: Record<'x' | 'y' | 'z', number>;
  rotation: Record<'x' | 'y' | 'z', number>;
  timestamp: number;
}

function readAframe(text: string): TrackingFrame[] {
  const { camera, left, right } = JSON.parse(text) as Record<string, { poses: AframePose[] } | undefined>;
  const numbers = ({ position: p, rotation: r }: AframePose): number[] => [
    p.x,
    p.y,
    p.z,
    ...quat.fromYawPitchRoll(quat.create(), r.y * DEGREE, r.x * DEGREE, r.z * DEGREE),
  ];
  return camera!.poses.map((pose) => {
    const [leftWrist, rightWrist] = [left, right].map((hand, side) => {
      const latest = hand?.poses.findLast(({ timestamp }) => timestamp <= pose.timestamp + 1);
      return latest ? wristOfRay(numbers(latest), side) : null;
    });
    return { t: pose.timestamp / 1000, head: numbers(pose), leftWrist, rightWrist };
  });
}

function readQuest(): TrackingFrame[] {
  return readQuestFrames().map(({ ms, head, hands }) => {
    const [leftWrist, rightWrist] = hands.map((hand, side) => {
      if (!hand) return null;
      if (!hand.joints) return wristOfGrip(hand.grip, side);
      return [...new Placement().compose(placed(hand.ray), placed(hand.joints.wrist)).data];
    });
    return { t: ms / 1000, head, leftWrist, rightWrist };
  });
}

export function readTraces(): Trace[] {
  const traces = readdirSync(dataFile('tracking/traces')).map((file) => {
    const text = gunzipSync(readFileSync(dataFile('tracking/traces', file))).toString();
    return { name: file.split('.')[0], frames: file.includes('.csv') ? readCsv(text) : readAframe(text) };
  });
  return [{ name: 'quest', frames: readQuest() }, ...traces];
}
