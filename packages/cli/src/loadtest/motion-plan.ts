// Chooses each bot's motion and its place on the floor.
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Motion, NEAR, Pose, seededRandom, smoothstep } from '@kinroom/core';
import { MeetingArea, GROUP_SPACING, PEOPLE_PER_GROUP } from '../bots/meeting-area.ts';
import { Wanderer } from '../bots/wanderer.ts';
import { about } from '../files.ts';
import { inputEndingOf, readMotion } from '../motion-files.ts';
import { BotMotion } from './bot-motion.ts';
import { EncodedLoop } from './encoded-loop.ts';

const GROUP_SIZE = 16;
const GROUP_SECONDS = 30;
const SEAM_SECONDS = 1;
const METRES_PER_PERSON = GROUP_SPACING / Math.sqrt(PEOPLE_PER_GROUP);
const MAX_FILES = 24;
/** Each lap starts with a keyframe, so a shorter motion holds its last pose. */
const SHORTEST_LOOP_SECONDS = 2;
const LONGEST_LOOP_SECONDS = 30;

/** One small group is generated, and repeated across the floor with each copy at another moment. With `spacing` under 1 the copies overlap. */
export function generateMotions(count: number, spacing = 1): BotMotion[] {
  const loops = recordGroup(Math.min(count, GROUP_SIZE));
  const groups = Math.ceil(count / GROUP_SIZE);
  return Array.from({ length: count }, (_, bot) => {
    const group = Math.floor(bot / GROUP_SIZE);
    const [x, z] = onGrid(group, groups, spacing * METRES_PER_PERSON * Math.sqrt(GROUP_SIZE));
    return new BotMotion(loops[bot % GROUP_SIZE], x, z, GROUP_SECONDS * ((0.2 + 0.618 * group) % 1));
  });
}

/** Files that cannot be read are passed to `skip`, with the cause, and what was guessed of the others to `note`. */
export async function motionsFromFolder(
  folder: string,
  count: number,
  skip: (cause: string) => void,
  note?: (text: string) => void,
): Promise<BotMotion[]> {
  const files = (await about(folder, () => readdir(folder, { recursive: true })))
    .filter(inputEndingOf)
    .sort();
  if (files.length === 0) throw new Error(`${folder}: the folder holds no motion files`);
  // Evenly through the folder, and then the files between for any that fail.
  const stride = Math.max(1, Math.floor(files.length / Math.min(count, MAX_FILES)));
  const order = [...files.keys()].sort((a, b) => (a % stride) - (b % stride));
  const loops: EncodedLoop[] = [];
  const causes: string[] = [];
  for (const index of order) {
    if (loops.length === Math.min(count, MAX_FILES)) break;
    try {
      const motion = await readMotion(join(folder, files[index]));
      loops.push(loopFromMotion(motion));
      for (const text of motion.notes) note?.(`${files[index]}: ${text}`);
    } catch (error) {
      causes.push((error as Error).message);
    }
  }
  if (loops.length === 0) throw new Error(`no motion file could be read; the first was ${causes[0]}`);
  causes.forEach((cause) => skip(cause));
  const random = seededRandom(count);
  return Array.from({ length: count }, (_, bot) => {
    const loop = loops[bot % loops.length];
    const [x, z] = onGrid(bot, count, METRES_PER_PERSON);
    return new BotMotion(loop, x + random() - 0.5, z + random() - 0.5, loop.seconds * random());
  });
}

function onGrid(index: number, count: number, spacing: number): [number, number] {
  const side = Math.ceil(Math.sqrt(count));
  const middle = (side - 1) / 2;
  return [((index % side) - middle) * spacing, (Math.floor(index / side) - middle) * spacing];
}

/** Everyone ends where they began, and the moment after the end is faded into the start. */
function recordGroup(size: number): EncodedLoop[] {
  const { rate } = NEAR.tables;
  const floor = new MeetingArea(size);
  const people = Array.from({ length: size }, (_, seed) => ({
    wanderer: Object.assign(new Wanderer(seed, floor), { homeIn: GROUP_SECONDS }),
    opening: new Motion(),
    motion: new Motion(),
  }));
  const pose = new Pose();
  const seam = SEAM_SECONDS * rate;
  for (let frame = 0; frame <= GROUP_SECONDS * rate + seam; frame++) {
    const intoSeam = frame - GROUP_SECONDS * rate;
    for (const { wanderer, opening, motion } of people) {
      const now = wanderer.advance(1 / rate);
      if (frame <= seam) opening.push(frame / rate, now);
      if (intoSeam > 0) pose.blend(now, opening.frame(intoSeam, pose), smoothstep(0, seam, intoSeam));
      if (frame >= seam) motion.push((frame - seam) / rate, intoSeam > 0 ? pose : now);
    }
  }
  return people.map(({ motion }) => new EncodedLoop(motion, GROUP_SECONDS, true));
}

/** The start of a motion as a loop, centred on the origin. */
function loopFromMotion(source: Motion): EncodedLoop {
  const { rate } = NEAR.tables;
  const seconds = Math.min(Math.max(source.seconds, SHORTEST_LOOP_SECONDS), LONGEST_LOOP_SECONDS);
  const frames = Math.round(seconds * rate);
  const pose = new Pose();
  const middle = [0, 0, 0];
  for (let frame = 0; frame < frames; frame++)
    source.sample(frame / rate, pose).hips.forEach((metres, axis) => (middle[axis] += metres / frames));
  const motion = new Motion();
  for (let frame = 0; frame < frames; frame++) {
    source.sample(frame / rate, pose);
    pose.hips[0] -= middle[0];
    pose.hips[2] -= middle[2];
    motion.push(frame / rate, pose);
  }
  return new EncodedLoop(motion, frames / rate, false);
}
