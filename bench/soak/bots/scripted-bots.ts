import { pause } from '../../../packages/cli/src/terminal.ts';
import type { SoakContext } from '../scripted-member.ts';
import type { BotContext, BotScript } from './bot-script.ts';
import { OBJECTS } from './objects.ts';
import { SEATS } from './seats.ts';
import { SoakBot, until } from './soak-bot.ts';
import { UPLOADS } from './uploads.ts';
import { VOICE } from './voice.ts';

const SCRIPTS = { uploads: UPLOADS, objects: OBJECTS, seats: SEATS, voice: VOICE };

/** The whole clients of the soak, which use what the light ones cannot, and check each other's view of it. */
export class ScriptedBots {
  readonly all: SoakBot[];
  private readonly context: BotContext;
  private readonly parts: { title: string; script: BotScript; bots: SoakBot[] }[];

  constructor(context: SoakContext) {
    this.parts = Object.entries(SCRIPTS).map(([title, script]) => ({
      title,
      script,
      bots: script.bots.map((plan) => new SoakBot(context, plan)),
    }));
    this.all = this.parts.flatMap(({ bots }) => bots);
    this.context = {
      ...context,
      agree: (fault, isTrue, extraMs) =>
        until(fault, () => this.all.every(({ isIn, bot }) => !isIn || isTrue(bot)), extraMs),
    };
  }

  /** Each script has one round or more, until the scripts are to stop. */
  async run(): Promise<void> {
    const { context } = this;
    await Promise.all(
      this.parts.map(async ({ title, script, bots }) => {
        const note = ({ message }: Error): void => context.faults.add(`${title}: ${message}`);
        const recover = async (error: Error): Promise<void> => {
          note(error);
          for (const bot of bots)
            if (!bot.isIn || bot.bot.connection !== 'connected') await bot.arrive().catch(note);
          for (const { bot } of bots) if (bot.seat) await bot.stand().catch(note);
        };
        for (let turn = 0; turn === 0 || !context.stop.aborted; turn++) {
          await script.round(context, bots, turn).catch(recover);
          await pause(script.rests * context.plan.restMs, context.stop);
        }
        await script.finish?.(context, bots).catch(note);
      }),
    );
  }
}
