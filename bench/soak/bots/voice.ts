import { setTimeout as sleep } from 'node:timers/promises';
import { VOICE_PACKET_MS } from '@kinroom/core';
import type { BotContext, BotScript } from './bot-script.ts';
import { until, type SoakBot } from './soak-bot.ts';

const SAMPLE_RATE = 48_000;
const PACKETS = 50;
/** Late voice is dropped, so a process that the machine holds up loses some. The report has the counts. */
const LEAST_HEARD = PACKETS / 2;
const MOST_TRIES = 3;
/** For packets on their way to arrive. */
const TAIL_MS = 300;
const SOUND = {
  sampleRate: SAMPLE_RATE,
  samples: Float32Array.from({ length: (PACKETS * VOICE_PACKET_MS * SAMPLE_RATE) / 1000 }, (_, at) => {
    const phase = (2 * Math.PI * at) / SAMPLE_RATE;
    return (0.2 + 0.1 * Math.sin(4 * phase)) * Math.sin(220 * phase);
  }),
};

/** How many packets each of the listeners gets of one sentence. */
async function packetsHeard(speaker: SoakBot, listeners: SoakBot[]): Promise<number[]> {
  const counts = listeners.map(() => 0);
  listeners.forEach(({ bot }, at) =>
    bot.on('voice', ({ identity }) => identity === speaker.name && counts[at]++),
  );
  try {
    await speaker.bot.say(SOUND);
    await sleep(TAIL_MS);
  } finally {
    for (const { bot } of listeners) bot.removeAllListeners('voice');
  }
  return counts;
}

async function round({ agree, done }: BotContext, bots: SoakBot[], turn: number): Promise<void> {
  const [speaker, near, far] = bots;
  await until('a listener got no pose of the speaker', () =>
    near.bot.members.some(({ identity, tier }) => identity === speaker.name && tier),
  );
  for (let tries = 1; ; tries++) {
    const [heard, overheard] = await packetsHeard(speaker, [near, far]);
    done.add('sentences of one second');
    done.add('voice packets heard', heard);
    if (overheard > 0) throw new Error('a voice was heard out of range');
    if (heard >= LEAST_HEARD) break;
    done.add('sentences mostly missed');
    if (tries === MOST_TRIES) throw new Error(`a listener missed most of ${MOST_TRIES} sentences in a row`);
  }

  if (turn % 4 === 1) {
    await near.bot.block(speaker.name);
    const [acrossBlock] = await packetsHeard(speaker, [near]);
    await near.bot.unblock(speaker.name);
    if (acrossBlock > 0) throw new Error('a voice was heard across a block');
    done.add('sentences behind a block');
  }

  // One of the two goes out in mid-sentence.
  const { bot, name } = speaker;
  const saying = bot.say(SOUND);
  await sleep(TAIL_MS);
  await bots[turn % 2].goOut(turn);
  await saying;
  await agree('someone silent is shown as speaking', ({ members }) =>
    members.every(({ identity, speaking }) => identity !== name || !speaking),
  );
}

/** A sentence is heard nearby, and neither out of range nor across a block. */
export const VOICE: BotScript = {
  bots: [
    { title: 'Speaker', at: [0, 0, 3], voice: true, skipsPoses: true },
    { title: 'Listener', at: [0, 0, 4], voice: true },
    { title: 'Outsider', at: [60, 0, 0], voice: true },
  ],
  rests: 0.25,
  round,
};
