import { once } from 'node:events';
import { basename } from 'node:path';
import { MAX_NAME_LENGTH, Tier } from '@kinroom/core';
import { openSession } from '@kinroom/solver-worker';
import { LINGER_MS, motionScript, perform } from '../bots/pose-scripts.ts';
import { useDatagrams } from '../bots/datagrams.ts';
import type { Command } from '../command.ts';
import { READ_FLAGS, printNotes, readMotion, readOptionsOf } from '../motion-files.ts';
import { NO_DATAGRAMS_FLAG, RECONNECT_FLAG, ROOM_FLAGS, reconnectSeconds } from '../shared-flags.ts';
import { interruption, pause } from '../terminal.ts';

export const play: Command = {
  summary: 'Joins a room, performs a motion file once in real time, and leaves.',
  operands: ['FILE'],
  flags: {
    ...ROOM_FLAGS,
    name: { value: 'N', help: "the performer's name; by default the file's" },
    ...READ_FLAGS,
    reconnect: RECONNECT_FLAG,
    'no-datagrams': NO_DATAGRAMS_FLAG,
  },
  async run(args) {
    const [file] = args.operands;
    const motion = await readMotion(file, readOptionsOf(args, file));
    const name =
      args.text('name') ?? Array.from(basename(file).split('.')[0]).slice(0, MAX_NAME_LENGTH).join('');
    const member = await openSession({
      url: args.text('url')!,
      room: args.text('room')!,
      name,
      token: args.text('token'),
      reconnect: reconnectSeconds(args),
      sendOnly: true,
    });
    if (!args.has('no-datagrams')) useDatagrams(member);
    const stop = AbortSignal.any([interruption(), member.lost]);
    try {
      await perform(member, motionScript(motion, member.connection.books[Tier.near].tables.rate), stop);
      if (!stop.aborted) {
        const ending = Promise.all([pause(LINGER_MS, stop), member.connection.flush()]);
        await Promise.race([ending, once(stop, 'abort')]);
      }
      member.lost.throwIfAborted();
    } finally {
      await member.close();
    }
    printNotes(file, motion);
  },
};
