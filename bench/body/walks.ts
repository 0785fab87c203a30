import { DEFAULT_SHAPE, DEGREE, Joint, Joints, LEGS, LIMBS, Pose, quat, rounded, vec3 } from '@kinroom/core';
import { BodySolver, TrackerKind, TrackingSample, type Engine } from '@kinroom/solver-worker';
import { readBodyTake, type BodyTake } from '../../tools/data/body-takes.ts';
import { kneeBend } from './measures.ts';
import { RATE } from './wearer.ts';

const KINDS = { slowWalk: /^slow walk$/i, walk: /^walk$/i, run: /^run(\/jog)?$/i };
const TAKES_A_KIND = 6;

type Figures = Record<string, number>;

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];
const spread = (values: number[]): number => quantile(values, 0.95) - quantile(values, 0.05);

/** The gait of someone who goes in a straight line, with lengths times `scale`. */
export function gaitOf(frames: Joints[], scale = 1): Figures {
  const way = vec3.subtract(
    vec3.create(),
    frames.at(-1)!.positions[Joint.hips],
    frames[0].positions[Joint.hips],
  );
  const speed = (scale * vec3.length(way) * RATE) / (frames.length - 1);
  vec3.normalize(way, way);
  const ahead = (joint: number, of: number): number[] =>
    frames.map(({ positions }) => vec3.dot(positions[joint], way) - vec3.dot(positions[of], way));
  const apart = ahead(Joint.leftFoot, Joint.rightFoot);
  const middle = (Math.max(...apart) + Math.min(...apart)) / 2;
  const passings = apart.flatMap((value, i) =>
    i > 0 && value > middle !== apart[i - 1] > middle ? [i] : [],
  );
  const stepSeconds = (passings.at(-1)! - passings[0]) / (passings.length - 1) / RATE;
  const knees = frames.map((frame) => kneeBend(frame, LIMBS[2]) / DEGREE);
  const toeSpeeds = frames
    .slice(1)
    .map(({ positions }, i) =>
      Math.min(
        ...LEGS.map(({ toes }) => RATE * vec3.flatDistance(positions[toes], frames[i].positions[toes])),
      ),
    );
  return {
    metresPerSecond: speed,
    strideCm: 200 * speed * stepSeconds,
    stepsPerMinute: 60 / stepSeconds,
    hipBobCm: 100 * scale * spread(frames.map(({ positions }) => positions[Joint.hips][1])),
    meanKneeDegrees: mean(knees),
    mostKneeDegrees: quantile(knees, 0.95),
    armSwingCm: 100 * scale * spread(ahead(Joint.leftHand, Joint.hips)),
    slowerToeCmPerSecond: 100 * scale * quantile(toeSpeeds, 0.5),
  };
}

/** Four seconds of someone with no hands tracked, whose rig moves `degrees` to the left of where they look. */
export function walkByRig(engine: Engine, speed: number, degrees: number, kind: TrackerKind): Joints[] {
  const solver = new BodySolver({ engine });
  const sample = new TrackingSample();
  sample.head.set([0, DEFAULT_SHAPE.eyeHeight, 0, ...quat.IDENTITY], kind);
  const way = vec3.create(-Math.sin(degrees * DEGREE), 0, -Math.cos(degrees * DEGREE));
  return Array.from({ length: 7 * RATE }, (_, frame) => {
    sample.time += 1000 / RATE;
    const place = vec3.scale(sample.rigOnGround.position, way, speed * Math.max(0, frame / RATE - 1));
    return new Joints().update(new Pose().copy(solver.solve(sample)).transform(place, quat.IDENTITY));
  }).slice(3 * RATE);
}

function averaged(all: Figures[]): Figures {
  return Object.fromEntries(
    Object.keys(all[0]).map((key) => [key, rounded(mean(all.map((one) => one[key])), 1)]),
  );
}

/** Real walks and runs, scaled to the default body, beside walks by keys and by thumbstick at the same speed. */
export function compareWalks(takes: BodyTake[], engine: Engine): object {
  const byRig = (speed: number, degrees: number): object => ({
    keys: averaged([gaitOf(walkByRig(engine, speed, degrees, TrackerKind.camera))]),
    thumbstick: averaged([gaitOf(walkByRig(engine, speed, degrees, TrackerKind.device))]),
  });
  const forward = Object.entries(KINDS).map(([name, words]) => {
    const own = takes.filter(({ description }) => words.test(description));
    const gaits = own
      .filter((_, i) => i % Math.ceil(own.length / TAKES_A_KIND) === 0)
      .map((take) => {
        const capture = readBodyTake(take);
        const frames = Array.from({ length: Math.floor(RATE * Math.min(4, capture.seconds)) }, (_, frame) =>
          new Joints().update(capture.sample(frame / RATE, new Pose())),
        );
        return gaitOf(frames, DEFAULT_SHAPE.eyeHeight / capture.shape.eyeHeight);
      });
    const real = averaged(gaits.filter(({ strideCm }) => strideCm > 0));
    return [name, { real, ...byRig(real.metresPerSecond, 0) }];
  });
  return { ...Object.fromEntries(forward), sideways: byRig(1, 90), backwards: byRig(1, 180) };
}
