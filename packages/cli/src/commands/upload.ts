import { randomUUID } from 'node:crypto';
import { describeLicence, type UploadProgress } from '@kinroom/core';
import { openProfile } from '../avatar/open-profile.ts';
import type { Command } from '../command.ts';
import { about } from '../files.ts';
import { PROFILE_FLAG, UPLOAD_FLAGS } from '../shared-flags.ts';
import { confirm, interruption, note, showProgress, warn } from '../terminal.ts';
import { openFile, readAvatarLicence, uploadAvatar } from '../uploader.ts';

export const upload: Command = {
  summary: 'Sends an avatar to a server, and prints its reference once it can be worn.',
  operands: ['FILE'],
  flags: {
    ...UPLOAD_FLAGS,
    profile: PROFILE_FLAG,
    yes: { help: 'do not ask before sharing an avatar whose licence forbids that' },
    json: { help: 'print the reference as "avatar", with the licence and the report, in one JSON object' },
  },
  async run(args) {
    const [path] = args.operands;
    const profile = await openProfile(args.text('profile'));
    const file = await openFile(path);
    // A person at a terminal sees the terms before anything is sent. A script's failure must be its only line.
    const isWatched = process.stderr.isTTY;
    if (isWatched) {
      const terms = await readAvatarLicence(file);
      describeLicence(terms).forEach((line) => note(line));
      const mayAsk = process.stdin.isTTY && !args.has('json') && !args.has('yes');
      if (
        mayAsk &&
        terms.allowRedistribution === false &&
        !(await confirm('Its licence forbids redistribution. Share it anyway?'))
      )
        throw new Error(`${path} was not uploaded`);
    }
    const guestKey = args.text('guest-key') ?? randomUUID();
    let progress: UploadProgress | undefined;
    const status = (): string => (progress ? `${progress.text}: ${Math.round(100 * progress.share)} %` : '');
    const endProgress = isWatched ? showProgress(status) : undefined;
    const { reference, thumbnail, licence, report } = await about(path, () =>
      uploadAvatar(file, {
        url: args.text('url')!,
        room: args.text('room'),
        token: args.text('token'),
        guestKey,
        profile,
        signal: interruption(),
        onProgress: (latest) => (progress = latest),
      }),
    ).finally(endProgress);

    if (args.has('json'))
      return console.log(JSON.stringify({ avatar: reference, thumbnail, licence, report }));
    console.log(reference);
    if (!isWatched) describeLicence(licence).forEach((line) => note(line));
    if (isWatched && !args.has('token') && !args.has('guest-key'))
      note(`to delete it: kinroom delete ${reference} --url ${args.text('url')} --guest-key ${guestKey}`);
    for (const { kind, text } of report.notes) if (kind === 'warning') warn(text);
  },
};
