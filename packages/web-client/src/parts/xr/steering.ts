import { MathUtils, Vector2, Vector3 } from 'three';
import type { HandInput } from './hand-input.ts';
import type { XrInputs } from './xr-inputs.ts';

type WayOfMoving = 'teleport' | 'smooth';

const STICK = { dead: 0.15, rest: 0.3, pushed: 0.7 };
/** A shorter pinch is ignored as an accident. */
const HOLD_SECONDS = 0.25;
/** Metres that a pinching hand is pulled: the dead zone, full walking speed, and a snap turn. */
const PULL = { dead: 0.025, full: 0.12, turn: 0.09 };
const UP = new Vector3(0, 1, 0);

const pull = new Vector3();

/** One hand's locomotion input. */
class HandSteering {
  isAiming = false;
  /** These two last one frame. A turn is 1 to the right and -1 to the left. */
  hasLetGo = false;
  turn = 0;
  /** Right and forward of the head, at most 1 long. */
  readonly walk = new Vector2();
  /** Whether a bare hand's pinch has taken hold, and where it did. */
  isPulling = false;
  readonly anchor = new Vector3();
  /** False until the stick or pinch has been seen at rest, so that a hand that comes back does nothing by itself. */
  private isReady = false;
  private heldSeconds = 0;

  update(hand: HandInput, isLeft: boolean, way: WayOfMoving, heading: number, seconds: number): void {
    this.hasLetGo = false;
    this.turn = 0;
    this.walk.set(0, 0);
    if (hand.kind === 'lost' || hand.facesHead) this.cancel();
    else if (hand.kind === 'hand') this.followPinch(hand, isLeft, way, heading, seconds);
    else this.followStick(hand.stick, isLeft && way === 'smooth');
  }

  cancel(): void {
    this.isAiming = this.isPulling = this.isReady = false;
    this.heldSeconds = 0;
  }

  private followStick({ x, y }: HandInput['stick'], walks: boolean): void {
    const tilt = Math.hypot(x, y);
    if (tilt < STICK.rest) this.rest();
    if (!this.isReady || this.isAiming) return;
    if (walks) this.walk.set(x, y).setLength(ramp(tilt, STICK.dead, 1));
    else if (tilt < STICK.pushed) return;
    else if (y > Math.abs(x)) this.isAiming = true;
    else if (Math.abs(x) > -y) [this.turn, this.isReady] = [Math.sign(x), false];
  }

  private followPinch(
    hand: HandInput,
    isLeft: boolean,
    way: WayOfMoving,
    heading: number,
    seconds: number,
  ): void {
    if (!hand.isSteering) return this.rest();
    if (!this.isReady || (this.heldSeconds += seconds) < HOLD_SECONDS) return;
    if (isLeft && way === 'teleport') return void (this.isAiming = true);
    if (!this.isPulling) this.anchor.copy(hand.position);
    this.isPulling = true;
    pull.subVectors(hand.position, this.anchor).applyAxisAngle(UP, -heading);
    if (isLeft) this.walk.set(pull.x, -pull.z).setLength(ramp(this.walk.length(), PULL.dead, PULL.full));
    else if (Math.abs(pull.x) > PULL.turn) {
      this.turn = Math.sign(pull.x);
      this.cancel();
    }
  }

  private rest(): void {
    this.hasLetGo = this.isAiming;
    this.cancel();
    this.isReady = true;
  }
}

function ramp(value: number, from: number, to: number): number {
  return MathUtils.clamp((value - from) / (to - from), 0, 1);
}

/** Turns sticks and pinches into locomotion commands: aim, teleport, walk and turn. */
export class Steering {
  readonly hands = [new HandSteering(), new HandSteering()] as const;

  update(inputs: XrInputs, way: WayOfMoving, seconds: number): void {
    const { hands } = this;
    for (let side = 0; side < 2; side++) {
      // One arc at a time.
      if (hands[1 - side].isAiming) hands[side].cancel();
      hands[side].update(inputs.hands[side], side === 0, way, inputs.heading, seconds);
    }
  }
}
