import { expect, test } from 'vitest';
import { Saving } from '../relay/relay.ts';
import { LoadShedder } from './load-shedder.ts';

const FULL = { busy: 1, ticking: 0.6, clients: 500 };
const IDLE = { busy: 0.2, ticking: 0.1, clients: 500 };

function levelAfter(shedder, process, samples, frames = 0) {
  for (let i = 0; i < samples; i++) shedder.adjust(process, Math.max(frames, shedder.load.tickFrames), 500);
  return shedder.load;
}

/** A process whose sockets take `sockets` of a core at the full rate, and its decoding and far tier `codec` each. */
function settle(shedder, sockets, codec, samples = 60) {
  for (let i = 0; i < samples; i++) {
    const { tickFrames, pace, saving } = shedder.load;
    const steady = codec / pace + (saving === Saving.farTier ? 0 : codec);
    const frames = Math.max(tickFrames, sockets / Math.max(0.05, 1 - steady));
    const busy = Math.min(1, steady + sockets / frames);
    shedder.adjust({ busy, ticking: 0.6 * busy, clients: 500 }, frames, 500);
  }
  return shedder.load;
}

test.each([
  ['with time to spare sheds nothing', 0.4, 0.1, [Saving.none, 1, 1]],
  ['that is full and on time only saves work', 0.7, 0.13, [Saving.midTier, 1, 1]],
  ['that misses ticks halves them, if they then fit', 1, 0.15, [Saving.midTier, 2, 1]],
  ['gives up the far tier to make them fit', 1.2, 0.25, [Saving.farTier, 2, 1]],
  ['in which they cannot fit ticks as often as it can', 2, 0.3, [Saving.farTier, 1, 1]],
  ['that decoding holds up asks for fewer frames', 2.5, 0.6, [Saving.farTier, 1, 2]],
  ['that is swamped asks for fewer still', 4, 1.2, [Saving.farTier, 1, 3]],
])('a process %s, and recovers', (_, sockets, codec, [saving, tickFrames, pace]) => {
  const shedder = new LoadShedder();
  settle(shedder, sockets, codec, 20);
  for (let i = 0; i < 60; i++)
    expect(settle(shedder, sockets, codec, 1)).toMatchObject({ saving, tickFrames, pace });
  expect(settle(shedder, 0.2, 0.05, 14)).toMatchObject({ saving: Saving.none, tickFrames: 1, pace: 1 });
});

test('nothing is shed for one bad second, or when something other than the rooms holds the process up', () => {
  const shedder = new LoadShedder();
  levelAfter(shedder, FULL, 1, 5);
  expect(levelAfter(shedder, IDLE, 1).saving).toBe(Saving.none);
  expect(levelAfter(shedder, { ...FULL, ticking: 0.05 }, 20, 5).saving).toBe(Saving.none);
  expect(levelAfter(shedder, { ...FULL, clients: 10 }, 20, 5).saving).toBe(Saving.none);
  expect(shedder.tickFrames).toBe(5);
});

test('a rise in rate that overloads the process again lengthens the wait for the next', () => {
  const shedder = new LoadShedder();
  expect(levelAfter(shedder, FULL, 2, 1.5).tickFrames).toBe(2);
  expect(levelAfter(shedder, IDLE, 2).tickFrames).toBe(1);
  expect(levelAfter(shedder, FULL, 2, 1.5).tickFrames).toBe(2);
  expect(levelAfter(shedder, IDLE, 7).tickFrames).toBe(2);
  expect(levelAfter(shedder, IDLE, 1).tickFrames).toBe(1);
});

test('a small room only ever removes work', () => {
  const shedder = new LoadShedder();
  const after = (process, frames) => {
    for (let i = 0; i < 10; i++) {
      shedder.adjust(process, frames, 24);
      expect(shedder.load).toMatchObject({ tickFrames: 1, pace: 1 });
    }
    return shedder.load.saving;
  };
  expect([after(FULL, 1.5), after(FULL, 3.5), after(IDLE, 1)]).toEqual([
    Saving.midTier,
    Saving.farTier,
    Saving.none,
  ]);
});
