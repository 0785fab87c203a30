import { once } from 'node:events';
import { basename } from 'node:path';
import { MAX_NAME_LENGTH, Tier } from '@kinroom/core';
import { LINGER_MS, motionAct, perform } from '../bots/acts.ts';
import { Performer } from '../bots/performer.ts';
import { RECONNECT_FLAG, reconnectSeconds } from '../bots/reconnect-flag.ts';
import { ROOM_FLAGS, type Command } from '../command.ts';
import { READ_FLAGS, readMotion, readOptionsOf } from '../motion-files.ts';
import { interruption, pause } from '../terminal.ts';

export const play: Command = {
  summary: 'Joins a room, performs a motion file once in real time, and leaves.',
  operands: ['FILE'],
  flags: {
    ...ROOM_FLAGS,
    name: { value: 'N', help: "the performer's name; by default the file's" },
    ...READ_FLAGS,
    reconnect: RECONNECT_FLAG,
  },
  async run(args) {
    const [file] = args.operands;
    const motion = await readMotion(file, readOptionsOf(args, file));
    const name =
      args.text('name') ?? Array.from(basename(file).split('.')[0]).slice(0, MAX_NAME_LENGTH).join('');
    const performer = await Performer.join({
      url: args.text('url')!,
      room: args.text('room')!,
      name,
      token: args.text('token'),
      reconnect: reconnectSeconds(args),
    });
    const stop = AbortSignal.any([interruption(), performer.lost]);
    try {
      await perform(performer, motionAct(motion, performer.connection.books[Tier.near].tables.rate), stop);
      if (!stop.aborted) {
        const ending = Promise.all([pause(LINGER_MS, stop), performer.connection.flush()]);
        await Promise.race([ending, once(stop, 'abort')]);
      }
      performer.lost.throwIfAborted();
    } finally {
      await performer.connection.close();
    }
  },
};
