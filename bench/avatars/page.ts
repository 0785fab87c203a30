import { percentile, rounded, type Appearance } from '@kinroom/core';
import type { Room } from '@kinroom/web-client';
import { appearanceOf } from '../crowd/people.ts';
import { TimedRoom } from '../crowd/timed-room.ts';
import { TimedScene, type PathResult } from '../crowd/timed-scene.ts';
import { meterGpu } from './gpu-meter.ts';
import type { Person, Size } from './people.ts';
import { compare } from './pictures.ts';
import { stock } from './stock.ts';

/** Levels have settled once none has been loaded for this long. People walk, so there may always be one more. */
const [SETTLED_MS, MOST_SETTLING_MS] = [1500, 12_000];
const GIVE_UP_MS = 90_000;

const wearing = (people: Person[]): Appearance[] =>
  people.map(({ id }, person) => ({ ...appearanceOf(person), upload: id }));
const shownAsThemselves = ({ members }: Room): number =>
  [...members.values()].filter(({ shownAs, level }) => shownAs === 'avatar' && level !== undefined).length;
const levelsOf = ({ members }: Room): number[] => Array.from(members.values(), ({ level }) => level ?? -1);

const longestOverMedian = (times: number[]): number => Math.max(...times) / percentile(times, 0.5);

function checkInTime(start: number, room: Room): void {
  if (performance.now() - start > GIVE_UP_MS)
    throw new Error(`only ${shownAsThemselves(room)} were shown as themselves`);
}

async function settle(timed: TimedScene, { room, frame }: TimedRoom, people: number): Promise<void> {
  const start = performance.now();
  for (; shownAsThemselves(room) < people; checkInTime(start, room)) await timed.dryRun(12, frame);
  const shownAt = performance.now();
  let [bytes, since] = [0, shownAt];
  while (performance.now() < Math.min(since + SETTLED_MS, shownAt + MOST_SETTLING_MS)) {
    await timed.dryRun(12, frame);
    if (room.stats.gpuBytes !== bytes) [bytes, since] = [room.stats.gpuBytes, performance.now()];
  }
}

async function kinroom(people: Person[], size: Size): Promise<PathResult & { memberLevels: number[] }> {
  const timed = new TimedScene();
  const gpuBytes = meterGpu(timed.renderer.getContext() as WebGL2RenderingContext);
  const timedRoom = await TimedRoom.join(timed, location.origin);
  const { room, api, frame } = timedRoom;
  await api.prepare(people.length);
  await api.admit(wearing(people).slice(0, -size.joiners));
  await settle(timed, timedRoom, people.length - size.joiners);
  await timed.dryRun(size.warmUpFrames, frame);
  await frame();

  void api.admit(wearing(people).slice(-size.joiners));
  const joining: number[] = [];
  const joiningWall: number[] = [];
  const start = performance.now();
  for (; joining.length < size.frames || shownAsThemselves(room) < people.length; checkInTime(start, room)) {
    joining.push(await frame());
    joiningWall.push(timedRoom.wallMs);
  }
  await settle(timed, timedRoom, people.length);
  // The baseline for a hitch: as many frames with nobody joining.
  const calm: number[] = [];
  while (calm.length < joining.length) calm.push(await frame());

  const report = await timed.measure(size, frame, () => api.takeTimes());
  const { decodeMs, poseMs } = await api.takeTimes();
  const more = {
    shownAsThemselves: shownAsThemselves(room),
    gpuMB: gpuBytes() / 1e6,
    workerMs: decodeMs + poseMs,
    totalMs: report.meanMs + decodeMs + poseMs,
    joinFrames: joining.length,
    longestJoinFrameMs: Math.max(...joining),
    longestJoinFrameOverMedian: longestOverMedian(joining),
    withOtherTasksOverMedian: longestOverMedian(joiningWall),
    longestCalmFrameOverMedian: longestOverMedian(calm),
  };
  const memberLevels = levelsOf(room);
  const picture = timed.renderer.domElement.toDataURL();
  await room.leave();
  timed.close();
  const figures = Object.entries(more).map(([key, value]) => [key, rounded(value, 2)] as const);
  return { report: { ...report, ...Object.fromEntries(figures) }, picture, memberLevels };
}

/** Seconds from opening the page. Frames come at a headset's rate, and their draws stop at the WebGL call. */
async function firstVisit(people: Person[]): Promise<{ everyoneShownSeconds: number }> {
  const timed = new TimedScene();
  const { room, api, frame } = await TimedRoom.join(timed, location.origin);
  // Making up the people's motion is the benchmark's own work, and nothing is fetched for them until it is done.
  const start = performance.now();
  await api.prepare(people.length);
  const ownMs = performance.now() - start;
  await api.admit(wearing(people));
  for (; shownAsThemselves(room) < people.length; checkInTime(0, room))
    await Promise.all([timed.dryRun(1, frame), new Promise((resolve) => setTimeout(resolve, 1000 / 72))]);
  const everyoneShownSeconds = rounded((performance.now() - ownMs) / 1000, 2);
  await room.leave();
  return { everyoneShownSeconds };
}

export const paths = { kinroom, firstVisit, stock, compare };
Object.assign(globalThis, { paths });
