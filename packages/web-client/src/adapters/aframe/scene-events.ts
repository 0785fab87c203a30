import type { Room, RoomEvents } from '@kinroom/web-client';
import type { RoomStatus } from '../visit.ts';
import type { Entity } from './aframe-types.ts';

/** The events of an `<a-scene>` that has the `kinroom` component, each with its `detail`. */
export interface SceneEvents {
  /** The scene has joined its room, or left it, or the connection has changed. */
  'kinroom-connection': { status: RoomStatus; room: Room | undefined };
  /** Someone is in the room. It also comes for those who were there before the wearer. */
  'kinroom-join': RoomEvents['join'];
  /** Someone has left. It comes for everyone when the wearer leaves. */
  'kinroom-leave': RoomEvents['leave'];
  /** As the room's `status` event. */
  'kinroom-status': RoomEvents['status'];
  /** As the room's `seat` event. */
  'kinroom-seat': RoomEvents['seat'];
  /** As the room's `data` event. */
  'kinroom-data': RoomEvents['data'];
  /** Something failed. It shows in the console unless a listener calls `preventDefault`. */
  'kinroom-error': RoomEvents['error'];
}

/** Returns false if a listener has called `preventDefault`. */
export const emit = <Type extends keyof SceneEvents>(
  element: Element,
  type: Type,
  detail: SceneEvents[Type],
): boolean => element.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, cancelable: true }));

export function report(element: Element, error: Error): void {
  if (emit(element, 'kinroom-error', error)) console.error(error);
}

/**
 * The room that an A-Frame scene, or an entity's scene, has joined.
 * @example
 * ```ts
 * import { roomOf } from 'kinroom/aframe';
 *
 * button.onclick = () => roomOf(document.querySelector('a-scene')!)?.data.set('team', 'red');
 * ```
 */
export const roomOf = (element: Element): Room | undefined =>
  ((element as Partial<Entity>).sceneEl?.components.kinroom as { room?: Room } | undefined)?.room;

/** Calls `start` with each room that the entity's scene joins, and what that returns when it leaves. */
export function followRoom(entity: Entity, start: (room: Room) => () => void): () => void {
  const { sceneEl } = entity;
  let followed: Room | undefined;
  let stop: (() => void) | undefined;
  const follow = (): void => {
    const room = roomOf(sceneEl);
    if (room === followed) return;
    stop?.();
    followed = room;
    stop = room && start(room);
  };
  sceneEl.addEventListener('kinroom-connection', follow);
  follow();
  return () => {
    sceneEl.removeEventListener('kinroom-connection', follow);
    stop?.();
  };
}
