// What honest people on bad networks do. The server must put up with all of it.
import { DEFAULT_MANIFEST, MAX_BLOCKS, Message } from '@kinroom/core';
import type { Guest } from './guest.ts';
import { GRACE_SECONDS, SILENCE_NOTICED_MS, STEADY } from './plan.ts';

const GRACE_MS = 1000 * GRACE_SECONDS;
const MEAN_REST_MS = 4000;
/** Short of the six seconds after which a server may take a connection for dead. */
const LONGEST_STALL_MS = 4000;
const DEAF_DROPPED_MS = 30_000;

type Act = (guest: Guest) => void | Promise<void>;

/** By the name that the report counts it under: how often it is chosen, and what it does. */
const ACTS: Record<string, [weight: number, act: Act]> = {
  'outfit swaps': [
    12,
    (guest) => {
      const { slot, id } = guest.pick(DEFAULT_MANIFEST.parts);
      guest.send(Message.wear, {
        parts: { [slot]: id },
        tints: { top: guest.pick(DEFAULT_MANIFEST.tints.top) },
      });
    },
  ],
  blocks: [
    4,
    (guest) => {
      const identity = `Bot ${Math.ceil(guest.between(0, STEADY))}`;
      if (guest.blocks.length === MAX_BLOCKS || guest.blocks.includes(identity)) return;
      guest.blocks.push(identity);
      guest.send(Message.block, [identity, true]);
    },
  ],
  unblocks: [3, (guest) => guest.send(Message.block, [guest.blocks.shift() ?? 'nobody', false])],
  stalls: [
    8,
    async (guest) => {
      const thaw = guest.freeze();
      await guest.wait(guest.between(200, LONGEST_STALL_MS));
      thaw();
    },
  ],
  'deliberate leaves, for good': [4, (guest) => guest.leave().then(() => guest.arrive())],
  'deliberate leaves, and back': [2, (guest) => guest.leave().then(() => guest.join())],
  'drops, for good': [3, (guest) => (guest.drop(), guest.arrive())],
  'drops, and back to the kept seat': [
    3,
    (guest) => dropFor(guest, 0, GRACE_MS / 2).then(() => guest.resume()),
  ],
  'drops, and back afresh within the grace': [
    1,
    (guest) => dropFor(guest, 0, GRACE_MS / 2).then(() => guest.join()),
  ],
  'drops, and back afresh after the grace': [
    1,
    (guest) => dropFor(guest, GRACE_MS, 1.3 * GRACE_MS).then(() => guest.join()),
  ],
  'silences, for good': [
    1,
    (guest) => {
      const { socket } = fallSilent(guest);
      setTimeout(() => socket.close('vanished'), SILENCE_NOTICED_MS + GRACE_MS);
      return guest.arrive();
    },
  ],
  'silences, and back before the server noticed': [
    2,
    async (guest) => {
      const { socket } = fallSilent(guest);
      await guest.wait(guest.between(200, LONGEST_STALL_MS));
      await guest.resume().finally(() => socket.close('vanished'));
    },
  ],
  'listeners that stopped reading': [
    1,
    async (guest) => {
      const { client, scene, name } = guest;
      scene.ledger.unsure(name);
      client.mindsSilence = false;
      client.socket.tcp.pause();
      if (!(await guest.isLostWithin(DEAF_DROPPED_MS)))
        scene.faults.add('kept a listener that stopped reading');
      guest.drop();
      await guest.arrive();
    },
  ],
};

const DECK = Object.keys(ACTS).flatMap((name) => Array.from({ length: ACTS[name][0] }, () => name));

function dropFor(guest: Guest, leastMs: number, mostMs: number): Promise<void> {
  guest.drop();
  return guest.wait(guest.between(leastMs, mostMs));
}

function fallSilent(guest: Guest): Guest['client'] {
  guest.client.mindsSilence = false;
  guest.freeze();
  guest.scene.ledger.gone(guest.name, SILENCE_NOTICED_MS + GRACE_MS);
  return guest.client;
}

/** Rests, and does one thing. */
export async function fidget(guest: Guest): Promise<void> {
  await guest.wait(guest.between(0, 2 * MEAN_REST_MS));
  if (guest.client.lost) throw new Error(`dropped an honest member: ${guest.client.lost}`);
  if (guest.scene.calm.aborted) return;
  const name = guest.pick(DECK);
  guest.scene.done.add(name);
  try {
    await ACTS[name][1](guest);
  } catch (error) {
    throw new Error(`${name}: ${(error as Error).message}`, { cause: error });
  }
}
