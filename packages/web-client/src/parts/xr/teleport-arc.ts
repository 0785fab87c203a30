import {
  CircleGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  RingGeometry,
  SphereGeometry,
  Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { GO, STOP } from './marks.ts';
import type { Trajectory } from './trajectory.ts';

const BEADS = 48;
const BEAD_RADIUS = { first: 0.004, last: 0.022 };

const point = new Vector3();
const matrix = new Matrix4();

/** The teleport arc: dots, and a ring on the floor. Where one cannot stand, the dots are red and there is no ring. */
export class TeleportArc extends Group {
  private readonly paint = new MeshBasicMaterial({ toneMapped: false });
  private readonly beads = new InstancedMesh(new SphereGeometry(1, 8, 6), this.paint, BEADS);
  private readonly mark = new Mesh(
    mergeGeometries([new RingGeometry(0.22, 0.32, 48), new CircleGeometry(0.1, 24)]).rotateX(-Math.PI / 2),
    this.paint,
  );

  constructor() {
    super();
    this.name = 'teleport arc';
    this.visible = this.beads.frustumCulled = false;
    this.add(this.beads, this.mark);
  }

  show(aim: Trajectory | undefined): void {
    this.visible = aim !== undefined;
    if (!aim) return;
    for (let bead = 0; bead < BEADS; bead++) {
      // Closer together near the hand, where they are near the eye.
      const share = ((bead + 1) / BEADS) ** 1.8;
      const radius = aim.scale * (BEAD_RADIUS.first + share * (BEAD_RADIUS.last - BEAD_RADIUS.first));
      this.beads.setMatrixAt(
        bead,
        matrix.makeScale(radius, radius, radius).setPosition(aim.pointAt(share, point)),
      );
    }
    this.beads.instanceMatrix.needsUpdate = true;
    this.paint.color.set(aim.isWalkable ? GO : STOP);
    this.mark.visible = aim.isWalkable;
    // Above any rug.
    this.mark.position.copy(aim.landing).y += 0.03 * aim.scale;
    this.mark.scale.setScalar(aim.scale);
  }
}
