import type { BindOptions, Room, SpawnOptions } from '@kinroom/web-client';
import { Quaternion, Vector3, type Object3D } from 'three';

/** How a model in the scene becomes a shared object. It starts where the model is. */
export interface SharedModelOptions
  extends Omit<SpawnOptions, 'id' | 'position' | 'rotation' | 'platform'>, BindOptions {}

/**
 * Has a model follow a shared object, which with `spawns` is made if the room lacks it. Returns a function that undoes
 * this, and puts the model back.
 */
export function shareModel(
  room: Room,
  id: string,
  model: Object3D,
  { grip, bothHands, spawns, ...settings }: SharedModelOptions & { spawns: boolean },
  onError: (error: Error) => void,
): () => void {
  const home = { position: model.position.clone(), rotation: model.quaternion.clone() };
  const place = {
    position: model.getWorldPosition(new Vector3()),
    rotation: model.getWorldQuaternion(new Quaternion()),
  };
  let isShared = true;
  let unbind: (() => void) | undefined;
  const report = (error: Error): void => {
    if (isShared && room.connection !== 'left') onError(error);
  };
  const spawn = async (): Promise<void> => {
    if (!spawns || room.isSpectator || room.connection !== 'connected' || room.objects.get(id)) return;
    await room.objects.spawn({ ...settings, ...place, id }).catch(report);
  };
  // A room that was made anew has lost it.
  const stopListening = room.on('connection', () => void spawn());

  // Bound after the spawn, as a model is hidden until its object exists.
  spawn()
    .then(async () => {
      if (!isShared) return;
      unbind = await room.objects.bind(id, model, { grip, bothHands, radius: settings.radius });
      if (!isShared) unbind();
    })
    .catch(report);

  return () => {
    isShared = false;
    stopListening();
    if (!unbind) return;
    unbind();
    model.position.copy(home.position);
    model.quaternion.copy(home.rotation);
  };
}
