import { Bot } from './bot.ts';
import { Party } from './lobby/party.ts';

/** Joins the bots of `serve --bots`. Once all have joined, it resolves to a function that makes them leave. */
export async function hostBots(
  url: string,
  room: string,
  count: number,
  tokenFor?: (bot: number) => Promise<string>,
): Promise<() => Promise<unknown>> {
  const party = new Party(count);
  try {
    for (let bot = 1; bot <= count; bot++)
      party.add(
        await Bot.join({
          url,
          room,
          token: await tokenFor?.(bot),
          name: `Bot ${bot}`,
          skipsPoses: bot > 1,
          datagrams: false,
        }),
      );
  } catch (error) {
    await party.end();
    throw error;
  }
  return () => party.end();
}
