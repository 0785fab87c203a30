import type { Member, XrInputs } from '@kinroom/web-client';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { Panel } from './panel.ts';

const ABOVE_WRIST = 0.06;
/** Cosines: of the back of the wrist toward the head, and of the head toward the wrist. */
const SHOWS = { turned: 0.55, looking: 0.8 };
const SLACK = 0.15;

const back = new Vector3();
const toHead = new Vector3();
const axis = new Vector3();
const rotation = new Quaternion();
const matrix = new Matrix4();

/** The menu button, which shows when one looks at the back of the left wrist. The palm's side belongs to the system. */
export class WristButton extends Panel {
  constructor(press: () => void) {
    super('wrist button', 192, 128, 0.07);
    this.show([{ label: 'Menu', size: 52, isChosen: true, press, box: [0, 0, 192, 128] }]);
  }

  /** Call before the rig moves, while the wearer's joints and the rig agree. */
  update({ head, headRotation, hands }: XrInputs, me: Member | undefined): void {
    const { position, parent } = this;
    if (!me?.hasPose || !parent || hands[0].kind === 'lost' || hands[0].isGrabbing || hands[0].isSteering)
      return void (this.visible = false);
    back.set(0, 1, 0).applyQuaternion(me.jointRotation('leftHand', rotation));
    parent.worldToLocal(me.jointPosition('leftHand', position).addScaledVector(back, ABOVE_WRIST));
    back.applyQuaternion(parent.getWorldQuaternion(rotation).invert());
    toHead.subVectors(head, position).normalize();
    const slack = this.visible ? SLACK : 0;
    const looking = axis.set(0, 0, 1).applyQuaternion(headRotation).dot(toHead);
    this.visible = back.dot(toHead) > SHOWS.turned - slack && looking > SHOWS.looking - slack;
    this.quaternion.setFromRotationMatrix(
      matrix.lookAt(head, position, axis.set(0, 1, 0).applyQuaternion(headRotation)),
    );
  }
}
