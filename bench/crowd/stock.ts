// The baselines: `SkinnedMesh`es that share a skeleton an avatar, posed on the main thread from poses that need no decoding.
import { Pose, visibleParts } from '@kinroom/core';
import { Wardrobe } from '@kinroom/web-client';
import { Vector3, type SkinnedMesh } from 'three';
import { DETAIL_DISTANCE, SLOWING_DISTANCES } from '../../packages/solver-worker/src/worker/crowd-poser.ts';
import { Figure } from '../../packages/web-client/src/render/figure/figure.ts';
import { FRAME_MS, TICK_MS, appearanceOf, poseOf } from './people.ts';
import { timeRays, type RayTimes } from './rays.ts';
import { TimedScene, type PathResult, type Size } from './timed-scene.ts';

export interface StockOptions {
  /** Each person is one mesh. */
  isMerged: boolean;
  /**
   * The crowd's level of detail for each part of each person. With these, people are also posed at the crowd's rates.
   * Without, everyone is drawn at the finest level and posed in full on every frame.
   */
  levels?: number[][];
}

async function createFigure(wardrobe: Wardrobe, person: number, { isMerged, levels }: StockOptions) {
  const appearance = appearanceOf(person);
  const figure = await Figure.dressed(wardrobe, appearance);
  for (const [index, { id }] of levels ? visibleParts(wardrobe.manifest, appearance).entries() : []) {
    const { entry, levels: meshes } = await wardrobe.part(id);
    const tint = entry.tint === undefined ? undefined : appearance.tints[entry.tint];
    figure.wear(entry.slot, meshes[levels![person][index]], tint);
  }
  if (isMerged) figure.merge();
  return figure;
}

/** Poses a figure as the crowd would at its distance: less often, and without fingers and face when far. */
export function atCrowdRates(figure: Figure, person: number, viewpoint: Vector3) {
  const hips = new Vector3();
  let distance = 0;
  let isDue = true;
  // On a skipped frame three.js would still compute and upload every bone's matrix, which a careful app avoids.
  const { skeleton } = figure;
  const [updateMatrices, updateSkeleton] = [
    figure.updateMatrixWorld.bind(figure),
    skeleton.update.bind(skeleton),
  ];
  figure.updateMatrixWorld = (force) => {
    if (isDue) updateMatrices(force);
  };
  skeleton.update = () => {
    if (isDue) updateSkeleton();
  };
  return (frame: number, tick: number, pose: Pose): void => {
    let period = 1;
    while (distance > SLOWING_DISTANCES[period - 1]) period++;
    isDue = (frame + person) % period === 0;
    if (!isDue) return;
    distance = hips.fromArray(poseOf(person, tick, pose).hips).distanceTo(viewpoint);
    const isFar = distance >= DETAIL_DISTANCE;
    figure.body['retargeter'].holdsSmallBones = isFar;
    if (isFar) figure.body.update(pose);
    else figure.update(pose, (period * FRAME_MS) / 1000);
  };
}

/** With tight bounds for this pose, which are not timed. */
function timeRaysOn(figures: Figure[], { camera }: TimedScene): RayTimes {
  for (const figure of figures)
    for (const mesh of figure.getObjectsByProperty('isSkinnedMesh', true) as SkinnedMesh[])
      Object.assign(mesh, { boundingSphere: null }).computeBoundingSphere();
  const places = figures.map(({ body }) => body.bone('hips')!.getWorldPosition(new Vector3()));
  return timeRays(camera, places, (ray) => ray.intersectObjects(figures).at(0), 1);
}

export async function stock(size: Size, options: StockOptions): Promise<PathResult> {
  const timed = new TimedScene();
  const wardrobe = await Wardrobe.load(undefined, timed);
  const figures: Figure[] = [];
  while (figures.length < size.avatars) figures.push(await createFigure(wardrobe, figures.length, options));
  timed.scene.add(...figures);
  const posers = figures.map((figure, person) =>
    options.levels
      ? atCrowdRates(figure, person, timed.camera.position)
      : (_: number, tick: number, pose: Pose) => figure.update(poseOf(person, tick, pose), FRAME_MS / 1000),
  );
  const pose = new Pose();
  let frame = 0;
  const update = (): void => {
    frame++;
    for (let i = 0; i < posers.length; i++) posers[i](frame, (frame * FRAME_MS) / TICK_MS, pose);
  };
  const report = await timed.measure(size, async () => {
    const ms = timed.time(update);
    await timed.finish();
    return ms;
  });
  const rays = options.levels && !options.isMerged && timeRaysOn(figures, timed);
  return { report: { ...report, ...rays, totalMs: report.meanMs }, picture: timed.close() };
}
