// The relay with no sockets, in made-up time, so that rooms of any size tick at one rate.
import { NEAR, rounded } from '@kinroom/core';
import type { BotMotion } from '../../packages/cli/src/loadtest/bot-motion.ts';
import { Relay } from '../../packages/room-server/src/relay/relay.ts';
import type { Durations } from './loads.ts';

const TICK_FRAMES = 2;
const STARTS_A_FRAME = 40;

/** This thread's own time, so that a busy machine changes the figures little. */
function cpuMs(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

/** The shares are of one core. `encoding` is the work for each sender, and `listeners` the work for each listener. */
export function measureRelayAlone(motions: BotMotion[], { settlingMs, measuredMs }: Durations) {
  const relay = new Relay();
  const spent = { decoding: 0, encoding: 0, listeners: 0, bytes: 0, ticks: 0 };
  let firstSentAt = NaN;
  const people = motions.map((motion, index) => {
    const port = relay.join(index + 1, ({ length }) => {
      firstSentAt ||= cpuMs();
      spent.bytes += length;
      person.bundles++;
    });
    const person = { motion, port, bundles: 0 };
    return person;
  });
  const settled = Math.round(settlingMs / NEAR.frameMs);
  let rankedBefore = 0;
  for (let frame = 1; frame <= settled + measuredMs / NEAR.frameMs; frame++) {
    const time = Math.round(frame * NEAR.frameMs);
    const frames = people
      .slice(0, STARTS_A_FRAME * frame)
      .map(({ motion }) => motion.frameAt(frame, NEAR, 1)!);
    const start = cpuMs();
    frames.forEach(({ isKeyframe, bytes }, index) => {
      const { port, bundles } = people[index];
      port.downlink.congestion.acknowledge(bundles & 255, time);
      port.sender!.uplink.accept({ isKeyframe, bytes, sequence: frame % 128, ack: 0, time }, time);
    });
    const decodedAt = cpuMs();
    spent.decoding += decodedAt - start;
    if (frame % TICK_FRAMES === 0) {
      firstSentAt = NaN;
      relay.run(time);
      const end = cpuMs();
      spent.encoding += (firstSentAt || end) - decodedAt;
      spent.listeners += end - (firstSentAt || end);
      spent.ticks++;
    }
    if (frame !== settled) continue;
    Object.assign(spent, { decoding: 0, encoding: 0, listeners: 0, bytes: 0, ticks: 0 });
    rankedBefore = relay.sendersRanked;
  }
  const percent = (ms: number): number => rounded((100 * ms) / measuredMs);
  const eachASecond = (total: number): number => Math.round((1000 * total) / measuredMs / people.length);
  return {
    tickMs: rounded((spent.encoding + spent.listeners) / spent.ticks, 2),
    decodingPercent: percent(spent.decoding),
    encodingPercent: percent(spent.encoding),
    listenersPercent: percent(spent.listeners),
    rankedASecondEach: eachASecond(relay.sendersRanked - rankedBefore),
    kbitDown: Math.round(eachASecond(spent.bytes) / 125),
  };
}
