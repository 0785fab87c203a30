import { Vector3 } from 'three';
import type { Feature, FeatureContext } from './feature.ts';

const under = new Vector3();

/** Scales the player rig when the room asks. */
export function start({ topics, tracking, emit }: FeatureContext): Feature {
  const handle = (scale: unknown): void => {
    const { playerRig: rig, space, sample } = tracking;
    if (typeof scale !== 'number') return;
    // In a task of its own, so that an app that has just joined can add its listener first.
    if (!rig)
      return void setTimeout(() =>
        emit('error', new Error('the room cannot scale a wearer who has no player rig')),
      );
    const own = scale / space.matrixOf(rig.parent ?? undefined).getMaxScaleOnAxis();
    // It grows about the floor under the head, which in a headset may be far from the rig's origin.
    under.fromArray(sample.head.position).setY(0).applyQuaternion(rig.quaternion);
    if (sample.head.isUsable) rig.position.addScaledVector(under, rig.scale.y - own);
    rig.scale.setScalar(own);
  };
  topics.follow('scale', { reset: handle, handle });
  return {};
}
