// Many small rooms in one process, as most deployments have.
import { setTimeout as sleep } from 'node:timers/promises';
import { rounded } from '@kinroom/core';
import { BotPool } from '../../packages/cli/src/loadtest/bot-pool.ts';
import { Measurement, type LoadReport } from '../../packages/cli/src/loadtest/measurement.ts';
import type { BotMotion } from '../../packages/cli/src/loadtest/bot-motion.ts';
import { ROOM, kbit, loadShedding, type Durations } from './loads.ts';
import type { Slowdown } from './server.ts';
import { withServer } from './server-process.ts';

/** Each `size` of the motions get a room, and one of them is a probe. The server is slowed once all have joined. */
export function measureSmallRooms(
  motions: BotMotion[],
  size: number,
  { settlingMs, measuredMs }: Durations,
  slowdown?: Slowdown,
) {
  return withServer({ kind: 'kinroom', options: { limits: { busyPercent: 100 } } }, async (server) => {
    const idle = await server.memory();
    const crowds: BotPool[] = [];
    try {
      for (let at = 0; at < motions.length; at += size) {
        const crowd = await BotPool.open({ url: server.url, room: `${ROOM} ${crowds.length}` }, motions[at]);
        crowds.push(crowd);
        await crowd.fill(motions.slice(at + 1, at + size), 0, new AbortController().signal);
      }
      if (slowdown) await server.slowDown(slowdown);
      await sleep(settlingMs);
      const measurements = crowds.map((crowd) => new Measurement(crowd));
      const usage = await server.during(() => sleep(measuredMs));
      const reports = measurements.map((measurement) => (measurement.stop(), measurement.report()));
      const { heapMB, externalMB, rssMB } = await server.memory();
      const total = (read: (report: LoadReport) => number | null): number =>
        reports.reduce((sum, report) => sum + (read(report) ?? NaN), 0);
      const mean = (read: (report: LoadReport) => number | null): number =>
        rounded(total(read) / reports.length, 2);
      const down = mean((report) => report.bytesDownPerClientSecond);
      return {
        rooms: crowds.length,
        peopleEach: size,
        server: {
          ...usage,
          cpuPercentEachRoom: rounded(usage.cpuPercent / crowds.length, 2),
          serverTickMs: mean((report) => report.serverTickMs),
          tickIntervalMs: mean((report) => report.tickIntervalMs),
        },
        roomsShedding: reports.filter((report) => loadShedding(report).isShedding).length,
        memoryMB: {
          idleRss: rounded(idle.rssMB),
          rss: rounded(rssMB),
          liveEachRoom: rounded((heapMB + externalMB - idle.heapMB - idle.externalMB) / crowds.length, 2),
        },
        bots: {
          joins: total((report) => report.joins),
          failedJoins: total((report) => report.failedJoins),
          drops: total((report) => report.drops),
          generatorBusy: mean((report) => report.generatorBusy),
        },
        kbit: {
          up: kbit(mean((report) => report.bytesUpPerClientSecond)),
          down: kbit(down),
          downInAll: kbit(down * motions.length),
        },
        received: {
          poseAgeP50Ms: mean((report) => report.poseAgeP50Ms),
          poseAgeP99Ms: mean((report) => report.poseAgeP99Ms),
          nearMembers: mean((report) => report.tiers.near.members),
          nearHz: mean((report) => report.tiers.near.framesPerSecond),
          nearShownAgeP50Ms: mean((report) => report.tiers.near.shownAgeP50Ms),
        },
      };
    } finally {
      await Promise.all(crowds.map((crowd) => crowd.leave()));
    }
  });
}
