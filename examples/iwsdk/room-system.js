import { Grabbed, Types, createComponent, createSystem } from '@iwsdk/core';
import { Vector3 } from 'three';

/** Joins an entity to the room's shared object with this id. */
export const Shared = createComponent('Shared', { id: { type: Types.String, default: '' } });

const SIDES = ['left', 'right'];

/** Runs the room's frames, and tells the room of the SDK's grabs. */
export class RoomSystem extends createSystem(
  { shared: { required: [Shared] }, held: { required: [Shared, Grabbed] } },
  { room: { type: Types.Object, default: undefined } },
) {
  init() {
    this.queries.shared.subscribe('qualify', (entity) => this.share(entity).catch(console.warn));
    this.queries.held.subscribe('qualify', (entity) => this.grab(entity));
    this.queries.held.subscribe('disqualify', (entity) => this.release(entity));
  }

  /** The SDK has moved what it holds. The room has the last word, since it may have refused the grab. */
  update() {
    const { xr } = this.renderer;
    this.room.update(undefined, xr.isPresenting ? xr.getFrame() : undefined);
  }

  get room() {
    return this.config.room.peek();
  }

  objectOf(entity) {
    return this.room.objects.get(entity.getValue(Shared, 'id'));
  }

  async share(entity) {
    const { position, quaternion } = entity.object3D;
    const id = entity.getValue(Shared, 'id');
    await this.room.objects.spawn({ id, position, rotation: quaternion });
    await this.room.objects.bind(id, entity.object3D);
  }

  /** The SDK does not say which hand has taken it, but that is the nearer one. */
  grab(entity) {
    const [left, right] = SIDES.map((side) =>
      this.player.gripSpaces[side].getWorldPosition(new Vector3()).distanceTo(entity.object3D.position),
    );
    this.objectOf(entity)
      ?.grab(left < right ? 'leftHand' : 'rightHand', { offset: 'keep' })
      .catch(console.warn);
  }

  release(entity) {
    const object = this.objectOf(entity);
    if (object?.holder === this.room.me) object.release().catch(console.warn);
  }
}
