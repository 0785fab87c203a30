// The body as a headset gets it: the real solver, calibrating itself, on performers kept out of training and tuning.
// `--tune` scores the tuning performers instead, in seconds: choose settings by that, and never by the test.
// `--weights FILE` scores other weights. `--brief` leaves out the runs that stand first, have trackers or know the skeleton.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import {
  ARMS,
  DEGREE,
  Joint,
  Motion,
  Pose,
  quat,
  seededRandom,
  vec3,
  type TrackingFrame,
} from '@kinroom/core';
import { TrackerKind, createEngine, loadWeights, parseWeights, type Engine } from '@kinroom/solver-worker';
import { depthInTrunk } from '../packages/solver-worker/src/solve/ik/clearance.ts';
import { listBodyTakes, readBodyTake, type Activity, type BodyTake } from '../tools/data/body-takes.ts';
import type { Capture } from '../tools/data/capture.ts';
import { trackingOf } from '../tools/data/simulated-tracking.ts';
import { readTraces } from '../tools/data/traces.ts';
import { randomWristBend } from '../tools/data/wrist-bend.ts';
import { seatedOrChild } from './body/sizing.ts';
import { compareWalks } from './body/walks.ts';
import { JointErrors, KneeBends, Mean, ToeSpeed } from './body/measures.ts';
import { RATE, Wearer } from './body/wearer.ts';

const ACTIVITIES: Activity[] = ['talking', 'waiting', 'sitting', 'moving'];
const SIZES = {
  test: { takesAnActivity: Infinity, secondsATake: 40 },
  tune: { takesAnActivity: 12, secondsATake: 20 },
  quick: { takesAnActivity: 2, secondsATake: 3 },
};

interface Start {
  /** The person stands upright first, and then turns on hip and foot trackers of this kind. */
  trackers?: TrackerKind;
  knowsSkeleton?: boolean;
}

const OTHER_STARTS: Record<string, Start> = {
  afterStanding: { trackers: TrackerKind.lost },
  strappedTrackers: { trackers: TrackerKind.strapped },
  exactTrackers: { trackers: TrackerKind.device },
  trueSkeleton: { knowsSkeleton: true },
};

interface Performance {
  take: BodyTake;
  capture: Capture;
  seconds: number;
}

function play(
  { take, capture, seconds }: Performance,
  engine: Engine,
  { trackers, knowsSkeleton }: Start,
  observe: (wearer: Wearer, isFirst: boolean) => void,
): void {
  const wearer = new Wearer({ engine, shape: knowsSkeleton ? capture.shape : undefined });
  const bendWrists = randomWristBend(seededRandom(Math.round(100 * take.seconds)));
  const pose = new Pose();
  for (let frame = 0; frame <= seconds * RATE; frame++) {
    capture.sample(frame / RATE, pose);
    if (!take.hasWristBend) bendWrists(pose, frame / RATE);
    if (frame === 0 && trackers !== undefined) wearer.standBefore(pose, trackers);
    wearer.move(pose);
    observe(wearer, frame === 0);
  }
}

/** The farthest that the hips get, in metres, while someone frozen in a first frame looks 60° aside and 30° up and down. */
function hipTravel({ capture }: Performance, engine: Engine): number {
  const wearer = new Wearer({ engine });
  const pose = capture.sample(0, new Pose());
  for (let frame = 0; frame < 3 * RATE; frame++) wearer.move(pose);
  const start = vec3.from(wearer.solved.positions[Joint.hips]);
  const halfTurn = quat.create();
  let farthest = 0;
  for (let seconds = 0; seconds < 10; seconds += 1 / RATE) {
    capture.sample(0, pose);
    const [yaw, pitch] = [60 * Math.sin(seconds), 30 * Math.sin(0.63 * seconds)];
    quat.fromYawPitchRoll(halfTurn, (yaw * DEGREE) / 2, (pitch * DEGREE) / 2, 0);
    for (const bone of [Joint.neck, Joint.head])
      quat.multiply(pose.rotations[bone], halfTurn, pose.rotations[bone]);
    wearer.move(pose);
    farthest = Math.max(farthest, vec3.distance(wearer.solved.positions[Joint.hips], start));
  }
  return farthest;
}

function firstFrames({ take, capture }: Performance): TrackingFrame[] {
  const bendWrists = randomWristBend(seededRandom(Math.round(100 * take.seconds)));
  const motion = new Motion();
  for (let seconds = 0; seconds <= 3; seconds += 1 / RATE) {
    const pose = capture.sample(seconds, new Pose());
    if (!take.hasWristBend) bendWrists(pose, seconds);
    motion.push(seconds, pose);
  }
  return trackingOf(motion).frames;
}

function evenlyChosen<T>(items: T[], most: number): T[] {
  const count = Math.min(most, items.length);
  return Array.from({ length: count }, (_, i) => items[Math.floor((i * items.length) / count)]);
}

export default async function body(args: string[], isQuick: boolean): Promise<object> {
  const { values } = parseArgs({
    args,
    options: { tune: { type: 'boolean' }, brief: { type: 'boolean' }, weights: { type: 'string' } },
  });
  const split = values.tune ? 'tune' : 'test';
  const { takesAnActivity, secondsATake } = SIZES[isQuick ? 'quick' : split];
  const engine = createEngine(
    values.weights ? parseWeights(readFileSync(values.weights)) : await loadWeights(),
  );
  const takes = listBodyTakes().filter((take) => take.split === split);

  const toes = { standing: new ToeSpeed(), walking: new ToeSpeed() };
  const knees = new KneeBends();
  const hips = new Mean();
  const [settled, inTrunk] = [new Mean(), new Mean()];
  const starts: TrackingFrame[][] = [];
  const scoreActivity = (activity: Activity): object => {
    const own = takes.filter((take) => take.activity === activity);
    const performances = evenlyChosen(own, takesAnActivity).map((take) => {
      const capture = readBodyTake(take);
      return { take, capture, seconds: Math.min(secondsATake, capture.seconds) };
    });
    const isStanding = activity === 'talking' || activity === 'waiting';
    const errors = new JointErrors();
    for (const performance of performances) {
      const isWalking = activity === 'moving' && /walk/i.test(performance.take.description);
      let frame = 0;
      if (activity !== 'moving') starts.push(firstFrames(performance));
      play(performance, engine, {}, (wearer, isFirst) => {
        const heightError = wearer.pose.shape.eyeHeight - performance.capture.shape.eyeHeight;
        if (frame++ === Math.min(5, secondsATake) * RATE && isStanding)
          settled.add(Number(Math.abs(heightError) <= 0.03));
        for (const { lower } of ARMS)
          inTrunk.add(
            Number(depthInTrunk(wearer.solved.positions[lower], wearer.pose, wearer.solved) > 0.15),
          );
        errors.add(wearer);
        if (isStanding) knees.add(wearer);
        if (isStanding || isWalking) toes[isStanding ? 'standing' : 'walking'].observe(wearer, isFirst);
      });
      if (activity === 'waiting') hips.add(hipTravel(performance, engine));
    }
    const others = Object.entries(values.brief ? {} : OTHER_STARTS).map(([name, start]) => {
      const other = new JointErrors();
      for (const performance of performances) play(performance, engine, start, (wearer) => other.add(wearer));
      return [name, other.report()];
    });
    return {
      motion: {
        performers: new Set(performances.map(({ take }) => take.performer)).size,
        takes: performances.length,
        seconds: Math.round(performances.reduce((sum, { seconds }) => sum + seconds, 0)),
      },
      headAndHands: errors.report(),
      ...Object.fromEntries(others),
    };
  };
  return {
    ...Object.fromEntries(ACTIVITIES.map((activity) => [activity, scoreActivity(activity)])),
    plantedToeCmPerSecond: { standing: toes.standing.times(100), walking: toes.walking.times(100) },
    kneeBendAtEaseDegrees: knees.report(),
    hipTravelOnHeadTurnCm: hips.times(100),
    elbowInTrunkPercent: inTrunk.times(100),
    heightWithin3CmAt5SecondsPercent: settled.times(100),
    seatedOrChild: {
      captures: seatedOrChild(starts),
      ...(!isQuick && {
        headsets: seatedOrChild(
          readTraces().map(({ frames }) => frames),
          true,
        ),
      }),
    },
    // The stride was fitted to these same walks.
    ...(!isQuick &&
      !values.brief && {
        walks: compareWalks(
          listBodyTakes().filter((take) => take.split !== 'test'),
          engine,
        ),
      }),
  };
}
