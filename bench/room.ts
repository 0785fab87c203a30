// A crowd in one room, over real sockets on loopback. Arguments name the parts to run, and `--motion DIR` the clips.
import { loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { rounded } from '@kinroom/core';
import { motionsFromFolder, generateMotions } from '../packages/cli/src/loadtest/motion-plan.ts';
import type { BotMotion } from '../packages/cli/src/loadtest/bot-motion.ts';
import { FULL_RATES, measureBaseline, measureCrowd, withCrowd, type Durations } from './room/loads.ts';
import { measureObjects } from './room/objects.ts';
import { measureSmallRooms } from './room/small-rooms.ts';
import { startProxy, type Network } from '../tools/network/proxy.ts';
import { withServer } from './room/server-process.ts';
import { measureShown } from './room/shown.ts';
import { measureVoice } from './room/voice.ts';

/** A motion for each of so many bots. */
type Plan = (count: number) => Promise<BotMotion[]>;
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
};
/** Of the slowed server's time. */
const BUSY_LOOP_SHARE = 0.6;
const NETWORKS: Record<string, Network | undefined> = {
  loopback: undefined,
  jitter: { delay: 80, jitter: 30, stall: 0, stallEvery: 5000 },
  stalls: { delay: 80, jitter: 30, stall: 500, stallEvery: 5000 },
};

function crowded(motions: BotMotion[], durations: Durations, busyShare = 0) {
  return withServer(
    { kind: 'kinroom' },
    (server) => withCrowd(server.url, motions, (crowd) => measureCrowd(server, crowd, durations)),
    busyShare,
  );
}

/** The floor runs at the rates that kinroom was measured at, which are lower than the full ones if it shed load. */
async function besideFloor(motions: BotMotion[], size: Size) {
  const kinroom = await crowded(motions, size.usual);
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
  1000: async (plan, size) => crowded(await plan(1000), size.overloaded),
  slowed: async (plan, size) => crowded(await plan(500), size.overloaded, BUSY_LOOP_SHARE),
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
  const plan: Plan = async (wanted) => {
    const count = Math.min(wanted, size.mostPeople);
    return values.motion ? motionsFromFolder(values.motion, count, console.error) : generateMotions(count);
  };
  const report: Record<string, unknown> = {
    motion: values.motion ?? 'generated',
    loadAverageBefore: loadavg()[0],
  };
  for (const name of names)
    report[/^\d/.test(name) ? `${name} people` : name] = await PARTS[name](plan, size);
  return report;
}
