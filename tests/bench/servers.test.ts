// The benchmarks that start servers. They mostly wait, so they run at once. No test here sets a limit on a time.
import { test } from 'vitest';
import { loadShedding } from '../../bench/room/loads.ts';
import { dataPath, describeWithData } from '../support/data.ts';
import { missingFigures, positive, quickReport } from './run.ts';

const ROOM = {
  server: { peakMB: positive, tickIntervalMs: positive },
  bots: { joins: 5, failedJoins: 0, drops: 0 },
  kbit: { up: positive, down: positive },
  loadShedding: { ticksASecond: positive, slowestSendingHz: positive, nearMembers: positive },
};

test.for([
  [33.3, 33.3, 1, { isShedding: false, ticksASecond: 30, slowestSendingHz: 30 }],
  [35, 50, 1, { isShedding: true, ticksASecond: 28.6, slowestSendingHz: 30 }],
  [166.7, 166.7, 3, { isShedding: true, ticksASecond: 6, slowestSendingHz: 10 }],
])(
  'room says whether it shed load, with ticks %d ms apart',
  ([tickIntervalMs, longestTickIntervalMs, slowestPace, expected], { expect }) => {
    expect(loadShedding({ tickIntervalMs, longestTickIntervalMs, slowestPace, tiers: { near: {} } })).toEqual(
      expected,
    );
  },
);

test.concurrent('soak runs its scripts, and finds a right roster and no fault', async ({ expect }) => {
  const report = await quickReport('soak');
  expect(report.faults).toEqual({});
  expect(report.met).toMatchObject({ noCrash: true, rosterCorrect: true, roomClosed: true, noFaults: true });
  expect(report.done).toMatchObject({ 'flood messages': positive, 'malformed messages': positive });
  expect(report.met).toMatchObject({ pathsClosed: true, handlesClosed: true, filesRemoved: true });
  expect(report.done).toMatchObject({
    'avatars deleted while worn': positive,
    'holders who went out': positive,
    'sitters who went out': positive,
    'voice packets heard': positive,
  });
  expect(report.roster).toMatchObject({ checkpoints: positive, mostListed: positive });
  expect(missingFigures([report.poseAgeMs, report.memory])).toEqual([]);
});

test.concurrent('cluster survives a killed process, a frozen one and a stopped Redis', async ({ expect }) => {
  const report = await quickReport('cluster');
  expect(missingFigures(report)).toEqual([]);
  expect(report).toMatchObject({
    setup: { processes: 3, members: 4 },
    join: { medianMs: positive },
    joinWithoutRedis: { medianMs: positive },
    processKilled: { rooms: positive, togetherMs: positive },
    processFrozen: { rooms: positive, togetherMs: positive },
    redisStopped: { framesASecond: positive, joinStatus: 503, sameRooms: true },
  });
});

test.concurrent(
  'room measures a room beside the floor, the schema room and a slowed server',
  async ({ expect }) => {
    const report = await quickReport('room', '100', 'schema', 'slowed', 'relay');
    const floor = { ticksASecond: positive, kbitDown: positive, drops: 0 };
    expect(report).toMatchObject({
      motion: 'generated',
      '100 people': { ...ROOM, floor },
      schema: floor,
      slowed: {
        crowd: { shedding: ROOM, doingNothing: ROOM },
        rooms: { shedding: { rooms: 2 }, doingNothing: { rooms: 2 } },
      },
      relay: { '2000 people': { rankedASecondEach: positive, kbitDown: positive } },
    });
    expect(report['100 people'].floor.tickIntervalMs).toBe(report['100 people'].server.tickIntervalMs);
    expect(report.schema.kbitDown).toBeGreaterThan(report['100 people'].kbit.down);
  },
);

test.concurrent('room measures objects at rest and moving', async ({ expect }) => {
  expect((await quickReport('room', 'objects')).objects).toMatchObject({
    none: { ...ROOM, objects: 0 },
    atRest: { ...ROOM, objects: 200, moving: 0 },
    someMoving: { ...ROOM, moving: 20 },
    allMoving: { ...ROOM, moving: 200 },
  });
});

test.concurrent('room measures voice, small rooms and what a listener shows', async ({ expect }) => {
  const report = await quickReport('room', 'voice', 'small', 'shown');
  const shown = { ageP50Ms: positive, errorP99Mm: positive };
  expect(report).toMatchObject({
    voice: { silent: ROOM, speaking: ROOM },
    small: {
      rooms: 2,
      roomsShedding: expect.any(Number),
      bots: { joins: 4, drops: 0 },
      kbit: { down: positive },
    },
    shown: { loopback: shown, jitter: shown, stalls: shown },
  });
});

describeWithData('room --motion', () => {
  test.concurrent('plays the files of a folder', async ({ expect }) => {
    const motion = dataPath('motion/accad');
    expect(await quickReport('room', '1000', '--motion', motion)).toMatchObject({
      motion,
      '1000 people': ROOM,
    });
  });
});
