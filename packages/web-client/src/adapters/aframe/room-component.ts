import { XR_OPTIONAL_FEATURES } from '@kinroom/web-client';
import { define, type SceneEntity } from './aframe-types.ts';
import { SceneRoom, type SceneRoomData } from './scene-room.ts';

/** Text, or whatever `setAttribute` was given. */
const AS_GIVEN = { default: '', parse: (value: unknown) => value };

const rooms = new WeakMap<Element, SceneRoom>();

/** `<a-scene kinroom>` */
export const roomComponent = define<SceneRoomData>()({
  sceneOnly: true,
  schema: {
    url: { default: '' },
    room: { default: 'lobby' },
    name: { default: '' },
    token: AS_GIVEN,
    guestKey: { default: '' },
    avatar: AS_GIVEN,
    spectator: { default: false },
    voice: { default: true },
    microphone: { default: true },
    muted: { default: false },
    nameTags: { default: true },
    personalSpace: { default: 0 },
    workerUrl: { default: '' },
  },

  events: {
    'camera-set-active'(this: { update(): void }) {
      this.update();
    },
  },

  init() {
    const sceneEl = this.el as SceneEntity;
    // A scene keeps one, so that removing the attribute and setting it again at once does not leave the room.
    if (!rooms.has(sceneEl)) rooms.set(sceneEl, new SceneRoom(sceneEl));
    // A-Frame sets the attribute's `room` through a proxy of the component, which a fixed property would refuse.
    Object.defineProperty(this, 'room', { configurable: true, get: () => rooms.get(sceneEl)!.room });
    // A session is requested with this very array.
    const { optionalFeatures } = sceneEl.systems.webxr.data;
    optionalFeatures.push(...XR_OPTIONAL_FEATURES.filter((feature) => !optionalFeatures.includes(feature)));
  },

  update() {
    rooms.get(this.el)!.set(this.data);
  },

  remove() {
    rooms.get(this.el)!.set(undefined);
  },
});

/** Systems tick after every component, so after whatever moves the camera or its rig. */
export const frameSystem = define<unknown>()({
  tick() {
    rooms.get(this.el)?.update();
  },
});
