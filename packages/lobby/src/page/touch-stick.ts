import { Vector2, Vector3 } from 'three';
import type { Seating } from '../visit/seating.ts';
import { keepInside } from '../world/floor-plan.ts';
import type { World } from '../world/world.ts';
import { byId } from './dom.ts';

const METRES_A_SECOND = 1.6;
const DEAD_ZONE = 0.15;

const ahead = new Vector3();

/** An on-screen thumbstick for walking. */
export class TouchStick {
  /** The stick's deflection: +x right, +y down, at most 1 long. */
  private readonly push = new Vector2();
  private readonly world: World;
  private readonly seating: Seating;
  private lastTime = 0;

  constructor(world: World, seating: Seating) {
    this.seating = seating;
    this.world = world;
    const pad = byId('stick');
    const set = (x: number, y: number): void => {
      this.push.set(x, y).clampLength(0, 1);
      (pad.firstElementChild as HTMLElement).style.translate = `${60 * this.push.x}% ${60 * this.push.y}%`;
    };
    pad.onpointermove = ({ pointerId, clientX, clientY }) => {
      const { left, top, width } = pad.getBoundingClientRect();
      if (pad.hasPointerCapture(pointerId))
        set((2 * (clientX - left)) / width - 1, (2 * (clientY - top)) / width - 1);
    };
    pad.onpointerdown = (event) => {
      if (seating.isSitting) void seating.stand();
      pad.setPointerCapture(event.pointerId);
      pad.onpointermove!(event);
    };
    pad.onlostpointercapture = pad.onpointerup = pad.onpointercancel = () => set(0, 0);
  }

  update(time: number): void {
    const { push, world } = this;
    const metres = METRES_A_SECOND * Math.min((time - this.lastTime) / 1000, 0.1);
    this.lastTime = time;
    if (push.length() < DEAD_ZONE || this.seating.isSitting) return;
    const { x, z } = world.camera.getWorldDirection(ahead).setY(0).normalize();
    world.playerRig.position.x -= metres * (x * push.y + z * push.x);
    world.playerRig.position.z -= metres * (z * push.y - x * push.x);
    keepInside(world.playerRig.position);
  }
}
