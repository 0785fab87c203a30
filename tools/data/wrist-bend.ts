import { ARMS, DEGREE, quat, type Pose } from '@kinroom/core';

/** Standard deviations of a made-up wrist's turn: toward the thumb, about the forearm, and toward the palm. */
const DEVIATIONS = [14, 18, 22].map((degrees) => degrees * DEGREE);
/** Radians a second: a held angle, a slow change and a quick one. Each takes a share of the deviation. */
const WAVES = [
  { pace: 0, share: 1 },
  { pace: 0.9, share: 0.85 },
  { pace: 3.5, share: 0.5 },
];

const turn = quat.create();

/** Bends and twists both wrists at random, for a capture whose hands would otherwise give its elbows away. */
export function randomWristBend(random: () => number): (pose: Pose, seconds: number) => void {
  const wander = (deviation: number): ((seconds: number) => number) => {
    const waves = WAVES.map(({ pace, share }) => ({
      pace: pace * (0.5 + random()),
      phase: 2 * Math.PI * random(),
      size: share * deviation,
    }));
    return (seconds) => {
      let sum = 0;
      for (const { pace, phase, size } of waves) sum += size * Math.sin(phase + pace * seconds);
      return sum;
    };
  };
  const wrists = ARMS.map(({ end }) => ({ end, angles: DEVIATIONS.map(wander) }));
  return (pose, seconds) => {
    for (const { end, angles } of wrists) {
      quat.fromYawPitchRoll(turn, angles[0](seconds), angles[1](seconds), angles[2](seconds));
      quat.multiply(pose.rotations[end], pose.rotations[end], turn);
    }
  };
}
