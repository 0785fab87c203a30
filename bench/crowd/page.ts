import { rounded } from '@kinroom/core';
import type { Member } from '@kinroom/web-client';
import type { CrowdAvatar } from '../../packages/web-client/src/render/crowd/crowd-avatar.ts';
import { DEFAULT_CROWD_BUDGET } from '../../packages/web-client/src/render/crowd/levels.ts';
import { appearanceOf } from './people.ts';
import { timeRays } from './rays.ts';
import { stock } from './stock.ts';
import { TimedNodeScene } from './timed-node-scene.ts';
import { TimedRoom } from './timed-room.ts';
import { TimedScene, type PathResult, type Size } from './timed-scene.ts';

const JOIN_FRAMES = 12;
const RAY_REPEATS = 50;

const partsOf = ({ object }: Member): CrowdAvatar['worn'] => (object as CrowdAvatar).worn;

function heapBytes(): number {
  for (let i = 0; i < 3; i++) (globalThis as unknown as { gc(): void }).gc();
  return (performance as unknown as { memory: { usedJSHeapSize: number } }).memory.usedJSHeapSize;
}

/** The real `joinRoom` and `room.update`, with the wearer's own body on top of the others. */
async function kinroom(size: Size, nodes?: { forceWebGL: boolean }): Promise<PathResult> {
  const { avatars, joiners, warmUpFrames, heapFrames } = size;
  const timed = nodes ? await TimedNodeScene.create(nodes.forceWebGL) : new TimedScene();
  const timedRoom = await TimedRoom.join(timed);
  const { room, api, frame } = timedRoom;
  const outfits = Array.from({ length: avatars }, (_, person) => appearanceOf(person));
  const isDressed = (): boolean => [...room.members.values()].every((member) => partsOf(member).length > 1);

  await api.prepare(avatars);
  await api.admit(outfits.slice(0, -joiners));
  do await timed.dryRun(Math.ceil(warmUpFrames / 3), frame);
  while (!isDressed());
  await frame();
  let longestJoinFrameMs = 0;
  void api.admit(outfits.slice(-joiners));
  for (let i = 0; i < JOIN_FRAMES || !isDressed(); i++) {
    await frame();
    longestJoinFrameMs = Math.max(longestJoinFrameMs, timedRoom.wallMs);
  }
  const report = await timed.measure(size, frame, () => api.takeTimes());
  const { decodeMs, poseMs } = await api.takeTimes();
  const levels = Array.from(room.members.values(), (member) => partsOf(member).map(({ level }) => level));
  const picture = timed.picture();
  await timed.dryRun(heapFrames, frame);
  const heap = heapBytes();
  await timed.dryRun(heapFrames, frame);
  const heapGrowthBytesPerFrame = (heapBytes() - heap) / heapFrames;
  const places = Array.from(room.members.values(), ({ object }) => object.position);
  const rays = timeRays(timed.camera, places, (ray) => room.raycast(ray), RAY_REPEATS);
  await room.leave();
  timed.close();
  const more = {
    drawCallBudget: DEFAULT_CROWD_BUDGET.drawCalls,
    totalMs: report.meanMs + decodeMs + poseMs,
    workerMs: decodeMs + poseMs,
    workerDecodeMs: decodeMs,
    longestJoinFrameMs,
    heapGrowthBytesPerFrame,
  };
  return {
    report: {
      ...report,
      ...rays,
      ...Object.fromEntries(Object.entries(more).map(([key, value]) => [key, rounded(value, 3)])),
    },
    picture,
    levels,
  };
}

Object.assign(globalThis, { paths: { kinroom, stock } });
