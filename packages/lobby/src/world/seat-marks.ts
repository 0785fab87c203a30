import { SEATS } from '@kinroom/core/lobby-plan';
import type { Pointers } from '@kinroom/web-client';
import { BoxGeometry, Mesh, MeshBasicMaterial, RingGeometry, type Object3D } from 'three';
import { HEADSET_COLOURS } from './floor-plan.ts';

export type LobbySeat = (typeof SEATS)[number];

/** Metres from which a seat can be chosen. */
const REACH = 6;

interface Sitter {
  isFree(seat: LobbySeat): boolean;
  sit(seat: LobbySeat): unknown;
}

/** An unseen box on each free seat for the pointers to select, and a ring on the one that a hand points at. */
export class SeatMarks {
  private readonly sitter: Sitter;
  private readonly boxes: Mesh[];
  private readonly ring = new Mesh(
    new RingGeometry(0.13, 0.17, 32).rotateX(-Math.PI / 2).translate(0, 0.01, 0),
    new MeshBasicMaterial({ color: HEADSET_COLOURS.go, toneMapped: false }),
  );

  constructor(scene: Object3D, pointers: Pointers, sitter: Sitter) {
    const { ring } = this;
    const unseen = new MeshBasicMaterial({ visible: false });
    const cushion = new BoxGeometry(0.82, 0.5, 0.7).translate(0, -0.1, -0.08);
    const stool = new BoxGeometry(0.4, 0.5, 0.4).translate(0, -0.23, 0);
    this.sitter = sitter;
    this.boxes = SEATS.map((seat) => {
      const box = Object.assign(new Mesh(seat.back > 0 ? cushion : stool, unseen), { name: seat.id });
      box.position.fromArray(seat.position);
      box.rotation.y = seat.heading;
      // Nothing is put down on it.
      box.raycast = () => {};
      pointers.targets.set(box, {
        reach: REACH,
        select: () => void sitter.sit(seat),
        hover() {
          ring.visible = true;
          ring.position.copy(box.position);
        },
      });
      return box;
    });
    scene.add(ring, ...this.boxes);
    this.clear();
    this.refresh();
  }

  /** Call before the pointers' update. */
  clear(): void {
    this.ring.visible = false;
  }

  refresh(): void {
    SEATS.forEach((seat, at) => (this.boxes[at].visible = this.sitter.isFree(seat)));
  }
}
