import { SIDES, quat, vec3 } from '@kinroom/core';
import { Placement, TrackerKind, type HandSample, type TrackingSample } from '@kinroom/solver-worker';
import { DEFAULT_GRIP_OFFSET, type GripOffset } from './grip-offset.ts';
import { readXrBody } from './xr-body.ts';
import { ControllerHand } from './xr-controller.ts';
import { HandJoints, XR_HAND_JOINTS } from './xr-hand.ts';

/** How long a controller that the cameras have lost is believed. Its inertial sensors soon drift, or it freezes. */
const MAX_EMULATED_SECONDS = 0.5;

const NO_BUTTONS: readonly GamepadButton[] = [];

type FrameWithFill = XRFrame & {
  fillPoses?(spaces: readonly XRSpace[], base: XRSpace, matrices: Float32Array): boolean;
};

function place(out: Placement, { position, orientation }: XRRigidTransform): void {
  vec3.set(out.position, position.x, position.y, position.z);
  quat.set(out.rotation, orientation.x, orientation.y, orientation.z, orientation.w);
}

/** Reads the head, each hand from its joints or its controller, and the body. */
export class XrReader {
  readonly readBody = readXrBody;
  private readonly controllers: ControllerHand[];
  private readonly jointSpaces = new WeakMap<XRHand, XRSpace[]>();
  private readonly matrices = new Float32Array(16 * XR_HAND_JOINTS.length);
  private readonly joints = new HandJoints();
  private readonly grip = new Placement();
  /** By side. NaN until a position is measured, as a controller that only turns never has one. */
  private readonly emulatedSeconds = [NaN, NaN];
  private space: XRReferenceSpace | undefined;
  private recentres = 0;
  private readonly countRecentre = (): number => this.recentres++;

  constructor(gripOffset?: GripOffset) {
    this.controllers = SIDES.map((_, side) => new ControllerHand(side, gripOffset ?? DEFAULT_GRIP_OFFSET));
  }

  read(frame: XRFrame, space: XRReferenceSpace, seconds: number, out: TrackingSample): void {
    if (space !== this.space) {
      this.dispose();
      this.space = space;
      space.addEventListener('reset', this.countRecentre);
    }
    out.recentres = this.recentres;
    // An emulated position of the head is used, since it is where the wearer sees from.
    const viewer = frame.getViewerPose(space);
    out.head.kind = viewer ? TrackerKind.device : TrackerKind.lost;
    if (viewer) place(out.head, viewer.transform);

    for (const hand of out.hands) hand.wrist.kind = TrackerKind.lost;
    // Behind a system menu the hands belong to that menu.
    if (frame.session.visibilityState === 'visible-blurred') return;
    for (const input of frame.session.inputSources) {
      // The list's order means nothing. A side can be listed twice, and then its bare hand wins.
      const side = input.handedness === 'left' ? 0 : input.handedness === 'right' ? 1 : -1;
      if (side === -1 || out.hands[side].wrist.kind === TrackerKind.hand) continue;
      if (input.hand) this.readHand(frame, space, input.hand, side, out.hands[side]);
      else if (input.gripSpace && input.targetRayMode === 'tracked-pointer') {
        const pose = frame.getPose(input.gripSpace, space);
        if (!pose) continue;
        this.emulatedSeconds[side] = pose.emulatedPosition ? this.emulatedSeconds[side] + seconds : 0;
        if (this.emulatedSeconds[side] > MAX_EMULATED_SECONDS) continue;
        place(this.grip, pose.transform);
        quat.normalize(this.grip.rotation, this.grip.rotation);
        this.controllers[side].writeTo(
          out.hands[side],
          this.grip,
          input.gamepad?.buttons ?? NO_BUTTONS,
          seconds,
        );
      }
    }
  }

  dispose(): void {
    this.space?.removeEventListener('reset', this.countRecentre);
  }

  private readHand(frame: FrameWithFill, space: XRSpace, hand: XRHand, side: number, out: HandSample): void {
    let spaces = this.jointSpaces.get(hand);
    if (!spaces)
      this.jointSpaces.set(hand, (spaces = XR_HAND_JOINTS.flatMap((name) => hand.get(name) ?? [])));
    if (spaces.length < XR_HAND_JOINTS.length || !frame.fillPoses?.(spaces, space, this.matrices)) return;
    this.joints.setFromMatrices(this.matrices);
    this.joints.writeTo(out, side);
  }
}
