import { Quaternion, Vector3 } from 'three';

/** What one hand is doing in this frame, in the player rig's space. */
export class HandInput {
  /** What tracks it. */
  kind: 'lost' | 'controller' | 'hand' = 'lost';
  /** A controller's grip, or a bare hand's wrist. */
  readonly position = new Vector3();
  /** How the grip or the wrist is turned. */
  readonly rotation = new Quaternion();
  /** Where its pointing ray starts. */
  readonly rayOrigin = new Vector3();
  /** The way that it points, of unit length. */
  readonly rayDirection = new Vector3(0, 0, -1);
  /** The index fingertip. Only a bare hand has one. */
  readonly indexTip = new Vector3();
  /** Right and forward are positive. */
  readonly stick: Record<'x' | 'y', number> = { x: 0, y: 0 };
  /** The B or Y button. */
  isMenuDown = false;
  /** The grip button, or a fist. */
  isGrabbing = false;
  /** Whether the thumb pinches the middle finger, which is how a bare hand steers. */
  isSteering = false;
  /** Whether the palm faces the head. A pinch then belongs to the headset's own menu. */
  facesHead = false;

  /** @internal */
  lose(): void {
    this.kind = 'lost';
    this.stick.x = this.stick.y = 0;
    this.isMenuDown = this.isGrabbing = this.isSteering = this.facesHead = false;
  }
}
