import { deleteAvatar } from '@kinroom/cli';
import { filesIn } from '../data-folder.ts';
import type { BotContext, BotScript } from './bot-script.ts';
import { generatedAvatar } from './generated-avatar.ts';
import { until, type SoakBot } from './soak-bot.ts';

/** The ids of the uploads that are not deleted yet, oldest first. */
const stored: string[] = [];

const wornBy = (
  { agree }: BotContext,
  fault: string,
  { name }: SoakBot,
  id: string | undefined,
): Promise<void> =>
  agree(fault, (bot) =>
    [bot, ...bot.members].some(({ identity, appearance }) => identity === name && appearance.upload === id),
  );

async function statusOf({ destination }: BotContext, id: string): Promise<number> {
  return (await fetch(`${destination.url}/avatars/${id}/avatar.json`, { method: 'HEAD' })).status;
}

/** The borrower still wears it. */
async function deleteOldest(context: BotContext, [owner, borrower]: SoakBot[]): Promise<void> {
  const id = stored.shift()!;
  await deleteAvatar(`upload:${id}`, await owner.access());
  await wornBy(context, 'a deleted avatar is still worn', borrower, undefined);
  if ((await statusOf(context, id)) !== 404) throw new Error('a deleted avatar is still served');
  await until(
    'a deleted avatar left files',
    () => !filesIn(context.dataDir).some((path) => path.includes(id)),
  );
  context.done.add('avatars deleted while worn');
}

async function round(context: BotContext, bots: SoakBot[], turn: number): Promise<void> {
  const [owner, borrower] = bots;
  const file = await generatedAvatar(turn);
  const [{ upload: id = '' }] = await Promise.all([owner.bot.wear(file), borrower.goOut(turn)]);
  stored.push(id);
  await wornBy(context, 'not all agree what an uploader wears', owner, id);
  if ((await statusOf(context, id)) !== 200) throw new Error('an upload is not served');
  context.done.add('avatars uploaded and worn');

  while (stored.length > 1) {
    await borrower.bot.wear(`upload:${stored[0]}`);
    await wornBy(context, 'not all agree what a borrower wears', borrower, stored[0]);
    await deleteOldest(context, bots);
  }
  await borrower.bot.wear(`upload:${id}`);
  await wornBy(context, 'not all agree what a borrower wears', borrower, id);
}

/** One changes to a new upload and deletes the last, which another is wearing. */
export const UPLOADS: BotScript = {
  bots: ['Uploader', 'Borrower'].map((title, at) => ({ title, at: [at, 0, -3], skipsPoses: true })),
  // The optimiser takes a core for a few seconds.
  rests: 6,
  round,
  async finish(context, bots) {
    while (stored.length > 0) await deleteOldest(context, bots);
  },
};
