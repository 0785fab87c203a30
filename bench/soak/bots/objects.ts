import type { BotContext, BotScript } from './bot-script.ts';
import type { SoakBot } from './soak-bot.ts';

const START = [3, 1, 0] as const;
/** Metres: between two bots' places for an object at rest, and the least that a throw carries. */
const SAME_PLACE = 0.02;
const THROWN = 0.3;

const apart = (a: readonly number[], b: readonly number[]): number =>
  Math.hypot(...a.map((metres, axis) => metres - b[axis]));

async function round(context: BotContext, [maker, rival, catcher]: SoakBot[], turn: number): Promise<void> {
  const { agree, done, plan } = context;
  const [id, ownId] = [`ball ${turn}`, `keepsake ${turn}`];
  const ballOf = ({ bot }: SoakBot) => bot.objects.get(id)!;
  const heldBy = (fault: string, holder?: SoakBot): Promise<void> =>
    agree(fault, ({ objects }) => !!objects.get(id) && objects.get(id)!.holder?.identity === holder?.name);

  const lifetime = turn % 2 ? 'room' : 'lasting';
  await maker.bot.objects.spawn({ id, position: START, lifetime, falls: true, bounce: 0.1, data: { turn } });
  await catcher.bot.objects.spawn({ id: ownId, lifetime: 'maker' });
  await heldBy('a new object did not reach everyone');
  done.add('objects spawned', 2);

  const grabs = await Promise.allSettled([maker, rival].map((who) => ballOf(who).grab()));
  const winners = [maker, rival].filter((_, at) => grabs[at].status === 'fulfilled');
  if (winners.length !== 1) throw new Error(`${winners.length} of two who grabbed at once got the object`);
  await heldBy('not all agree who won a grab', winners[0]);
  done.add('grabs by two at once');

  await ballOf(winners[0]).offer(winners[0].bot.members.find(({ identity }) => identity === catcher.name));
  await ballOf(catcher).grab();
  await heldBy('not all agree who was passed an object', catcher);
  done.add('objects passed');

  const from = ballOf(catcher).position;
  await ballOf(catcher).release({ velocity: [3, 0, 0] });
  await agree('not all agree where a thrown object rests', ({ objects }) => {
    const { holder, isMoving, position } = objects.get(id)!;
    const isSame = apart(position, ballOf(catcher).position) < SAME_PLACE;
    return !holder && !isMoving && isSame && apart(position, from) > THROWN;
  });
  done.add('objects thrown');

  await ballOf(catcher).grab();
  await heldBy('not all agree who picked an object up', catcher);
  const { id: memberId } = catcher.bot;
  await catcher.goOut(turn, () => heldBy('an object stayed with a holder who had gone'));
  await heldBy('an object is held after its holder went out');
  done.add('holders who went out');

  // One who came back after the grace is a new member, and their keepsake has rightly gone.
  if (catcher.bot.id === memberId) {
    const keepsake = catcher.bot.objects.get(ownId);
    if (!keepsake) throw new Error("an object did not last through its maker's drop");
    await keepsake.remove();
  }
  await ballOf(maker).remove();
  await agree(
    'an object outlasted its removal or its maker',
    ({ objects }) => !objects.get(id) && !objects.get(ownId),
    1000 * plan.graceSeconds,
  );
}

/** Objects are spawned, grabbed by two at once, passed, thrown, held by someone who goes out, and removed. */
export const OBJECTS: BotScript = {
  bots: [
    { title: 'Maker', at: [3, 0, 1] },
    { title: 'Rival', at: [3, 0, -1], skipsPoses: true },
    { title: 'Catcher', at: [4, 0, 0], skipsPoses: true },
  ],
  rests: 0.25,
  round,
};
