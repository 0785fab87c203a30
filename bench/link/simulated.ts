// The real relay and sessions on seeded links, in made-up time.
import { SimulatedRoom } from '../../tests/support/simulated-room.ts';
import { Pair, type Figures } from './pair.ts';
import { DISPLAY_MS, LINKS, ONE_WAY_MS, crowdMotions, type Plan } from './plan.ts';

/** The figures for each of `LINKS`. */
export async function measureSimulated(plan: Plan, usesDatagrams: boolean): Promise<Figures[]> {
  const room = new SimulatedRoom();
  const { clock } = room;
  const conditions = { delay: ONE_WAY_MS - plan.jitterMs, jitter: 2 * plan.jitterMs };
  const clients = [await room.join(1, conditions), await room.join(2, conditions)];
  for (const motion of await crowdMotions(plan.people))
    room.addExtra((time, pose) => motion.poseAt(time / 1000, pose));
  if (usesDatagrams) for (const client of clients) client.openChannel();
  const pair = new Pair(
    clients.map(({ session }) => session),
    plan,
    clock,
  );
  clock.every(DISPLAY_MS, () => pair.update());
  const sent = (way: 'up' | 'down'): number => clients[0].link[way].bytes + clients[1].link[way].bytes;
  clock.advance(plan.warmingMs);
  return Object.values(LINKS).map(({ loss, outageMs }) => {
    for (const { link } of clients)
      Object.assign(link.conditions, { loss, outage: outageMs, outageEvery: plan.outageEveryMs });
    clock.advance(plan.settlingMs);
    const [up, down] = [sent('up'), sent('down')];
    pair.start();
    clock.advance(plan.measuredMs);
    const rate = (bytes: number): number => Math.round((1000 * bytes) / clients.length / plan.measuredMs);
    return { ...pair.finish(), bytesUp: rate(sent('up') - up), bytesDown: rate(sent('down') - down) };
  });
}
