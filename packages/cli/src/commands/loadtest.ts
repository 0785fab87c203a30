import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { percentile, type Motion } from '@kinroom/core';
import { Session } from '@kinroom/solver-worker';
import { Troupe, looped } from '../bots/troupe.ts';
import { Wanderer } from '../bots/wanderer.ts';
import { ROOM_FLAGS, columns, type Command } from '../command.ts';
import { about } from '../files.ts';
import { inputEndingOf, readMotion } from '../motion-files.ts';
import { interruption, pause } from '../terminal.ts';

const JOINS_AT_ONCE = 10;
const MAX_CLIPS = 24;

export const loadtest: Command = {
  summary: 'Fills one room with moving bots, and reports what an observer in it receives.',
  flags: {
    url: ROOM_FLAGS.url,
    clients: { value: 'N', help: 'how many bots', required: true },
    seconds: { value: 'S', help: 'how long to measure, once all have joined', required: true },
    room: { value: 'R', help: '"loadtest" by default' },
    motion: { value: 'DIR', help: 'a folder of motion files to perform; by default motion is generated' },
    json: { help: 'print the report as one JSON object' },
  },
  async run(args) {
    const clients = args.whole('clients', 1, 5000)!;
    const seconds = args.positive('seconds', 86_400)!;
    const place = { url: args.text('url')!, room: args.text('room') ?? 'loadtest' };
    const clips = args.has('motion') ? await readClips(args.text('motion')!, clients) : [];
    const loss = new AbortController();
    const stop = AbortSignal.any([interruption(), loss.signal]);
    const ages: number[] = [];
    const observer: Session = await Session.open(
      { ...place, observer: true },
      {
        frame: (_, { time }) => void ages.push(observer.connection.clock.now() - time),
        lost: (cause) => loss.abort(new Error(cause)),
      },
    );
    const troupe = new Troupe();
    try {
      let next = 0;
      const joinBots = async (): Promise<void> => {
        for (let bot = next++; bot < clients && !stop.aborted; bot = next++) {
          const act =
            clips.length > 0 ? looped(clips[bot % clips.length]) : new Wanderer(bot, 1 + Math.sqrt(clients));
          await troupe.add({ ...place, name: `Bot ${bot + 1}` }, act);
        }
      };
      await Promise.all(Array.from({ length: JOINS_AT_ONCE }, joinBots));

      const connections = troupe.performers.map(({ connection }) => connection);
      for (const connection of connections) connection.bytesUp = connection.bytesDown = 0;
      ages.length = 0;
      const start = performance.now();
      await pause(seconds * 1000, stop);
      loss.signal.throwIfAborted();
      const clientSeconds = (connections.length * (performance.now() - start)) / 1000;
      const rate = (total: number): number => Math.round((10 * total) / clientSeconds) / 10;
      const report = {
        joins: connections.length,
        drops: troupe.performers.filter(({ lost }) => lost.aborted).length,
        bytesUpPerClientSecond: rate(connections.reduce((sum, { bytesUp }) => sum + bytesUp, 0)),
        bytesDownPerClientSecond: rate(connections.reduce((sum, { bytesDown }) => sum + bytesDown, 0)),
        framesPerClientSecond: rate(ages.length),
        poseAgeP50Ms: Math.round(percentile(ages, 0.5)),
        poseAgeP99Ms: Math.round(percentile(ages, 0.99)),
      };
      const rows = Object.entries(report).map(([name, value]) => [name, String(value)] as const);
      console.log(args.has('json') ? JSON.stringify(report) : columns(rows));
    } finally {
      await Promise.all([troupe.leave(), observer.close()]);
    }
  },
};

async function readClips(folder: string, wanted: number): Promise<Motion[]> {
  const files = (await about(folder, () => readdir(folder, { recursive: true })))
    .filter(inputEndingOf)
    .sort();
  if (files.length === 0) throw new Error(`${folder}: the folder holds no motion files`);
  const count = Math.min(files.length, wanted, MAX_CLIPS);
  const spread = Array.from({ length: count }, (_, i) => files[Math.floor((i * files.length) / count)]);
  return Promise.all(spread.map((file) => readMotion(join(folder, file))));
}
