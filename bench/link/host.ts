// A process in one of a link's namespaces: the server, the crowd beside it, or the measured pair across the link.
import { systemClock } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { openSession } from '@kinroom/solver-worker';
import { useDatagrams } from '../../packages/cli/src/bots/datagrams.ts';
import { BotPool } from '../../packages/cli/src/loadtest/bot-pool.ts';
import { startTicker } from '../../packages/room-server/src/room/ticker.ts';
import { answerParent } from '../support/child.ts';
import { Pair } from './pair.ts';
import { DISPLAY_MS, crowdMotions, type Plan } from './plan.ts';

export type HostApi = typeof api;

const room = 'bench';
let pair: Pair;

const api = {
  listen: (host: string) => createServer({ logLevel: 'error' }).listen(0, host),

  async fill(url: string, people: number) {
    const [first, ...others] = await crowdMotions(people);
    const crowd = await BotPool.open({ url, room }, first);
    await crowd.fill(others, 0, new AbortController().signal);
    if (crowd.failures.length > 0) throw new Error(`a bot could not join: ${crowd.failures[0]}`);
  },

  async join(url: string, plan: Plan, usesDatagrams: boolean) {
    const sessions = await Promise.all(plan.takes.map((name) => openSession({ url, room, name })));
    if (usesDatagrams) for (const session of sessions) useDatagrams(session, console.error);
    pair = new Pair(sessions, plan, systemClock);
    startTicker(
      () => DISPLAY_MS,
      () => performance.now(),
      () => pair.update(),
    );
  },

  start: () => pair.start(),

  finish: () => pair.finish(),
};

answerParent(api);
