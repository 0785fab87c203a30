import { Joint, quat, type Pose } from '@kinroom/core';

/** Copies what an idle face writes: the blink and the eyes. */
export function copyIdleFace(to: Pose, from: Pose): void {
  to.blink.set(from.blink);
  for (let eye = Joint.leftEye; eye <= Joint.rightEye; eye++)
    quat.copy(to.rotations[eye], from.rotations[eye]);
}
