import { quat, vec3 } from '@kinroom/core';
import { MUGS } from '@kinroom/core/lobby-plan';
import type { Bot } from '../bot.ts';

export type Mug = (typeof MUGS)[number];
type Wait = (seconds: number) => Promise<void>;

const REACH_SECONDS = 1.1;
/** Metres from a mug's base to where it is gripped: up, and out to its side. */
const GRIP = { up: 0.05, out: 0.04 };
/** Upright, in a right hand whose thumb is up. */
const IN_PALM = { position: [0, -GRIP.out, -GRIP.up], rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2] } as const;
/** A mug that someone has put farther than this from its place is theirs. */
const AT_HOME = 0.1;

export function isAtHome(bot: Bot, { id, position }: Mug): boolean {
  const mug = bot.objects.get(id);
  return (
    !!mug &&
    !mug.holder &&
    mug.canGrab &&
    vec3.distance(vec3.from(mug.position), vec3.from(position)) < AT_HOME
  );
}

export async function fetchMug(bot: Bot, mug: Mug, wait: Wait): Promise<void> {
  await atMug(bot, mug, wait, async () => {
    if (isAtHome(bot, mug)) await bot.objects.get(mug.id)!.grab('rightHand', { offset: IN_PALM });
  });
}

export async function returnMug(bot: Bot, mug: Mug, wait: Wait): Promise<void> {
  const held = bot.objects.get(mug.id);
  if (!held?.isMine) return;
  await atMug(bot, mug, wait, async () => {
    if (!held.isMine) return;
    await held.release();
    await held.place({ position: mug.position, rotation: [0, 0, 0, 1] });
  });
}

/** Walks to the mug's place, and acts once the hand is there. */
async function atMug(bot: Bot, { position }: Mug, wait: Wait, act: () => Promise<void>): Promise<void> {
  if (!(await bot.walkTo(position))) return;
  const turn = quat.fromYawPitchRoll(quat.create(), bot.steering.body.walker.heading, 0, -Math.PI / 2);
  const [x, y, z] = vec3.transform(
    vec3.create(),
    vec3.from(position),
    turn,
    vec3.create(-GRIP.up, GRIP.out, 0),
  );
  bot.lookAt(position);
  bot.setHand('rightHand', { target: [x, y, z], rotation: [turn[0], turn[1], turn[2], turn[3]] });
  try {
    await wait(REACH_SECONDS);
    await act();
  } finally {
    bot.setHand('rightHand');
    bot.lookAt();
  }
  await wait(REACH_SECONDS / 2);
}
