// Poses over a link with delay and loss, as datagrams and on the WebSocket. `simulated` needs no rights.
import { parseArgs } from 'node:util';
import { rounded } from '@kinroom/core';
import { whyNoLink } from '../tools/network/link.ts';
import type { Figures } from './link/pair.ts';
import { LINKS, ONE_WAY_MS, type Plan } from './link/plan.ts';
import { measureReal } from './link/real.ts';
import { measureSimulated } from './link/simulated.ts';

/** Walking in all directions, and directing traffic. */
const TAKES = 'cmu/09_12,cmu/14_24';
/** Whole laps are measured, so that every link carries the same motion. */
const REAL = { lapMs: 15_000, warmingMs: 6000, settlingMs: 3000, measuredMs: 15_000, outageEveryMs: 5000 };
const SIMULATED = { ...REAL, measuredMs: 60_000 };
const QUICK = { lapMs: 6000, warmingMs: 2000, settlingMs: 2000, measuredMs: 6000, outageEveryMs: 3000 };
const MOST_PEOPLE = 100;

const bytesAgainst = (figures: Figures, other: Figures) => ({
  up: rounded(figures.bytesUp / other.bytesUp, 2),
  down: rounded(figures.bytesDown / other.bytesDown, 2),
});

async function measureRoom(plan: Plan, isSimulated: boolean): Promise<object> {
  const [webSocket, datagrams] = isSimulated
    ? [await measureSimulated(plan, false), await measureSimulated(plan, true)]
    : await measureReal(plan);
  return Object.fromEntries(
    Object.keys(LINKS).map((name, at) => [
      name,
      {
        webSocket: webSocket[at],
        datagrams: datagrams[at],
        datagramBytesOverWebSocket: bytesAgainst(datagrams[at], webSocket[at]),
        datagramBytesOverClean: bytesAgainst(datagrams[at], datagrams[0]),
      },
    ]),
  );
}

export default async function link(args: string[], isQuick: boolean): Promise<object> {
  const { values, positionals } = parseArgs({
    args,
    options: {
      people: { type: 'string', default: isQuick ? '3' : '2,40' },
      takes: { type: 'string', default: TAKES },
      jitter: { type: 'string', default: '0' },
    },
    allowPositionals: true,
  });
  const part = positionals.join(' ') || 'real';
  if (part !== 'real' && part !== 'simulated') throw new Error('the parts are real, simulated; name one');
  const sizes = values.people.split(',').map(Number);
  if (!sizes.every((size) => Number.isInteger(size) && size >= 2 && size <= MOST_PEOPLE))
    throw new Error(`--people must list numbers from 2 to ${MOST_PEOPLE}, like 2,40`);
  const takes = values.takes.split(',');
  if (takes.length !== 2) throw new Error(`--takes must name two takes, like ${TAKES}`);
  const jitterMs = Number(values.jitter);
  if (!(jitterMs >= 0 && jitterMs <= ONE_WAY_MS))
    throw new Error(`--jitter must be from 0 to ${ONE_WAY_MS} ms`);
  const obstacle = part === 'real' && whyNoLink();
  if (obstacle) throw new Error(`${obstacle}; "link simulated" needs none of them`);

  const durations = isQuick ? QUICK : part === 'real' ? REAL : SIMULATED;
  const report: Record<string, unknown> = { part, oneWayMs: ONE_WAY_MS, jitterMs, takes: values.takes };
  for (const people of sizes)
    report[`${people} people`] = await measureRoom(
      { people, takes, jitterMs, ...durations },
      part === 'simulated',
    );
  return report;
}
