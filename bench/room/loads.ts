// One server under one crowd.
import { setTimeout as sleep } from 'node:timers/promises';
import { Protocol } from '@colyseus/sdk';
import { Message, NEAR, Pose, PoseAt, rounded } from '@kinroom/core';
import { BotPool } from '../../packages/cli/src/loadtest/bot-pool.ts';
import { LightClient } from '../../packages/cli/src/loadtest/light-client.ts';
import { Measurement, type LoadReport } from '../../packages/cli/src/loadtest/measurement.ts';
import { canWait } from '../../packages/cli/src/loadtest/replayers.ts';
import type { BotMotion } from '../../packages/cli/src/loadtest/bot-motion.ts';
import { startTicker } from '../../packages/room-server/src/room/ticker.ts';
import { withServer, type ServerProcess } from './server-process.ts';

export const ROOM = 'bench';
const PROBES = 3;
/** Of a WebSocket message from a server, of 126 to 65,535 bytes. */
const WEBSOCKET_HEADER_BYTES = 4;
const SMALLEST_MESSAGE_BYTES = 16;

export interface Durations {
  settlingMs: number;
  measuredMs: number;
}

/** The rates that a room ran at, for a baseline to run at too. */
export interface Rates {
  tickIntervalMs: number;
  /** Senders send one frame in this many. */
  pace: number;
  kbitDown: number;
}

export const FULL_RATES: Rates = { tickIntervalMs: NEAR.frameMs, pace: 1, kbitDown: 0 };

/** Whether a room ran below its full rates at any time in a measurement, and what its listeners got. */
export function loadShedding({
  tickIntervalMs,
  longestTickIntervalMs,
  slowestPace,
  tiers: { near },
}: LoadReport) {
  return {
    isShedding: longestTickIntervalMs > Math.ceil(NEAR.frameMs) || slowestPace > 1,
    ticksASecond: rounded(1000 / tickIntervalMs),
    slowestSendingHz: rounded(NEAR.tables.rate / slowestPace),
    nearMembers: near.members,
    nearHz: near.framesPerSecond,
    nearShownAgeP50Ms: near.shownAgeP50Ms,
  };
}

export const kbit = (bytesASecond: number): number => Math.round(bytesASecond / 125);

export async function withCrowd<T>(
  url: string,
  [first, ...others]: BotMotion[],
  use: (crowd: BotPool) => Promise<T>,
) {
  const crowd = await BotPool.open({ url, room: ROOM }, first);
  try {
    await crowd.fill(others, PROBES - 1, new AbortController().signal);
    return await use(crowd);
  } finally {
    await crowd.leave();
  }
}

export async function measureCrowd(
  server: ServerProcess,
  crowd: BotPool,
  { settlingMs, measuredMs }: Durations,
) {
  await sleep(settlingMs);
  const measurement = new Measurement(crowd);
  const usage = await server.during(() => sleep(measuredMs));
  measurement.stop();
  const report = measurement.report();
  const { joins, failedJoins, joinSeconds, drops, restarts, generatorBusy } = report;
  const { serverTickMs, tickIntervalMs, longestTickIntervalMs, slowestPace } = report;
  const { poseAgeP50Ms, poseAgeP99Ms, roundTripMs, tierChangesPerSecond, longestSilenceMs, unseenMembers } =
    report;
  return {
    server: { ...usage, serverTickMs, tickIntervalMs, longestTickIntervalMs, slowestPace },
    loadShedding: loadShedding(report),
    bots: { joins, failedJoins, joinSeconds, drops, restarts, generatorBusy },
    kbit: {
      up: kbit(report.bytesUpPerClientSecond),
      down: kbit(report.bytesDownPerClientSecond),
      mostDown: kbit(report.mostBytesDownPerSecond),
    },
    received: {
      poseAgeP50Ms,
      poseAgeP99Ms,
      roundTripMs,
      tierChangesPerSecond,
      longestSilenceMs,
      unseenMembers,
    },
    ...report.tiers,
  };
}

/**
 * The same people and motion in a baseline room: encoded frames for the floor, and floats for the schema room. It ticks,
 * and its senders send and batch, at `rates`. The floor also sends down as many bytes.
 */
export function measureBaseline(
  kind: 'floor' | 'schema',
  motions: BotMotion[],
  { tickIntervalMs, pace, kbitDown }: Rates,
  durations: Durations,
) {
  const messageBytes = Math.max(
    SMALLEST_MESSAGE_BYTES,
    Math.round((kbitDown * tickIntervalMs) / 8) - WEBSOCKET_HEADER_BYTES,
  );
  return withServer({ kind, tickMs: tickIntervalMs, messageBytes }, async (server) => {
    const clients: LightClient[] = [];
    for (const { loop } of motions) {
      loop.stream(NEAR, pace);
      clients.push(await LightClient.join({ url: server.url, room: ROOM }, { name: 'Bot' }));
    }
    const pose = new Pose();
    const floats = new Float32Array(PoseAt.stretch);
    const tickFrames = Math.round(tickIntervalMs / NEAR.frameMs);
    let tick = 0;
    const send = (client: LightClient, index: number): void => {
      if (kind === 'floor') {
        const frame = motions[index].frameAt(tick, NEAR, pace);
        return frame && client.sendFrame(frame, tick * NEAR.frameMs, canWait(tick, tickFrames, pace));
      }
      floats.set(motions[index].poseAt(tick / NEAR.tables.rate, pose).data.subarray(0, floats.length));
      client.socket.send([Protocol.ROOM_DATA_BYTES, Message.pose], new Uint8Array(floats.buffer));
    };
    const stop = startTicker(
      () => NEAR.frameMs,
      () => performance.now(),
      () => (tick++, clients.forEach(send)),
    );
    const totals = async () => ({
      serverTicks: await server.baselineTicks(),
      at: performance.now(),
      tick,
      bytes: clients.reduce((sum, { socket }) => sum + socket.tcp.bytesRead, 0),
    });
    try {
      await sleep(durations.settlingMs);
      const before = await totals();
      const usage = await server.during(() => sleep(durations.measuredMs));
      const after = await totals();
      const seconds = (after.at - before.at) / 1000;
      return {
        ...usage,
        kbitDown: kbit((after.bytes - before.bytes) / clients.length / seconds),
        tickIntervalMs,
        ticksASecond: rounded((after.serverTicks - before.serverTicks) / seconds),
        sentHz: rounded((after.tick - before.tick) / pace / seconds),
        drops: clients.filter(({ lost }) => lost).length,
      };
    } finally {
      stop();
      await Promise.all(clients.map((client) => client.leave()));
    }
  });
}
