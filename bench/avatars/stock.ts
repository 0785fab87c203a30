// The baselines: each avatar as three.js and three-vrm load it, posed on the main thread from poses that need no decoding.
import { Pose } from '@kinroom/core';
import { Figure } from '@kinroom/web-client';
import { FRAME_MS, TICK_MS, poseOf } from '../crowd/people.ts';
import { atCrowdRates } from '../crowd/stock.ts';
import { TimedScene, type PathResult } from '../crowd/timed-scene.ts';
import { meterGpu } from './gpu-meter.ts';
import type { Person, Size } from './people.ts';

export const NO_LIMITS = { bytes: Infinity, decodedBytes: Infinity, triangles: Infinity };

/** With `levels`, each person's optimised file at that level, posed at the crowd's rates. Without, their original. */
export async function stock(people: Person[], size: Size, levels?: number[]): Promise<PathResult> {
  const timed = new TimedScene();
  const gpuBytes = meterGpu(timed.renderer.getContext() as WebGL2RenderingContext);
  const posers: ((frame: number, tick: number, pose: Pose) => void)[] = [];
  for (const [person, { original, levels: files }] of people.entries()) {
    const figure = await Figure.whole(levels ? files[levels[person]] : original, {
      renderer: timed.renderer,
      limits: NO_LIMITS,
    });
    timed.scene.add(figure);
    posers.push(
      levels
        ? atCrowdRates(figure, person, timed.camera.position)
        : (_, tick, pose) => figure.update(poseOf(person, tick, pose), FRAME_MS / 1000),
    );
  }
  const pose = new Pose();
  let frame = 0;
  const update = (): void => {
    frame++;
    for (const poser of posers) poser(frame, (frame * FRAME_MS) / TICK_MS, pose);
  };
  const report = await timed.measure(size, async () => {
    const ms = timed.time(update);
    await timed.finish();
    return ms;
  });
  return { report: { ...report, gpuMB: Math.round(gpuBytes() / 1e6) }, picture: timed.close() };
}
