import { Object3D, type Vector3Like } from 'three';
import { SITTER_EVENTS, sitterOn } from '../sitter.ts';
import { define } from './aframe-types.ts';
import { followRoom, report, roomOf } from './scene-events.ts';

interface Data {
  id: string;
  offset: Vector3Like;
  back: number;
  footRest: number;
  on: string;
}

/** `<a-box id="stool" kinroom-seat="offset: 0 0.25 0">` */
export const seatComponent = define<Data>()({
  schema: {
    id: { default: '' },
    offset: { type: 'vec3' },
    back: { default: 0 },
    footRest: { default: 0 },
    on: { default: 'click' },
  },

  stop: undefined as (() => void) | undefined,

  update() {
    this.remove();
    const { el } = this;
    const { on } = this.data;
    const id = this.data.id || el.id;
    if (!id) return report(el, new TypeError('kinroom-seat needs an id that is the same on every page'));

    this.stop = followRoom(el, (room) => {
      const showSitter = (): void => el[sitterOn(room, id) ? 'addState' : 'removeState']('taken');
      const sitOrStand = (): void => {
        const change = room.me.seat?.id === id ? room.body.stand() : this.sit();
        change.catch((error: Error) => report(el, error));
      };
      const stops = SITTER_EVENTS.map((type) => room.on(type, showSitter));
      if (!room.isSpectator) el.addEventListener(on, sitOrStand);
      showSitter();
      return () => {
        for (const stop of stops) stop();
        el.removeEventListener(on, sitOrStand);
        el.removeState('taken');
      };
    });
  },

  /** Sits the wearer here. Rejects if the seat is taken or refused. */
  async sit(): Promise<void> {
    const { el } = this;
    const { id, offset, back, footRest } = this.data;
    const room = roomOf(el);
    if (!room) throw new Error('the scene is in no room');
    // It is placed by the entity without being among its children.
    const surface = Object.assign(new Object3D(), { name: id || el.id, parent: el.object3D });
    surface.position.copy(offset);
    await room.body.sit(surface, { back, footRest });
  },

  remove() {
    const room = roomOf(this.el);
    const isSatOn = room?.me.seat?.id === (this.data.id || this.el.id);
    if (isSatOn && !this.el.isConnected) room.body.stand().catch(() => {});
    this.stop?.();
    this.stop = undefined;
  },
});
