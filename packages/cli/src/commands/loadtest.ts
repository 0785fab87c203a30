import { randomBytes } from 'node:crypto';
import type { AppearanceWish } from '@kinroom/core';
import { wishOf } from '../bots/bot-avatar.ts';
import type { Args, Command } from '../command.ts';
import { motionsFromFolder, generateMotions } from '../loadtest/motion-plan.ts';
import { BotPool } from '../loadtest/bot-pool.ts';
import type { Destination } from '../loadtest/matchmaking.ts';
import { Measurement, type LoadReport } from '../loadtest/measurement.ts';
import { progressText, reportText } from '../loadtest/report-text.ts';
import { THRESHOLDS, readThresholds } from '../loadtest/thresholds.ts';
import { ROOM_FLAGS } from '../shared-flags.ts';
import { interruption, note, pause, showProgress, warn } from '../terminal.ts';
import { sendFile } from '../uploader.ts';

const DEFAULT_PROBES = 3;
/** The wait before measuring, so that the last bot's poses have reached the probes. */
const SETTLING_MS = 1000;
const WATCH_MS = 250;

async function destinationOf(args: Args): Promise<Destination> {
  const [url, room] = [args.text('url')!, args.text('room') ?? 'loadtest'];
  const [secret, token] = [args.text('secret'), args.text('token')];
  if (token !== undefined) {
    if (secret !== undefined && args.source('secret') === '--secret')
      throw new Error('give --secret or --token, not both');
    return { url, room, tokenFor: () => token };
  }
  if (secret === undefined) return { url, room };
  if (secret === '') throw new Error('--secret is empty');
  const { createToken } = await import('@kinroom/room-server');
  // Tests that run at once, from several machines, share no identity.
  const run = randomBytes(4).toString('hex');
  return {
    url,
    room,
    tokenFor: (name) => createToken({ secret, room, name, identity: `loadtest:${run}:${name}` }),
  };
}

/** Each file is uploaded as another bot, so that no identity meets its limit. */
async function dress(destination: Destination, avatars: readonly string[]): Promise<void> {
  const { url, room } = destination;
  const wishes: AppearanceWish[] = [];
  for (const [index, avatar] of avatars.entries())
    wishes.push(
      await wishOf(avatar, async (file) =>
        sendFile(file, { url, room, token: await destination.tokenFor?.(`Bot ${index + 1}`) }),
      ),
    );
  let next = 0;
  if (wishes.length > 0) destination.nextAppearance = () => wishes[next++ % wishes.length];
}

export const loadtest: Command = {
  summary: 'Fills one room with moving bots, and reports what they receive.',
  flags: {
    url: ROOM_FLAGS.url,
    clients: { value: 'N', help: 'how many bots', required: true },
    seconds: { value: 'S', help: 'how long to measure, once all have joined', required: true },
    room: { value: 'R', help: '"loadtest" by default' },
    secret: {
      value: 'S',
      help: "the server's secret, to give each bot a token and an identity",
      environment: true,
    },
    token: { value: 'T', help: 'one join token for all the bots, in place of a secret' },
    motion: { value: 'DIR', help: 'a folder of motion files to perform; by default motion is generated' },
    avatar: {
      value: 'A',
      help: 'a file, reference or URL that the bots wear in turn; once for each',
      repeats: true,
    },
    probes: { value: 'N', help: `how many of the bots decode everything; ${DEFAULT_PROBES} by default` },
    json: { help: 'print the report as one JSON object' },
    ...THRESHOLDS,
  },
  async run(args) {
    const clients = args.whole('clients', 1, 5000)!;
    const seconds = args.positive('seconds', 86_400)!;
    const probes = args.whole('probes', 1, clients) ?? Math.min(DEFAULT_PROBES, Math.ceil(clients / 2));
    const missesIn = readThresholds(args);
    const destination = await destinationOf(args);
    await dress(destination, args.texts('avatar'));
    const notes: string[] = [];
    const [first, ...others] = args.has('motion')
      ? await motionsFromFolder(
          args.text('motion')!,
          clients,
          (cause) => warn(`skipped ${cause}`),
          (text) => notes.push(text),
        )
      : generateMotions(clients);

    const pool = await BotPool.open(destination, first);
    const loss = new AbortController();
    const stop = AbortSignal.any([interruption(), loss.signal]);
    const watch = setInterval(() => {
      if (pool.members.every(({ lost }) => lost)) loss.abort(new Error(pool.probes[0].lost));
    }, WATCH_MS);
    let status = (): string => `joining: ${pool.members.length} of ${clients}`;
    const endProgress = args.has('json') && !process.stderr.isTTY ? undefined : showProgress(() => status());
    let report: LoadReport;
    try {
      await pool.fill(others, probes - 1, stop);
      await pause(SETTLING_MS, stop);
      const measurement = new Measurement(pool);
      status = () => {
        const soFar = measurement.report();
        return `${Math.round(soFar.seconds)} of ${seconds} s: ${progressText(soFar)}`;
      };
      await pause(seconds * 1000, stop);
      measurement.stop();
      loss.signal.throwIfAborted();
      report = measurement.report();
    } finally {
      clearInterval(watch);
      endProgress?.();
      await pool.leave();
    }

    console.log(args.has('json') ? JSON.stringify(report) : reportText(report));
    if (!args.has('json')) report.warnings.forEach((warning) => warn(warning));
    const misses = missesIn(report);
    if (misses.length > 0) throw new Error(`the load test missed ${misses.join(', ')}`);
    notes.forEach((text) => note(text));
  },
};
