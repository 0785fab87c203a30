// The members who misbehave, in a process of their own so that their work delays no measured pose.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '@kinroom/core';
import { openSession, type Session } from '@kinroom/solver-worker';
import { generateMotions } from '../../packages/cli/src/loadtest/motion-plan.ts';
import { Replayers } from '../../packages/cli/src/loadtest/replayers.ts';
import { answerParent } from '../support/child.ts';
import { Counts, ScriptedMember, type SoakContext } from './scripted-member.ts';
import { flood, sendMalformed } from './abuse.ts';
import { ScriptedBots } from './bots/scripted-bots.ts';
import { ExpectedRoster, type Listing } from './expected-roster.ts';
import { destinationAt, type Plan } from './plan.ts';
import { churn } from './churn.ts';

export type ScriptedApi = typeof api;

const ABUSES = [flood, sendMalformed];
const RETRY_MS = 1000;

const stop = new AbortController();
let context: SoakContext;
let members: ScriptedMember[];
let bots: ScriptedBots;
let observer: Session;
let loops: Promise<void>[] = [];

async function repeat(
  member: ScriptedMember,
  behave: (member: ScriptedMember) => Promise<void>,
): Promise<void> {
  let isDisconnected = false;
  while (!stop.signal.aborted) {
    try {
      await (isDisconnected ? member.arrive() : behave(member));
      isDisconnected = false;
    } catch (error) {
      context.faults.add((error as Error).message);
      isDisconnected = true;
      member.drop();
      await sleep(RETRY_MS);
    }
  }
}

const api = {
  /** Joins all of them. They only move until `startScripts`. Resolves to the number of whole bots. */
  async join(url: string, secret: string, dataDir: string, seed: number, plan: Plan) {
    const motions = generateMotions(plan.steady + plan.scripted).slice(plan.steady);
    const destination = destinationAt(url, secret);
    // The replayers send by this observer's clock.
    const token = await destination.tokenFor!('Observer');
    observer = await openSession({
      url,
      room: destination.room,
      token,
      observer: true,
      reconnect: false,
      sendOnly: true,
    });
    const replayers = Object.assign(new Replayers(() => observer.connection), { isHeld: false });
    setMaxListeners(0, stop.signal);
    context = {
      plan,
      destination,
      dataDir,
      replayers,
      expected: new ExpectedRoster(),
      done: new Counts(),
      faults: new Counts(),
      stop: stop.signal,
    };
    const seeds = seededRandom(seed);
    members = motions.map(
      (motion, i) =>
        new ScriptedMember(context, `Scripted ${i + 1}`, motion, seededRandom(Math.floor(seeds() * 2 ** 31))),
    );
    for (const member of members) await member.arrive();
    bots = new ScriptedBots(context);
    await Promise.all(bots.all.map((bot) => bot.arrive()));
    return bots.all.length;
  },

  startScripts() {
    loops = [bots.run(), ...members.map((member, index) => repeat(member, ABUSES[index] ?? churn))];
  },

  /** Resolves when all are back in the room, and behaving. */
  async stopScripts() {
    stop.abort();
    await Promise.all(loops);
  },

  counts: () => ({ done: context.done.byName, faults: context.faults.byName }),

  audit: (roster: Listing[], time: number) => context.expected.audit(roster, time),

  /** Half leave, and half reset their connection. Resolves when they must all be off the roster. */
  async leave() {
    context.replayers.stop();
    await Promise.all(members.map(async (member, index) => (index % 2 ? member.drop() : member.leave())));
    await Promise.all([observer.close(), ...bots.all.map((bot) => bot.leave())]);
    await sleep(Math.max(0, context.expected.clearBy - Date.now() + 1));
  },
};

answerParent(api);
