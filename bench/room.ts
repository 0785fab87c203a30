// A crowd in one room, over real sockets on loopback. Arguments name the parts to run, and `--motion DIR` the clips.
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { rounded } from '@kinroom/core';
import { motionsFromFolder, generateMotions } from '../packages/cli/src/loadtest/motion-plan.ts';
import type { BotMotion } from '../packages/cli/src/loadtest/bot-motion.ts';
import { FULL_RATES, measureBaseline, measureCrowd, withCrowd, type Durations } from './room/loads.ts';
import { measureObjects } from './room/objects.ts';
import { measureRelayAlone } from './room/relay-alone.ts';
import type { Slowdown } from './room/server.ts';
import { measureSmallRooms } from './room/small-rooms.ts';
import { startProxy, type Network } from '../tools/network/proxy.ts';
import { withServer } from './room/server-process.ts';
import { measureShown } from './room/shown.ts';
import { measureVoice } from './room/voice.ts';

/** A motion for each of so many bots. `spacing` is a factor on the distances between groups, for generated motion. */
type Plan = (count: number, spacing?: number) => Promise<BotMotion[]>;
type Size = typeof FULL;

const FULL = {
  /** No room is larger than this. */
  mostPeople: Infinity,
  usual: { settlingMs: 6000, measuredMs: 8000 },
  /** Load shedding takes a step every two seconds. */
  overloaded: { settlingMs: 10_000, measuredMs: 8000 },
  baseline: { settlingMs: 2000, measuredMs: 5000 },
  shown: { settlingMs: 4000, measuredMs: 15_000 },
  /** A listener and the senders that it has pinned. */
  shownPeople: 7,
  smallRooms: 25,
  smallRoomPeople: 16,
  slowedRooms: 16,
  slowedRoomPeople: 24,
};
const BRIEF: Durations = { settlingMs: 500, measuredMs: 700 };
const QUICK: Size = {
  mostPeople: 5,
  usual: BRIEF,
  overloaded: BRIEF,
  baseline: BRIEF,
  shown: { settlingMs: 500, measuredMs: 1200 },
  shownPeople: 2,
  smallRooms: 2,
  smallRoomPeople: 2,
  slowedRooms: 2,
  slowedRoomPeople: 2,
};
const SLOWED_TIMES = 2.5;
const MOST_MEMBERS = 2100;
/** It gives four people to a square metre. */
const PACKED_SPACING = 0.25;
const NETWORKS: Record<string, Network | undefined> = {
  loopback: undefined,
  jitter: { delay: 80, jitter: 30, stall: 0, stallEvery: 5000 },
  stalls: { delay: 80, jitter: 30, stall: 500, stallEvery: 5000 },
};

/** The server is slowed once all have joined. */
function crowded(motions: BotMotion[], durations: Durations, slowdown?: Slowdown) {
  for (const motion of motions) motion.restart();
  return withServer({ kind: 'kinroom', options: { limits: { members: MOST_MEMBERS } } }, (server) =>
    withCrowd(server.url, motions, async (crowd) => {
      if (slowdown) await server.slowDown(slowdown);
      return measureCrowd(server, crowd, durations);
    }),
  );
}

/** One large room, and then many small ones, each with load shedding and without. */
async function slowed(plan: Plan, size: Size) {
  const both = async <T>(measure: (slowdown: Slowdown) => Promise<T>) => ({
    shedding: await measure({ times: SLOWED_TIMES, shedsLoad: true }),
    doingNothing: await measure({ times: SLOWED_TIMES, shedsLoad: false }),
  });
  const { slowedRooms, slowedRoomPeople, overloaded } = size;
  return {
    times: SLOWED_TIMES,
    crowd: await both(async (slowdown) => crowded(await plan(500), overloaded, slowdown)),
    rooms: await both(async (slowdown) =>
      measureSmallRooms(await plan(slowedRooms * slowedRoomPeople), slowedRoomPeople, overloaded, slowdown),
    ),
  };
}

async function relayAlone(plan: Plan, { usual }: Size) {
  const results: Record<string, object> = {};
  let tickMsBefore: number | undefined;
  for (const count of [500, 1000, 2000]) {
    const result = measureRelayAlone(await plan(count), usual);
    results[`${count} people`] = {
      ...result,
      ...(tickMsBefore && { tickGrowth: rounded(result.tickMs / tickMsBefore, 2) }),
    };
    tickMsBefore = result.tickMs;
  }
  return { ...results, packed: measureRelayAlone(await plan(1000, PACKED_SPACING), usual) };
}

/** The floor runs at the rates that kinroom was measured at, which are lower than the full ones if it shed load. */
async function besideFloor(motions: BotMotion[], size: Size, durations = size.usual) {
  const kinroom = await crowded(motions, durations);
  const { tickIntervalMs, slowestPace: pace, cpuPercent } = kinroom.server;
  for (const motion of motions) motion.restart();
  const rates = { tickIntervalMs, pace, kbitDown: kinroom.kbit.down };
  const floor = await measureBaseline('floor', motions, rates, size.baseline);
  return { ...kinroom, floor, timesTheFloor: rounded(cpuPercent / floor.cpuPercent, 2) };
}

/** Only the listener's network is bad. */
function shown(motions: BotMotion[], { shownPeople, shown: durations }: Size) {
  return withServer({ kind: 'kinroom' }, ({ url }) =>
    withCrowd(url, motions.slice(shownPeople), async () => {
      const results: Record<string, object> = {};
      for (const [name, network] of Object.entries(NETWORKS)) {
        const proxy = network && (await startProxy(url, network));
        results[name] = await measureShown(url, proxy?.url ?? url, motions.slice(0, shownPeople), durations);
        proxy?.close();
      }
      return results;
    }),
  );
}

const PARTS: Record<string, (plan: Plan, size: Size) => Promise<object>> = {
  100: async (plan, size) => besideFloor(await plan(100), size),
  250: async (plan, size) => besideFloor(await plan(250), size),
  500: async (plan, size) => besideFloor(await plan(500), size),
  schema: async (plan, size) => measureBaseline('schema', await plan(100), FULL_RATES, size.baseline),
  1000: async (plan, size) => besideFloor(await plan(1000), size, size.overloaded),
  2000: async (plan, size) => crowded(await plan(2000), size.overloaded),
  packed: async (plan, size) => crowded(await plan(1000, PACKED_SPACING), size.overloaded),
  relay: relayAlone,
  slowed,
  shown: async (plan, size) => shown(await plan(100), size),
  voice: async (plan, size) => measureVoice(await plan(500), size.usual),
  objects: async (plan, size) => measureObjects(await plan(250), size.usual),
  small: async (plan, { smallRooms, smallRoomPeople, usual }) =>
    measureSmallRooms(await plan(smallRooms * smallRoomPeople), smallRoomPeople, usual),
};

export default async function room(args: string[], isQuick: boolean): Promise<object> {
  const { values, positionals } = parseArgs({
    args,
    options: { motion: { type: 'string' } },
    allowPositionals: true,
  });
  const names = positionals.length > 0 ? positionals : Object.keys(PARTS);
  if (!names.every((name) => Object.hasOwn(PARTS, name)))
    throw new Error(`the parts are ${Object.keys(PARTS).join(', ')}`);
  const size = isQuick ? QUICK : FULL;
  const plan: Plan = async (wanted, spacing) => {
    const count = Math.min(wanted, size.mostPeople);
    return values.motion
      ? motionsFromFolder(values.motion, count, console.error)
      : generateMotions(count, spacing);
  };
  const report: Record<string, unknown> = {
    motion: values.motion ?? 'generated',
    loadAverageBefore: loadavg()[0],
  };
  for (const name of names)
    report[/^\d/.test(name) ? `${name} people` : name] = await PARTS[name](plan, size);
  return report;
}
