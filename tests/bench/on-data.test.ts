// The benchmarks that read motion capture. No test here sets a limit on a time.
import { expect, test } from 'vitest';
import { describeWithData } from '../support/data.ts';
import { bench, missingFigures, positive, quickReport } from './run.ts';

test.each([
  [['nonsense'], /name one of the benchmarks: avatars, body, cluster, /],
  [['solver', '--fast'], /--fast/],
  [['room', '7'], /the parts are /],
  [['link', 'simulated', '--people', '1'], /--people must list numbers from 2/],
])('bench %j fails with one line that names the cause', async (args, cause) => {
  const { code, stdout, stderr } = await bench(...args).catch((error) => error);
  expect({ code, stdout, lines: stderr.trim().split('\n') }).toEqual({
    code: 1,
    stdout: '',
    lines: [expect.stringMatching(cause)],
  });
});

describeWithData('the benchmarks on motion capture', () => {
  // Its time is made up, so its figures are the same on any machine.
  test('link shows a member at most 55 ms later than a clean link must, and datagrams help under loss', async () => {
    const report = await quickReport('link', 'simulated');
    expect(missingFigures(report)).toEqual([]);
    const { clean, outages, '2 % loss': lossy } = report['3 people'];
    for (const figures of [clean.webSocket, clean.datagrams]) {
      expect(figures).toMatchObject({
        jerksAMinute: 0,
        nearShare: 1,
        bytesUp: positive,
        bytesDown: positive,
      });
      expect(figures.ownP50Ms).toSatisfy((ms) => ms > 40 && ms <= 55);
      expect(figures.errorP99Mm).toBeLessThan(7);
    }
    expect([clean.webSocket.datagramShare, clean.datagrams.datagramShare]).toEqual([0, 1]);
    expect(outages.datagrams.longestFreezeMs).toSatisfy((ms) => ms > 150 && ms <= 450);
    expect(outages.datagrams.delayP50Ms - clean.datagrams.delayP50Ms).toBeLessThan(5);
    expect(lossy.datagrams.delayP50Ms - clean.datagrams.delayP50Ms).toBeLessThanOrEqual(35);
    expect(lossy.datagrams.delayP50Ms).toBeLessThan(lossy.webSocket.delayP50Ms);
  });

  test('link adds little more than its jitter on an uneven link', async () => {
    const { clean } = (await quickReport('link', 'simulated', '--jitter', '5', '--people', '2'))['2 people'];
    expect(Math.max(clean.webSocket.ownP50Ms, clean.datagrams.ownP50Ms)).toBeLessThan(66);
  });

  test('solver gives the self-calibrating error first, and the true skeleton helps', async () => {
    const report = await quickReport('solver');
    expect(missingFigures(report)).toEqual([]);
    for (const set of [report.everyday, report.otherCmu, report.accad]) {
      expect(Object.keys(set)).toEqual(['takes', 'selfCalibrating', 'trueSkeleton']);
      const { selfCalibrating, trueSkeleton } = set;
      expect(trueSkeleton.learned.headAndWristsP99Mm).toBe(0);
      expect(trueSkeleton.learned.meanErrorCm).toBeLessThan(selfCalibrating.learned.meanErrorCm);
      expect(trueSkeleton.learned.meanErrorCm).toBeLessThan(trueSkeleton.fixedPose.meanErrorCm);
    }
    const timed = { p99Ms: positive };
    expect(report.speed).toMatchObject({ wasm: timed, typescript: timed, analytic: timed });
  });

  test('body scores each activity, and trackers on the hips and feet help', async () => {
    const report = await quickReport('body');
    expect(missingFigures(report)).toEqual([]);
    for (const activity of ['talking', 'waiting', 'sitting', 'moving']) {
      const { afterStanding, exactTrackers } = report[activity];
      expect(exactTrackers.tenJointsCm, activity).toBeLessThan(afterStanding.tenJointsCm);
    }
  });

  test("codec accounts for the socket's bytes, and matches the baseline's error both ways", async () => {
    const report = await quickReport('codec');
    expect(missingFigures(report)).toEqual([]);
    expect(Object.keys(report.onSocket)).toHaveLength(3);
    for (const socket of Object.values(report.onSocket)) {
      const { frameBytes, entryHeaderBytes, bundleOverheadBytes, framesABundle } = socket;
      // A client's WebSocket header is 6 bytes and a server's 2, and Colyseus adds 2 to each.
      expect(socket.upBytesAFrame).toBeGreaterThan(8);
      expect(bundleOverheadBytes).toBeGreaterThan(4);
      expect(entryHeaderBytes).toBeGreaterThanOrEqual(3);
      const sum = frameBytes + entryHeaderBytes + bundleOverheadBytes / framesABundle;
      expect(Math.abs(sum - socket.downBytesAFrame)).toBeLessThan(1);
    }
    for (const tier of ['near', 'mid', 'far']) {
      const { stream, basisStyleEqualOverAllJoints, basisStyleEqualAtHeadAndWrists } = report.baselines[tier];
      expect(basisStyleEqualOverAllJoints.allJointsP99Mm).toBeGreaterThanOrEqual(stream.allJointsP99Mm);
      expect(basisStyleEqualAtHeadAndWrists.headAndWristsP99Mm).toBeGreaterThanOrEqual(
        stream.headAndWristsP99Mm,
      );
      expect(report.cmu[tier]).toMatchObject({ bytesAFrame: positive, allJointsP99Mm: positive });
      expect(report.speed[tier]).toMatchObject({ encodeUs: positive, decodeUs: positive });
    }
    expect(report.cmu.near.allJointsP99Mm).toBeLessThan(report.cmu.far.allJointsP99Mm);
  });

  test('avatars shows everyone as themselves, beside stock three.js, and compares pictures', async () => {
    const report = await quickReport('avatars');
    expect(missingFigures(report)).toEqual([]);
    expect(report.kinroom).toMatchObject({ shownAsThemselves: 3, gpuMB: positive, workerMs: positive });
    expect(report.stockOnOriginals).toMatchObject({ triangles: positive, kinroomsTotalShare: positive });
    expect(report.upload['vrm0-m3-zombie']).toEqual({ seconds: positive, longestGapMs: positive });
    expect(report.firstVisit.everyoneShownSeconds).toEqual(positive);
    expect(report.differencePercent.most['1 m']).toBeLessThan(5);
  });

  test('speech scores the gate and the lips on a reader and on washing-up', async () => {
    const report = await quickReport('speech');
    expect(missingFigures(report)).toEqual([]);
    expect(report.afterSilence.readers).toMatchObject({ startsKept: positive, medianWaitMs: positive });
  });

  test('retarget measures each avatar by its skin, beside other modes and three.js', async () => {
    const report = await quickReport('retarget');
    expect(missingFigures(report)).toEqual([]);
    expect(Object.keys(report.avatars)).toHaveLength(2);
    expect(report.others.three.median).toMatchObject({ micros: positive, wristCm: positive });
    expect(report.others.adaptive.avatarsOverTarget).toMatchObject({
      distortedPercent: 0,
      solesCm: 0,
      handGapCm: 0,
    });
    // The first two are cartoons, which `positions` blows up.
    expect(report.others.positions.most.heightM).toBeGreaterThan(report.others.adaptive.most.heightM + 0.5);
  });
});
