import { mkdir } from 'node:fs/promises';
import { Tier, sharedNow } from '@kinroom/core';
import { openSession, type RemoteMember } from '@kinroom/solver-worker';
import { useDatagrams } from '../bots/datagrams.ts';
import type { Command } from '../command.ts';
import { about } from '../files.ts';
import { Recorder } from '../recording/recorder.ts';
import { RecordingFolder, checkWritable } from '../recording/recording-folder.ts';
import { NO_DATAGRAMS_FLAG, RECONNECT_FLAG, ROOM_FLAGS, reconnectSeconds } from '../shared-flags.ts';
import { interruption, oneLine, pause, queueOutput, warn } from '../terminal.ts';

const MAX_SECONDS = 86_400;
const WRITE_INTERVAL_MS = 1000;

export const record: Command = {
  summary:
    'Listens to a room unseen, and writes DIR/<name>.kin for each member heard, as it goes. Ctrl-C stops early.',
  operands: ['DIR'],
  flags: {
    ...ROOM_FLAGS,
    seconds: { value: 'N', help: 'how long to record', required: true },
    reconnect: RECONNECT_FLAG,
    'no-datagrams': NO_DATAGRAMS_FLAG,
  },
  isLive: true,
  async run(args) {
    queueOutput(process.stdout, process.stderr);
    const [folder] = args.operands;
    const seconds = args.positive('seconds', MAX_SECONDS)!;
    await about(folder, () => checkWritable(folder));
    const files = new RecordingFolder(folder);
    const recorders = new Map<RemoteMember, Recorder>();
    const unpinned = new Set<RemoteMember>();
    const session = await openSession({
      url: args.text('url')!,
      room: args.text('room')!,
      token: args.text('token'),
      reconnect: reconnectSeconds(args),
      name: 'kinroom record',
      observer: true,
      pinAll: true,
    });
    if (!args.has('no-datagrams')) useDatagrams(session);
    const start = sharedNow();
    session.onFrame = (member, entry, pose) => {
      const { books, clock } = session.connection;
      if (entry.tier !== Tier.near) {
        if (!recorders.has(member)) unpinned.add(member);
        return;
      }
      const earliest = clock.fromLocal(start);
      if (recorders.get(member)?.add(entry, pose, earliest)) return;
      const recorder = new Recorder(member.name, books[Tier.near]);
      recorder.add(entry, pose, earliest);
      recorders.set(member, recorder);
      unpinned.delete(member);
      files.add(recorder);
    };
    const writeSoFar = (): Promise<void> => {
      for (const member of recorders.keys())
        if (session.members.get(member.id) !== member) recorders.delete(member);
      return files.write((recorder) => ![...recorders.values()].includes(recorder));
    };
    // A terminal that is closed sends SIGHUP.
    const stop = AbortSignal.any([interruption('SIGHUP'), session.lost]);
    let loss: string | undefined;
    let failure: Error | undefined;
    try {
      await about(folder, () => mkdir(folder, { recursive: true }));
      const end = start + 1000 * seconds;
      while (!stop.aborted && sharedNow() < end) {
        await writeSoFar();
        await pause(Math.min(WRITE_INTERVAL_MS, end - sharedNow()), stop);
      }
      if (session.lost.aborted) loss = (session.lost.reason as Error).message;
      else if (session.connection.state === 'reconnecting') loss = 'the connection to the room was lost';
    } catch (error) {
      failure = error as Error;
    }
    session.onFrame = undefined;
    await Promise.all([
      files.write(() => true).catch((error: Error) => (failure ??= error)),
      session.close(),
    ]);

    const isEmpty = files.paths.length === 0;
    if (failure) throw isEmpty ? failure : new Error(`${failure.message}; the files hold what came before`);
    if (loss && isEmpty) throw new Error(loss);
    for (const path of files.paths) console.log(oneLine(path));
    if (loss) warn(`${loss}; the recording ends there`);
    if (unpinned.size > 0)
      warn(
        `${unpinned.size} members were left out: the room sends at most ${session.connection.limits.pins} at near quality`,
      );
    if (isEmpty) warn('nobody was heard');
  },
};
