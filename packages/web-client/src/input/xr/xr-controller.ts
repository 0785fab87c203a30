import { easeAmount, lerp, quat, vec3 } from '@kinroom/core';
import { TrackerKind, curlFingers, type HandSample, type Placement } from '@kinroom/solver-worker';
import type { GripOffset } from './grip-offset.ts';

/** Buttons of the xr-standard mapping. */
const TRIGGER = 0;
export const SQUEEZE = 1;
const THUMB_BUTTONS = [2, 3, 4, 5, 6];

/** Touch sensors are on or off; fingers take this long to follow them. */
const FINGER_SECONDS = 0.04;

/** A hand that holds a controller: the wrist from the grip, the fingers from the buttons. */
export class ControllerHand {
  private readonly side: number;
  private readonly offset: Float64Array;
  private readonly turn: Float64Array;
  private readonly curls = new Float64Array(5).fill(0.3);

  constructor(side: number, { position, rotation }: GripOffset) {
    this.side = side;
    this.offset = vec3.from(position);
    this.turn = quat.from(rotation);
    if (side === 0) {
      this.offset[0] *= -1;
      quat.mirror(this.turn, this.turn);
    }
  }

  writeTo(out: HandSample, grip: Placement, buttons: readonly GamepadButton[], seconds: number): void {
    vec3.transform(out.wrist.position, grip.position, grip.rotation, this.offset);
    quat.multiply(out.wrist.rotation, grip.rotation, this.turn);
    out.wrist.kind = TrackerKind.controller;

    let thumb = 0;
    for (const index of THUMB_BUTTONS) {
      const button = buttons[index] as GamepadButton | undefined;
      thumb = Math.max(thumb, button?.pressed ? 1 : button?.touched ? 0.75 : 0);
    }
    const trigger = buttons[TRIGGER] as GamepadButton | undefined;
    const index = trigger && (trigger.touched || trigger.value > 0) ? lerp(0.4, 0.9, trigger.value) : 0.03;
    const others = lerp(0.4, 1, (buttons[SQUEEZE] as GamepadButton | undefined)?.value ?? 0);
    const amount = easeAmount(seconds, FINGER_SECONDS);
    for (let finger = 0; finger < 5; finger++) {
      this.curls[finger] = lerp(
        this.curls[finger],
        finger === 0 ? thumb : finger === 1 ? index : others,
        amount,
      );
    }
    curlFingers(out.fingers, this.side, this.curls);
  }
}
