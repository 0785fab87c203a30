// `kinroom/aframe`. Importing it registers the components. Its build takes three.js from A-Frame: see scripts/aframe-three.ts.
import type { AFrame } from './adapters/aframe/aframe-types.ts';
import { objectComponent } from './adapters/aframe/object-component.ts';
import { frameSystem, roomComponent } from './adapters/aframe/room-component.ts';
import { seatComponent } from './adapters/aframe/seat-component.ts';

export { roomOf, type SceneEvents } from './adapters/aframe/scene-events.ts';
export type { RoomStatus } from './adapters/visit.ts';

declare const AFRAME: AFrame;

AFRAME.registerSystem('kinroom-frame', frameSystem);
AFRAME.registerComponent('kinroom', roomComponent);
AFRAME.registerComponent('kinroom-object', objectComponent);
AFRAME.registerComponent('kinroom-seat', seatComponent);
