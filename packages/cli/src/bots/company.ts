import { perform, wanderingAct } from './acts.ts';
import { Floor } from './floor.ts';
import { Performer } from './performer.ts';
import { Wanderer } from './wanderer.ts';

/** Company for a lone visitor. Resolves, once all have joined, to what makes them leave. */
export async function hostBots(
  url: string,
  room: string,
  count: number,
  tokenFor?: (bot: number) => Promise<string>,
): Promise<() => Promise<unknown>> {
  const floor = new Floor(count);
  const leaving = new AbortController();
  const performers: Performer[] = [];
  for (let bot = 1; bot <= count; bot++) {
    const token = await tokenFor?.(bot);
    const performer = await Performer.join({ url, room, token, name: `Bot ${bot}` });
    performers.push(performer);
    void perform(
      performer,
      wanderingAct(new Wanderer(bot, floor)),
      AbortSignal.any([leaving.signal, performer.lost]),
    );
  }
  return () => {
    leaving.abort();
    return Promise.all(performers.map(({ connection }) => connection.close()));
  };
}
