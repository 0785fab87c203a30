// Three `kinroom serve` processes and a Redis on loopback: what a join costs, and what a death or an outage does.
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Redis } from 'ioredis';
import { rounded } from '../packages/cli/src/loadtest/measurement.ts';
import { startRedis, type RedisProcess } from '../scripts/redis.ts';
import { Company } from './cluster/company.ts';
import { serve, type ServeProcess } from './cluster/processes.ts';
import { askForSeat, type SeatAnswer } from './cluster/seats.ts';

const PROCESSES = 3;
const TARGET_MS = 10_000;
const GIVE_UP_MS = 60_000;
const QUIET_MS = 5000;
const SAMPLE_JOINS = 60;
const SETTLING_MS = 2000;

async function timeUntil(
  what: string,
  isDone: () => boolean | Promise<boolean>,
  start = performance.now(),
): Promise<number> {
  while (!(await isDone())) {
    if (performance.now() - start > GIVE_UP_MS) throw new Error(`${what} took over ${GIVE_UP_MS / 1000} s`);
    await sleep(10);
  }
  return Math.round(performance.now() - start);
}

function timeUntilTogether(companies: Company[], since: number): Promise<number> {
  return timeUntil(
    'coming together',
    () => companies.every((company) => company.isTogetherSince(since)),
    since,
  );
}

async function framesASecond(companies: Company[], ms: number): Promise<number> {
  const count = (): number => companies.reduce((sum, { frames }) => sum + frames, 0);
  const [before, start] = [count(), performance.now()];
  await sleep(ms);
  return Math.round((1000 * (count() - before)) / (performance.now() - start));
}

/** Redis's own counts over some work. Commands include those that scripts run. */
async function redisCost(url: string, work: () => Promise<unknown>) {
  const redis = new Redis(url);
  const read = async (): Promise<number[]> => {
    const info = await redis.info();
    const field = (name: string): number => Number(new RegExp(`^${name}:(.*)`, 'm').exec(info)![1]);
    return [
      performance.now() / 1000,
      field('total_commands_processed'),
      1000 * (field('used_cpu_sys') + field('used_cpu_user')),
    ];
  };
  try {
    const before = await read();
    await work();
    const [seconds, commands, cpuMs] = (await read()).map((value, i) => value - before[i]);
    return { seconds, commands, cpuMs };
  } finally {
    redis.disconnect();
  }
}

/** One after another, each until the roster and the clock are known, and then leaving. */
async function joinTimes(urls: string[], companies: Company[]) {
  const times: number[] = [];
  for (let i = 0; i < SAMPLE_JOINS; i++) {
    const company = companies[Math.floor(i / urls.length) % companies.length];
    const start = performance.now();
    await company.add(urls[i % urls.length], 'visitor');
    times.push(performance.now() - start);
    await company.remove('visitor');
  }
  times.sort((a, b) => a - b);
  return { medianMs: rounded(times[SAMPLE_JOINS / 2], 1), longestMs: rounded(times.at(-1)!, 1) };
}

async function sizing(redisUrl: string, urls: string[], companies: Company[]) {
  const idle = await redisCost(redisUrl, () => sleep(QUIET_MS));
  let join = {};
  const busy = await redisCost(redisUrl, async () => (join = await joinTimes(urls, companies)));
  const each = (key: 'commands' | 'cpuMs'): number =>
    (busy[key] - (idle[key] * busy.seconds) / idle.seconds) / SAMPLE_JOINS;
  return {
    join,
    redisForAJoinAndLeave: { commands: rounded(each('commands'), 1), cpuMs: rounded(each('cpuMs'), 2) },
    redisASecondAtRest: {
      commands: Math.round(idle.commands / idle.seconds),
      cpuMs: rounded(idle.cpuMs / idle.seconds, 2),
    },
  };
}

function seatsAt(url: string, companies: Company[]): Promise<SeatAnswer[]> {
  return Promise.all(companies.map(({ room }) => askForSeat(url, room)));
}

/** Signals the first room's process, and waits until all its members have rejoined and hear each other. */
async function strike(signal: NodeJS.Signals, cluster: ServeProcess[], companies: Company[]) {
  const homes = (await seatsAt(cluster[0].url, companies)).map((seat) => seat.publicAddress);
  const [victim] = cluster.splice(
    cluster.findIndex(({ address }) => address === homes[0]),
    1,
  );
  const hosted = companies.filter((_, i) => homes[i] === victim.address);
  for (const company of hosted) company.rejoins = 0;
  const start = performance.now();
  victim.child.kill(signal);
  const togetherMs = await timeUntil('coming together again', () =>
    hosted.every((company) => company.rejoins >= company.size && company.isTogetherSince(start)),
  );
  return { rooms: hosted.length, togetherMs };
}

export default async function benchCluster(args: string[]): Promise<object> {
  const { values } = parseArgs({
    args,
    options: {
      rooms: { type: 'string', default: '6' },
      members: { type: 'string', default: '8' },
      outage: { type: 'string', default: '15' },
    },
  });
  const [rooms, members, outage] = (['rooms', 'members', 'outage'] as const).map((name) => {
    if (!(Number.isInteger(Number(values[name])) && Number(values[name]) >= 2))
      throw new Error(`--${name} takes a whole number from 2`);
    return Number(values[name]);
  });
  const companies = Array.from({ length: rooms }, (_, i) => new Company(`room ${i}`));
  const servers: ServeProcess[] = [];
  let redis: RedisProcess = await startRedis();
  try {
    const alone = await serve();
    servers.push(alone);
    for (let i = 0; i < PROCESSES; i++) servers.push(await serve('--redis', redis.url));
    const cluster = servers.slice(1);
    const urls = cluster.map(({ url }) => url);

    const gathering = performance.now();
    await Promise.all(
      companies.flatMap((company) =>
        Array.from({ length: members }, (_, i) => company.add(urls[i % PROCESSES], `member ${i}`)),
      ),
    );
    const allJoinAtOnceMs = await timeUntilTogether(companies, gathering);
    await sleep(SETTLING_MS);
    const quietFrames = await framesASecond(companies, QUIET_MS);
    const cost = await sizing(redis.url, urls, companies);
    const lone = new Company('alone');
    await lone.add(alone.url);
    const joinWithoutRedis = await joinTimes([alone.url], [lone]).finally(() => lone.close());

    const killed = await strike('SIGKILL', cluster, companies);

    const [survivor] = cluster;
    const before = await seatsAt(survivor.url, companies);
    await sleep(SETTLING_MS);
    await redis.stop();
    const outageFrames = await framesASecond(companies, outage * 1000);
    const asked = performance.now();
    const { status } = await askForSeat(survivor.url, companies[0].room);
    const refusalMs = rounded(performance.now() - asked, 1);
    redis = await startRedis(redis.port);
    let after = before;
    const joinsWorkAgainMs = await timeUntil('admitting again', async () => {
      after = await seatsAt(survivor.url, companies);
      return after.every((seat) => seat.status === 200);
    });
    await timeUntilTogether(companies, performance.now());
    const frozen = await strike('SIGSTOP', cluster, companies);

    return {
      setup: { processes: PROCESSES, rooms, members: rooms * members, machineLoad: rounded(loadavg()[0], 1) },
      baseline: { allJoinAtOnceMs, framesASecond: quietFrames },
      joinWithoutRedis,
      ...cost,
      processKilled: { ...killed, targetMs: TARGET_MS, meetsTarget: killed.togetherMs <= TARGET_MS },
      processFrozen: frozen,
      redisStopped: {
        seconds: outage,
        framesASecond: outageFrames,
        shareOfBaseline: rounded(outageFrames / quietFrames, 3),
        joinStatus: status,
        refusalMs,
        joinsWorkAgainMs,
        sameRooms: after.every((seat, i) => seat.roomId === before[i].roomId),
      },
    };
  } finally {
    await Promise.all(companies.map((company) => company.close()));
    await Promise.all([redis.stop(), ...servers.map((server) => server.stop())]);
  }
}
