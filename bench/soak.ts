// A room of 100 under churn and abuse, with uploads, objects, seats, voice and datagrams in use, against the same room when quiet. `--seconds N`, `--seed N`.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { clamp, rounded } from '@kinroom/core';
import { Args, type Command } from '../packages/cli/src/command.ts';
import { generateMotions } from '../packages/cli/src/loadtest/motion-plan.ts';
import { BotPool } from '../packages/cli/src/loadtest/bot-pool.ts';
import { withServer, type Handles, type ServerProcess } from './room/server-process.ts';
import { filesIn } from './soak/data-folder.ts';
import { memoryReport, memoryRow, type MemorySample } from './soak/memory.ts';
import { readMetrics } from './soak/metrics.ts';
import { FULL_PLAN, MOST_SECONDS, QUICK_PLAN, destinationAt } from './soak/plan.ts';
import type { ScriptedApi } from './soak/scripted-process.ts';
import { Monitor, agesIn } from './soak/monitor.ts';
import { startChild, type Child } from './support/child.ts';

const FLAGS: Command['flags'] = { seconds: { value: 'N', help: '' }, seed: { value: 'N', help: '' } };
const PROBES = 3;
const FULL = { plan: FULL_PLAN, seconds: 600, settlingMs: 5000, leastQuietSeconds: 5 };
const QUICK = { plan: QUICK_PLAN, seconds: 2, settlingMs: 500, leastQuietSeconds: 0.5 };
const CHECKPOINT_MS = 1000;
const MEMORY_SAMPLES = 30;
const LEAST_SAMPLE_SECONDS = 5;
/** For the poses that a forced collection held up to arrive. */
const AFTER_COLLECTION_MS = 500;
/** A join that was refused late may keep its reservation for 15 s. */
const CLOSING_MS = 20_000;
const MOST_AGE_RATIO = 1.2;
const NAMES_SHOWN = 10;
/** HTTP connections that are kept alive, and what Node opens on first use. */
const SPARE_HANDLES = 12;

interface Soak {
  server: ServerProcess;
  crowd: BotPool;
  scripted: Child<ScriptedApi>;
  dataDir: string;
  /** How many of the members are whole bots, on datagrams. */
  bots: number;
  /** The server's, before anyone joined. */
  emptyHandles: Handles;
}

const isWithin = (handles: Handles, before: Handles): boolean =>
  handles.descriptors <= before.descriptors + SPARE_HANDLES &&
  handles.resources <= before.resources + SPARE_HANDLES;

async function watchRoster(monitor: Monitor, seconds: number): Promise<void> {
  const until = performance.now() + 1000 * seconds;
  while (performance.now() < until) {
    await sleep(Math.min(CHECKPOINT_MS, until - performance.now()));
    await monitor.checkRoster();
  }
}

async function quietRun(server: ServerProcess, monitor: Monitor, settlingMs: number, seconds: number) {
  await sleep(settlingMs);
  monitor.countInto(monitor.quiet);
  const { cpuPercent } = await server.during(() => watchRoster(monitor, seconds));
  monitor.countInto();
  return cpuPercent;
}

/** On stderr, which leaves stdout to the report. Resolves to how many kinds of fault it has printed by now. */
async function printProgress(
  { server, scripted, dataDir }: Soak,
  monitor: Monitor,
  sample: MemorySample,
  printedFaults: number,
): Promise<number> {
  const [{ descriptors }, { members, datagramClients }, { faults }] = await Promise.all([
    server.handles(),
    readMetrics(server.url),
    scripted.call('counts'),
  ]);
  const figures = [
    `${members} members`,
    `${datagramClients} on datagrams`,
    `heap ${rounded(sample.heapMB)} MB`,
    `resident ${Math.round(sample.rssMB)} MB`,
    `${descriptors} descriptors`,
    `${filesIn(dataDir).length} files`,
    `${monitor.stale.size + monitor.missing.size} wrong in the roster`,
    `${Object.values(faults).reduce((sum, count) => sum + count, 0)} faults`,
    `load average ${rounded(loadavg()[0])}`,
  ];
  console.error(`${Math.round(sample.seconds)} s: ${figures.join(', ')}`);
  for (const fault of Object.keys(faults).slice(printedFaults)) console.error(`  new fault: ${fault}`);
  return Object.keys(faults).length;
}

async function soakRun(soak: Soak, monitor: Monitor, seconds: number): Promise<MemorySample[]> {
  const { server } = soak;
  const count = clamp(Math.floor(seconds / LEAST_SAMPLE_SECONDS), 2, MEMORY_SAMPLES);
  const start = performance.now();
  const elapsed = (): number => (performance.now() - start) / 1000;
  const samples: MemorySample[] = [];
  let printedFaults = 0;
  while (samples.length < count) {
    monitor.countInto(monitor.soak);
    await watchRoster(monitor, (seconds * (samples.length + 1)) / count - elapsed());
    monitor.countInto();
    samples.push({ seconds: elapsed(), ...(await server.memory()) });
    printedFaults = await printProgress(soak, monitor, samples.at(-1)!, printedFaults);
    await sleep(AFTER_COLLECTION_MS);
  }
  return samples;
}

/** What the server still holds once it has had time to close the room. */
async function whenClosed(url: string) {
  const until = performance.now() + CLOSING_MS;
  for (;;) {
    const { refusals, skippedListeners, ...left } = await readMetrics(url);
    const isEmpty = Object.values(left).every((count) => count === 0);
    if (isEmpty || performance.now() > until) return { refusals, skippedListeners, left, isEmpty };
    await sleep(100);
  }
}

async function run(setup: Soak, { plan, seconds, settlingMs, leastQuietSeconds }: typeof FULL) {
  const { server, crowd, scripted, dataDir, bots, emptyHandles } = setup;
  const monitor = new Monitor(crowd, scripted, plan.steady);
  const quietSeconds = clamp(seconds / 10, leastQuietSeconds, 30);
  const quietBefore = await quietRun(server, monitor, settlingMs, quietSeconds);
  const handlesBefore = await server.handles();
  await scripted.call('startScripts');
  let samples: MemorySample[] = [];
  const { cpuPercent } = await server.during(async () => (samples = await soakRun(setup, monitor, seconds)));
  await scripted.call('stopScripts');
  const quietAfter = await quietRun(server, monitor, settlingMs, quietSeconds);
  const handlesAfter = await server.handles();
  const pathsAfter = (await readMetrics(server.url)).datagramClients;

  await scripted.call('leave');
  const { done, faults } = await scripted.call('counts');
  await monitor.checkRoster();
  await scripted.end();
  for (const { lost } of crowd.members) {
    const fault = `dropped a steady member: ${lost}`;
    if (lost) faults[fault] = (faults[fault] ?? 0) + 1;
  }
  await crowd.leave();
  const { refusals, skippedListeners, left, isEmpty } = await whenClosed(server.url);
  const handles = {
    empty: emptyHandles,
    before: handlesBefore,
    after: handlesAfter,
    end: await server.handles(),
  };
  const files = filesIn(dataDir);

  const [quiet, soak] = [agesIn(monitor.quiet), agesIn(monitor.soak)];
  const figures = Object.keys(quiet) as (keyof typeof quiet)[];
  const ratios = Object.fromEntries(
    figures.map((name) => [name, rounded((soak[name] ?? NaN) / (quiet[name] ?? NaN), 2)]),
  );
  const { isFlat, ...memory } = memoryReport(samples);
  const { checkpoints, mostListed, mostAway, stale, missing } = monitor;
  return {
    met: {
      noCrash: true,
      rosterCorrect: stale.size + missing.size === 0,
      roomClosed: isEmpty,
      pathsClosed: pathsAfter === bots && left.datagramClients === 0,
      handlesClosed: isWithin(handles.after, handles.before) && isWithin(handles.end, handles.empty),
      filesRemoved: files.length === 0,
      noFaults: Object.keys(faults).length === 0,
      memoryFlat: isFlat,
      medianAge: Math.max(ratios.arrivalP50, ratios.shownP50) <= MOST_AGE_RATIO,
      p99Age: Math.max(ratios.arrivalP99, ratios.shownP99) <= MOST_AGE_RATIO,
    },
    poseAgeMs: { quiet, soak, ratios },
    serverCpuPercent: { quietBefore, soak: cpuPercent, quietAfter },
    roster: { checkpoints, mostListed, mostAway, stale: stale.size, missing: missing.size },
    ...(stale.size > 0 && { firstStale: [...stale].slice(0, NAMES_SHOWN).join() }),
    ...(missing.size > 0 && { firstMissing: [...missing].slice(0, NAMES_SHOWN).join() }),
    ...(files.length > 0 && { firstFilesLeft: files.slice(0, NAMES_SHOWN).join() }),
    handles,
    whenAllHadGone: { ...left, files: files.length, ...memoryRow(await server.memory()) },
    memory,
    done,
    refusals,
    skippedListeners,
    logged: await server.logged(),
    faults,
  };
}

/** If the server's process ends, so does the benchmark, with an error that says so. */
export default async function soak(argv: string[], isQuick: boolean): Promise<object> {
  const args = new Args({ flags: FLAGS } as Command, argv);
  const size = isQuick ? QUICK : FULL;
  const { plan } = size;
  const members = plan.steady + plan.scripted;
  const seconds = args.whole('seconds', 10, MOST_SECONDS) ?? size.seconds;
  const seed = args.whole('seed', 0, 2 ** 31) ?? 1;
  const heading = { seconds, seed, loadAverageBefore: loadavg()[0] };
  const secret = randomUUID();
  const [first, ...others] = generateMotions(members).slice(0, plan.steady);
  const dataDir = mkdtempSync(join(tmpdir(), 'kinroom-soak-'));
  const use = async (server: ServerProcess): Promise<object> => {
    const emptyHandles = await server.handles();
    const crowd = await BotPool.open(destinationAt(server.url, secret), first);
    let scripted: Child<ScriptedApi> | undefined;
    try {
      await crowd.fill(others, PROBES - 1, new AbortController().signal);
      if (crowd.failures.length > 0) throw new Error(`a steady member could not join: ${crowd.failures[0]}`);
      scripted = await startChild<ScriptedApi>(
        "the scripted members' process",
        join(import.meta.dirname, 'soak/scripted-process.ts'),
      );
      const bots = await scripted.call('join', server.url, secret, dataDir, seed, plan);
      const report = await run(
        { server, crowd, scripted, dataDir, bots, emptyHandles },
        { ...size, seconds },
      );
      return { ...heading, members: members + bots, ...report };
    } finally {
      await scripted?.end();
      await crowd.leave();
    }
  };
  // One identity uploads more often than a default server allows.
  const limits = { graceSeconds: plan.graceSeconds, uploadsPerHour: 3600 };
  return withServer(
    { kind: 'kinroom', options: { secret, dataDir, publicMetrics: true, logLevel: 'info', limits } },
    use,
  ).finally(() => rmSync(dataDir, { recursive: true, force: true }));
}
