import {
  BYTES_DOWN_AT,
  BYTES_UP_AT,
  LOSS_AT,
  ROUND_TRIP_AT,
  WORKER_MS_AT,
  createExchange,
} from '@kinroom/solver-worker';
import { expect, test } from 'vitest';
import { StatsMeter } from './stats.ts';

function answer(workerMs, up, down) {
  const { poses } = createExchange();
  return Object.assign(poses, {
    [WORKER_MS_AT]: workerMs,
    [BYTES_UP_AT]: up,
    [BYTES_DOWN_AT]: down,
    [ROUND_TRIP_AT]: 40,
    [LOSS_AT]: 0.02,
  });
}

const remotes = new Map([
  [1, { hasPose: true, tier: 'near', poseTime: 1000 }],
  [2, { hasPose: true, tier: 'far', poseTime: 0 }],
  [3, { hasPose: true, tier: 'near', poseTime: 0, away: true }],
]);

test("stats are a second's means and rates, across a new socket too", () => {
  const meter = new StatsMeter();
  meter.addWorkerFrame(answer(1, 500, 4000));
  meter.addPoseAges(remotes, 1000 + 80);
  meter.endFrame(0, 2);
  expect(meter.stats.mainMs).toBe(0);
  meter.addWorkerFrame(answer(3, 2000, 9000));
  meter.addPoseAges(remotes, 1000 + 100);
  meter.endFrame(996, 1000);
  expect(meter.stats).toEqual({
    gpuBytes: 0,
    workerMs: 2,
    mainMs: 3,
    bytesUpPerSecond: 2000,
    bytesDownPerSecond: 9000,
    roundTripMs: 40,
    transport: 'datagrams',
    loss: 0.02,
    poseAgeMs: 90,
  });

  meter.addWorkerFrame(answer(1, 300, 600));
  meter.endFrame(2999, 3000);
  expect(meter.stats).toMatchObject({ bytesUpPerSecond: 150, bytesDownPerSecond: 300, poseAgeMs: undefined });
});
