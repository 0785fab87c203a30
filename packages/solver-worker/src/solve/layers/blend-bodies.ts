import { Joint, lerp, type Pose, type Shape } from '@kinroom/core';

export const legHeight = ({ rest }: Shape): number => rest[Joint.leftUpperLeg][1];

/** Like `Pose.blend` for people of two sizes. The size changes half way, and the feet stay on the floor. */
export function blendBodies(out: Pose, from: Pose, to: Pose, amount: number, floor = 0): void {
  const fromShare = (from.hips[1] - floor) / legHeight(from.shape);
  const toShare = (to.hips[1] - floor) / legHeight(to.shape);
  out.blend(from, to, amount);
  const height = lerp(fromShare, toShare, amount) * legHeight(out.shape);
  if (Number.isFinite(height)) out.hips[1] = floor + height;
}
