import { Quaternion, Vector3 } from 'three';
import type { Renderer } from '../../model/renderer.ts';
import { HandInput } from './hand-input.ts';
import { readHand, sourceOf } from './read-hand.ts';

const LONGEST_STEP_SECONDS = 0.1;

/** The head, sticks, buttons and bare-hand gestures in this frame, in the player rig's space. `Locomotion` and `Pointers` read it. */
export class XrInputs {
  /** The one that it was made with. */
  readonly renderer: Renderer;
  /** The point between the eyes. */
  readonly head = new Vector3();
  /** How the head is turned. It looks along -Z. */
  readonly headRotation = new Quaternion();
  /** Left first. Both are lost outside a session, and under the system's menu. */
  readonly hands = [new HandInput(), new HandInput()] as const;
  /** Whether a session is running, and has tracked the head. */
  isActive = false;
  /** Since the last frame, and at most 0.1. */
  seconds = 0;
  private time = 0;
  private session: XRSession | undefined;
  private wasInterrupted = false;

  /** It may be made before or during a session. */
  constructor(renderer: Renderer) {
    this.renderer = renderer;
  }

  /** The way that the head faces, as a turn about Y from -Z. It holds while looking straight down. */
  get heading(): number {
    const { x, y, z, w } = this.headRotation;
    return Math.atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z));
  }

  /** Call first in each frame, with the animation loop's arguments. */
  update(time: number, xrFrame?: XRFrame): void {
    this.seconds = Math.min(Math.max(0, time - this.time) / 1000, LONGEST_STEP_SECONDS);
    this.time = time;
    if (xrFrame?.session !== this.session) {
      this.session = xrFrame?.session;
      this.isActive = false;
      // A hidden session gives no frames, so an aim would otherwise be let go on return.
      this.session?.addEventListener('visibilitychange', () => (this.wasInterrupted = true));
    }
    const space = xrFrame && this.renderer.xr.getReferenceSpace();
    const viewer = space && xrFrame.getViewerPose(space);
    if (viewer) {
      this.isActive = true;
      this.head.copy(viewer.transform.position);
      this.headRotation.copy(viewer.transform.orientation);
    }
    // Under the system's menu the scene still shows, but the hands are not the page's.
    const hasFocus = viewer && !this.wasInterrupted && xrFrame.session.visibilityState === 'visible';
    this.wasInterrupted = false;
    for (let side = 0; side < 2; side++) {
      const hand = this.hands[side];
      const source = hasFocus && sourceOf(xrFrame.session, side === 0 ? 'left' : 'right');
      if (!source || !readHand(xrFrame, space, source, hand, this.head)) hand.lose();
    }
  }
}
