// One crowd with no objects, then with 200 at rest, then with some and with all of those moving.
import { MAX_OWNED_OBJECTS, OBJECT_MOTION_MS } from '@kinroom/core';
import { Bot } from '../../packages/cli/src/index.ts';
import type { BotMotion } from '../../packages/cli/src/loadtest/bot-motion.ts';
import { ROOM, measureCrowd, withCrowd, type Durations } from './loads.ts';
import { withServer } from './server-process.ts';

const OBJECTS = 200;
const SOME = 20;
const MOVERS = Math.ceil(OBJECTS / MAX_OWNED_OBJECTS);
/** The objects lie on a spiral this wide, among the crowd. */
const RADIUS_METRES = 15;

/** Each goes round a circle of a metre. */
function positionOf(index: number, seconds: number): number[] {
  const [distance, bearing] = [RADIUS_METRES * Math.sqrt(index / OBJECTS), 2.4 * index];
  const phase = 2 * seconds + index;
  return [distance * Math.sin(bearing) + Math.sin(phase), 1, distance * Math.cos(bearing) + Math.cos(phase)];
}

export function measureObjects(motions: BotMotion[], durations: Durations) {
  return withServer({ kind: 'kinroom' }, (server) =>
    withCrowd(server.url, motions, async (crowd) => {
      const movers = await Promise.all(
        Array.from({ length: MOVERS }, () => Bot.join({ url: server.url, room: ROOM, name: 'Mover' })),
      );
      const measure = async () => ({
        ...(await measureCrowd(server, crowd, durations)),
        objects: movers[0].objects.size,
        moving: [...movers[0].objects].filter(({ isMoving }) => isMoving).length,
      });
      let timer: NodeJS.Timeout | undefined;
      try {
        const none = await measure();
        const objects = await Promise.all(
          Array.from({ length: OBJECTS }, (_, index) =>
            movers[index % MOVERS].objects.spawn({ position: positionOf(index, 0) }),
          ),
        );
        const atRest = await measure();
        let stride = OBJECTS / SOME;
        timer = setInterval(() => {
          for (let index = 0; index < OBJECTS; index += stride)
            objects[index].move({ position: positionOf(index, performance.now() / 1000) });
        }, OBJECT_MOTION_MS / 2);
        const someMoving = await measure();
        stride = 1;
        return { none, atRest, someMoving, allMoving: await measure() };
      } finally {
        clearInterval(timer);
        await Promise.all(movers.map((mover) => mover.leave()));
      }
    }),
  );
}
