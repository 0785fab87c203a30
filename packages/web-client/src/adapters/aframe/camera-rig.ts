import { Group, type Object3D } from 'three';
import type { Entity } from './aframe-types.ts';

/**
 * The player rig of an A-Frame camera. The camera's entity is the head, so the rig is that entity's parent. One that
 * is right in the scene is put in a rig, with the controllers beside it, since seats and moves need one.
 */
export class CameraRig {
  readonly object: Object3D;
  readonly head: Entity;
  private readonly subscriptions = new AbortController();
  private readonly isOwn: boolean;

  constructor(head: Entity) {
    const { sceneEl, object3D } = (this.head = head);
    this.isOwn = object3D.parent === sceneEl.object3D;
    this.object = this.isOwn ? new Group() : object3D.parent!;
    if (!this.isOwn) return;
    sceneEl.object3D.add(this.object.add(object3D));
    const adopt = (element: EventTarget | null): void => {
      const { object3D: controller } = element as Entity;
      if (controller.parent === sceneEl.object3D) this.object.add(controller);
    };
    sceneEl.querySelectorAll('[tracked-controls]').forEach(adopt);
    sceneEl.addEventListener('controllerconnected', ({ target }) => adopt(target), this.subscriptions);
  }

  dispose(): void {
    if (!this.isOwn) return;
    this.subscriptions.abort();
    const scene = this.object.parent!;
    // In the same place in the scene as they are now. A-Frame clears `el` of an entity that has gone.
    for (const child of this.object.children.filter((object) => (object as { el?: Entity }).el))
      scene.attach(child);
    this.object.removeFromParent();
  }
}
