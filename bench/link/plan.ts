// What the real and the simulated runs have in common.
import type { BotMotion } from '../../packages/cli/src/loadtest/bot-motion.ts';
import { motionsFromFolder } from '../../packages/cli/src/loadtest/motion-plan.ts';
import { dataFile } from '../../tools/data/corpus.ts';

export const ONE_WAY_MS = 40;
/** Of a Quest at its default rate. */
export const DISPLAY_MS = 1000 / 72;

/** They are run in this order, in one visit. Nothing passes for `outageMs`, once in each `Plan.outageEveryMs`. */
export const LINKS = {
  clean: { loss: 0, outageMs: 0 },
  outages: { loss: 0, outageMs: 300 },
  '2 % loss': { loss: 0.02, outageMs: 0 },
  '10 % loss': { loss: 0.1, outageMs: 0 },
};

export interface Plan {
  people: number;
  /** Each packet's delay is off by up to this, evenly spread. */
  jitterMs: number;
  /** What the two measured members perform, and how much of it. */
  takes: string[];
  lapMs: number;
  /** After the join, for the clocks to settle and the code to be compiled. */
  warmingMs: number;
  /** For each link. */
  settlingMs: number;
  measuredMs: number;
  outageEveryMs: number;
}

/** For everyone but the measured pair. */
export async function crowdMotions(people: number): Promise<BotMotion[]> {
  return people > 2 ? motionsFromFolder(dataFile('motion/accad'), people - 2, console.error) : [];
}
