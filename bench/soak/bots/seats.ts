import type { BotContext, BotScript } from './bot-script.ts';
import type { SoakBot } from './soak-bot.ts';

const CHAIR = { id: 'chair', position: [-3, 0.45, 0] } as const;
const IN_FRONT = [-3, 0, 0.45] as const;

async function round({ agree, done, plan }: BotContext, bots: SoakBot[], turn: number): Promise<void> {
  const satOnBy = (fault: string, sitter?: SoakBot, extraMs?: number): Promise<void> =>
    agree(
      fault,
      (bot) =>
        [bot, ...bot.members]
          .filter(({ seat }) => seat?.id === CHAIR.id)
          .map(({ identity }) => identity)
          .join() === (sitter?.name ?? ''),
      extraMs,
    );

  for (const { bot } of bots) bot.moveTo(IN_FRONT);
  const tries = await Promise.all(bots.map(({ bot }) => bot.sit(CHAIR).catch(() => false)));
  const sitters = bots.filter((_, at) => tries[at]);
  if (sitters.length !== 1) throw new Error(`${sitters.length} of two who sat down at once got the seat`);
  await satOnBy('not all agree who has a seat', sitters[0]);
  done.add('seats asked for by two at once');

  if (await sitters[0].goOut(turn)) {
    await satOnBy('a seat was not kept through a drop', sitters[0]);
    await sitters[0].bot.stand();
  }
  await satOnBy('a seat stayed taken', undefined, 1000 * plan.graceSeconds);
  done.add('sitters who went out');
}

/** Two ask for one seat, and whoever gets it goes out. */
export const SEATS: BotScript = {
  bots: ['Sitter A', 'Sitter B'].map((title) => ({ title, at: IN_FRONT, skipsPoses: true })),
  rests: 0.25,
  round,
};
