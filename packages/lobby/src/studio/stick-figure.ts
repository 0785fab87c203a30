import { Joint, PARENTS, type Joints } from '@kinroom/core/public';
import {
  CylinderGeometry,
  Group,
  InstancedMesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  Object3D,
  SphereGeometry,
  Vector3,
} from 'three';

const COLOUR = 0xffb454;
const UP = new Vector3(0, 1, 0);
const FACE = [Joint.leftEye, Joint.rightEye, Joint.jaw];
const HANDS = [Joint.leftHand, Joint.rightHand];
const JOINT_COUNT = PARENTS.length;

/** The skeleton before retargeting: thin lines seen through an avatar, or with no avatar a solid figure. */
export class StickFigure extends Group {
  private readonly solid = new MeshStandardMaterial({ color: COLOUR, roughness: 0.55 });
  private readonly seeThrough = new MeshBasicMaterial({ color: COLOUR, depthTest: false, transparent: true });
  private readonly sticks = new InstancedMesh(
    new CylinderGeometry(1, 1, 1, 12, 1, true).translate(0, 0.5, 0),
    undefined,
    JOINT_COUNT,
  );
  private readonly balls = new InstancedMesh(new SphereGeometry(1, 16, 12), undefined, JOINT_COUNT);
  private readonly part = new Object3D();

  constructor() {
    super();
    this.sticks.frustumCulled = this.balls.frustumCulled = false;
    this.add(this.sticks, this.balls);
  }

  /** `size` is the person's, against an average adult's. */
  show({ positions, rotations }: Joints, size: number, isSolid: boolean): void {
    const { part, sticks, balls } = this;
    const span = new Vector3();
    for (let joint = 0; joint < JOINT_COUNT; joint++) {
      const isBody = joint < Joint.leftEye;
      const thickness = isSolid ? (isBody ? 0.026 : 0.007) : isBody ? 0.0045 : 0.002;
      const radius = FACE.includes(joint) ? 0 : size * thickness;
      part.position.fromArray(positions[Math.max(PARENTS[joint], 0)]);
      span.fromArray(positions[joint]).sub(part.position);
      part.scale.set(radius, span.length(), radius);
      part.quaternion.setFromUnitVectors(UP, span.normalize());
      part.updateMatrix();
      sticks.setMatrixAt(joint, part.matrix);

      part.position.fromArray(positions[joint]);
      part.scale.setScalar(radius * (isSolid ? (HANDS.includes(joint) ? 1.1 : 1.35) : 2.4));
      if (isSolid && joint === Joint.head) {
        part.quaternion.fromArray(rotations[joint]);
        part.translateY(0.08 * size).translateZ(0.015 * size);
        part.scale.set(0.08, 0.108, 0.092).multiplyScalar(size);
      }
      part.updateMatrix();
      balls.setMatrixAt(joint, part.matrix);
    }
    for (const mesh of [sticks, balls]) {
      mesh.material = isSolid ? this.solid : this.seeThrough;
      mesh.castShadow = isSolid;
      mesh.renderOrder = isSolid ? 0 : 1;
      mesh.instanceMatrix.needsUpdate = true;
    }
  }
}
