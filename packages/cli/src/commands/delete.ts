import { UPLOAD_ID, uploadIdOf } from '@kinroom/core';
import type { Command } from '../command.ts';
import { UPLOAD_FLAGS } from '../shared-flags.ts';
import { deleteAvatar } from '../uploader.ts';

const deleteCommand: Command = {
  summary: 'Deletes an avatar that you uploaded with the same token or guest key.',
  operands: ['REFERENCE'],
  flags: UPLOAD_FLAGS,
  async run(args) {
    const [reference] = args.operands;
    if (!UPLOAD_ID.test(uploadIdOf(reference) ?? ''))
      throw new Error(`${JSON.stringify(reference)} is not a reference that kinroom upload prints`);
    await deleteAvatar(reference, {
      url: args.text('url')!,
      room: args.text('room'),
      token: args.text('token'),
      guestKey: args.text('guest-key'),
    });
  },
};

export { deleteCommand as delete };
