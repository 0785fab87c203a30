import { MAX_OBJECT_SPEED, SIDES, clamp, createRigidTransform, quat, vec3 } from '@kinroom/core';
import { TrackerKind, type TrackingSample } from '@kinroom/solver-worker';
import { SQUEEZE } from '../input/xr/xr-controller.ts';
import { change, type GrabbingContext, type GrabbingSettings } from './grabbing.ts';
import { Grasp } from './grasp.ts';
import { HandVelocity } from './hand-velocity.ts';
import { HANDS, isInHand } from './base-host.ts';
import type { PageObject } from './page-host.ts';

const SQUEEZED = { starts: 0.55, ends: 0.35 };
/** A hand that closes this long before an object reaches it still catches it. */
const CATCH_MS = 200;
/** A hand that is out of sight keeps hold this long. */
const LOST_MS = 3000;
/** Metres a second. A slower hand puts down what it lets go of. */
const SLOWEST_THROW = 0.6;
/** From a tracked wrist to the middle of its fist. */
const PALM = vec3.create(0, -0.03, -0.07);

const drawn = createRigidTransform();
const lever = vec3.create();
const velocity = vec3.create();
const spin = vec3.create();

function squeezeOf({ session }: XRFrame, side: number): number {
  const { inputSources } = session;
  for (let i = 0; i < inputSources.length; i++) {
    const { handedness, hand, gamepad } = inputSources[i];
    const button = handedness === SIDES[side] && !hand ? gamepad?.buttons[SQUEEZE] : undefined;
    if (button) return button.value;
  }
  return 0;
}

/** Grabs with one controller's squeeze button, or with one bare hand's fist or pinch. */
export class HandGrabbing {
  private readonly side: number;
  private readonly context: GrabbingContext;
  private readonly settings: GrabbingSettings;
  private readonly grasp = new Grasp();
  /** Both are in the player rig's space, so that a teleport or a snap turn throws nothing. */
  private readonly palm = createRigidTransform();
  private readonly velocity = new HandVelocity();
  /** The tracked palm in the room. */
  private readonly position = vec3.create();
  private kind: TrackerKind = TrackerKind.lost;
  private isClosed = false;
  private wasClosed = false;
  private closedAt = -Infinity;
  private seenAt = -Infinity;
  /** What the closed hand is round: it holds that, or will once its holder lets go. */
  private object: PageObject | undefined;
  private isWaiting = false;

  constructor(side: number, context: GrabbingContext, settings: GrabbingSettings) {
    this.side = side;
    this.context = context;
    this.settings = settings;
  }

  /** Call with the fingers as they are tracked, before they are posed round what they hold. */
  read({ hands, time, rig, scale }: TrackingSample, xrFrame: XRFrame | undefined): void {
    const { palm } = this;
    const hand = hands[this.side];
    const { kind, position, rotation, isUsable } = hand.wrist;
    const isTracked = xrFrame && isUsable && (kind === TrackerKind.hand || kind === TrackerKind.controller);
    if (!isTracked || kind !== this.kind) this.velocity.clear();
    this.kind = isTracked ? kind : TrackerKind.lost;
    if (!isTracked) {
      if (!xrFrame || time - this.seenAt > LOST_MS) this.isClosed = false;
      return;
    }
    this.seenAt = time;
    if (kind === TrackerKind.hand) this.isClosed = this.grasp.update(hand);
    else this.isClosed = squeezeOf(xrFrame, this.side) > (this.isClosed ? SQUEEZED.ends : SQUEEZED.starts);
    vec3.transform(palm.position, position, quat.normalize(palm.rotation, rotation), PALM);
    this.velocity.add(time, palm);
    vec3.transform(this.position, rig.position, rig.rotation, vec3.scale(lever, palm.position, scale));
  }

  /** Call once the avatars have their poses. */
  update(sample: TrackingSample): void {
    const { isClosed, wasClosed } = this;
    const { host, hands } = this.context;
    this.wasClosed = isClosed;
    if (!isClosed) return wasClosed ? this.letGo(sample) : undefined;
    if (!wasClosed) {
      this.closedAt = sample.time;
      // What the app put in this hand is let go of like anything else.
      this.object = hands.heldBy(this.side);
    }
    const isLooking = this.object ? this.isWaiting : sample.time - this.closedAt <= CATCH_MS;
    if (!isLooking || this.kind === TrackerKind.lost || !host.palm(host.localId(), HANDS[this.side], drawn))
      return;
    const reach = this.settings.handReach * sample.scale;
    const object = this.object ?? this.nearest(reach);
    if (!object) return;
    this.object = object;
    this.isWaiting = !object.canGrab;
    // One that its holder has let go of may have begun to fall.
    if (object.canGrab && this.distanceTo(object) <= 2 * reach) this.take(object, sample.scale);
  }

  /** Lets go without a throw. */
  dispose(sample: TrackingSample): void {
    this.velocity.clear();
    this.letGo(sample);
  }

  /** An avatar's hand may be some way from the wearer's own, and either can touch. */
  private distanceTo(object: PageObject): number {
    const shape = this.context.bindings.shapeOf(object);
    const place = object.view.update();
    if (place.isHidden) return Infinity;
    return Math.min(shape.distanceTo(place, drawn.position), shape.distanceTo(place, this.position));
  }

  private nearest(reach: number): PageObject | undefined {
    let nearest: PageObject | undefined;
    let least = Infinity;
    for (const object of this.context.objects) {
      const distance = this.distanceTo(object);
      if (distance > reach || object.locked || !this.settings.filter(object)) continue;
      // Among those that the hand is inside, the nearest origin decides.
      const rank = distance + 0.1 * vec3.distance(object.view.position, this.position);
      if (rank < least) [nearest, least] = [object, rank];
    }
    return nearest;
  }

  private take(object: PageObject, scale: number): void {
    const hand = HANDS[this.side];
    const shape = this.context.bindings.shapeOf(object);
    const bothHands = isInHand(object, HANDS[1 - this.side]) && shape.takesBothHands(scale);
    const offset = bothHands
      ? 'keep'
      : shape.offsetByTouch(this.context.roster.local, hand, object.view.update(), drawn);
    change(object, () => object.grab(hand, { offset, bothHands }));
  }

  private letGo({ rig, scale }: TrackingSample): void {
    const { object } = this;
    const hand = HANDS[this.side];
    this.object = undefined;
    this.isWaiting = false;
    if (!object || !isInHand(object, hand)) return;
    const { linear, angular } = this.velocity.estimate();
    const isThrow = vec3.length(linear) > SLOWEST_THROW;
    vec3.rotate(spin, rig.rotation, angular);
    vec3.scale(velocity, vec3.rotate(velocity, rig.rotation, linear), scale);
    // A flick of the wrist throws what sticks out of the hand.
    const { host } = this.context;
    if (host.palm(host.localId(), hand, drawn)) {
      vec3.subtract(lever, object.view.update().position, drawn.position);
      vec3.add(velocity, velocity, vec3.cross(lever, spin, lever));
    }
    const limit = (speed: number): number => clamp(speed, -MAX_OBJECT_SPEED, MAX_OBJECT_SPEED);
    const flight = isThrow && { velocity: velocity.map(limit), angularVelocity: spin.map(limit) };
    // It is refused if someone has taken it meanwhile.
    object.release({ hand, ...flight }).catch(() => {});
  }
}
