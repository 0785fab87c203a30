import type { ObjectSettings, Room } from '@kinroom/web-client';
import { shareModel } from '../share-model.ts';
import { define } from './aframe-types.ts';
import { followRoom, report } from './scene-events.ts';

interface Data extends ObjectSettings {
  id: string;
  grabbable: boolean;
}

/** Of each room in which grabbing has been turned on, the ids that cannot be picked up. */
const fixedIds = new WeakMap<Room, Set<string>>();

function fixedIdsOf(room: Room, onError: (error: Error) => void): Set<string> {
  if (!fixedIds.has(room)) {
    const ids = new Set<string>();
    fixedIds.set(room, ids);
    if (!room.isSpectator) room.objects.enableGrabbing({ filter: ({ id }) => !ids.has(id) }).catch(onError);
  }
  return fixedIds.get(room)!;
}

/** `<a-box id="mug" kinroom-object>` */
export const objectComponent = define<Data>()({
  schema: {
    id: { default: '' },
    grabbable: { default: true },
    lifetime: { default: 'room' },
    takeable: { default: false },
    falls: { default: false },
    floor: { default: 0 },
    radius: { default: 0 },
    bounce: { default: 0.4 },
  },

  stop: undefined as (() => void) | undefined,

  update() {
    this.remove();
    const { el } = this;
    const { id: givenId, grabbable, radius, ...settings } = this.data;
    const id = givenId || el.id;
    const onError = (error: Error): void => report(el, error);
    if (!id) return onError(new TypeError('kinroom-object needs an id that is the same on every page'));
    const options = { ...settings, radius: radius || undefined, spawns: true };

    this.stop = followRoom(el, (room) => {
      const fixed = fixedIdsOf(room, onError);
      if (!grabbable) fixed.add(id);
      const showHolder = (): void => el[room.objects.get(id)?.holder ? 'addState' : 'removeState']('held');
      const stops = [
        shareModel(room, id, el.object3D, options, onError),
        ...(['grab', 'release', 'remove'] as const).map((type) => room.objects.on(type, showHolder)),
      ];
      showHolder();
      return () => {
        for (const stop of stops) stop();
        fixed.delete(id);
        el.removeState('held');
      };
    });
  },

  remove() {
    this.stop?.();
    this.stop = undefined;
  },
});
