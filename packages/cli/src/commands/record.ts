import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Tier, sharedNow } from '@kinroom/core';
import { openSession, type RemoteMember } from '@kinroom/solver-worker';
import { useDatagrams } from '../bots/datagrams.ts';
import type { Command } from '../command.ts';
import { about, safeFileStem, writeWhole } from '../files.ts';
import { Recorder } from '../recorder.ts';
import { NO_DATAGRAMS_FLAG, RECONNECT_FLAG, ROOM_FLAGS, reconnectSeconds } from '../shared-flags.ts';
import { interruption, oneLine, pause, warn } from '../terminal.ts';

const MAX_SECONDS = 86_400;

export const record: Command = {
  summary:
    'Listens to a room unseen, and writes DIR/<name>.kin for each member heard. Ctrl-C stops early and saves.',
  operands: ['DIR'],
  flags: {
    ...ROOM_FLAGS,
    seconds: { value: 'N', help: 'how long to record', required: true },
    reconnect: RECONNECT_FLAG,
    'no-datagrams': NO_DATAGRAMS_FLAG,
  },
  async run(args) {
    const [folder] = args.operands;
    const seconds = args.positive('seconds', MAX_SECONDS)!;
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
    session.onFrame = (member, entry) => {
      const { books, clock } = session.connection;
      if (entry.tier !== Tier.near) return void unpinned.add(member);
      if (!recorders.has(member)) recorders.set(member, new Recorder(member.name, books[Tier.near]));
      recorders.get(member)!.add(entry, clock.fromLocal(start));
    };
    let loss: string | undefined;
    try {
      await about(folder, () => mkdir(folder, { recursive: true }));
      await pause(seconds * 1000, AbortSignal.any([interruption(), session.lost]));
      if (session.lost.aborted) loss = (session.lost.reason as Error).message;
      else if (session.connection.state === 'reconnecting') loss = 'the connection to the room was lost';
    } finally {
      await session.close();
    }

    if (loss && recorders.size === 0) throw new Error(loss);
    await save(folder, recorders.values());
    if (loss) warn(`${loss}; the recording ends there`);
    const missed = [...unpinned].filter((member) => !recorders.has(member)).length;
    if (missed > 0)
      warn(
        `${missed} members were left out: the room sends at most ${session.connection.limits.pins} at near quality`,
      );
    if (recorders.size === 0) warn('nobody was heard');
  },
};

/** Writes each recording to a file. Nothing is overwritten: a name that is taken, in any letter case, gets a number. */
async function save(folder: string, recorders: Iterable<Recorder>): Promise<void> {
  const taken = new Set((await readdir(folder)).map((file) => file.toLowerCase()));
  for (const recorder of recorders) {
    const stem = safeFileStem(recorder.name);
    let file = `${stem}.kin`;
    for (let copy = 2; taken.has(file.toLowerCase()); copy++) file = `${stem}-${copy}.kin`;
    taken.add(file.toLowerCase());
    const path = join(folder, file);
    await about(path, () => writeWhole(path, recorder.bytes()));
    console.log(oneLine(path));
  }
}
