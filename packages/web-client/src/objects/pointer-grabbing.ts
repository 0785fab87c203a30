import { createRigidTransform, quat, vec3 } from '@kinroom/core';
import type { HandPose } from '@kinroom/solver-worker';
import { Vector2, type Vector3 } from 'three';
import type { Member } from '../avatar/member.ts';
import { isPlainKey } from '../input/desktop/desktop-controls.ts';
import { listenForClicks } from './clicks.ts';
import { change, type GrabbingContext, type GrabbingSettings } from './grabbing.ts';
import { THUMB_UP } from './holding-hands.ts';
import { HANDS, isInHand } from './base-host.ts';
import type { PageObject } from './page-host.ts';
import { PointerTarget, type PointerScene } from './pointer-target.ts';

/** How long the arm takes to reach out, and to swing for a throw. */
const REACH_MS = 250;
const SWING_MS = 140;
/** How long a hand stays out, to be given something or to give it. */
const HANDOVER_MS = 5000;
/** A throw goes this much above the pointer: metres up for each metre along. */
const LOFT = 0.3;

/** A move of one arm, and what it does when it ends. */
interface Action {
  side: number;
  startsAt: number;
  /** Is asked each frame, with the milliseconds since the start. True ends the action. */
  step(ms: number): boolean;
  /** Runs however it ends. */
  end?(): void;
}

/** Grabs by mouse and touch. A click picks up, puts down or offers, and a long press or a key throws. */
export class PointerGrabbing {
  private readonly view: PointerScene;
  private readonly context: GrabbingContext;
  private readonly settings: GrabbingSettings;
  private readonly subscriptions = new AbortController();
  private action: Action | undefined;
  private isInXr = false;

  constructor(view: PointerScene, context: GrabbingContext, settings: GrabbingSettings) {
    this.view = view;
    this.context = context;
    this.settings = settings;
    const { signal } = this.subscriptions;
    const click = (at: Vector2, isLong: boolean): void => this.click(at, isLong);
    listenForClicks(view.canvas, { click, wantsLongPress: () => this.carryingSide() >= 0 }, signal);
    const press = (event: KeyboardEvent): void => {
      const isThrow = event.code === settings.throwKey && !event.repeat && isPlainKey(event);
      if (isThrow && this.carryingSide() >= 0) this.click(new Vector2(), true);
    };
    window.addEventListener('keydown', press, { signal });
  }

  update(isInXr: boolean): void {
    const { action } = this;
    this.isInXr = isInXr;
    if (action && (isInXr || action.step(this.view.tracking.sample.time - action.startsAt))) this.stop();
  }

  dispose(): void {
    this.subscriptions.abort();
    this.stop();
  }

  /** The right hand comes first. -1 if both are empty. */
  private carryingSide(): number {
    return [1, 0].find((side) => this.context.hands.heldBy(side)) ?? -1;
  }

  private click(at: Vector2, isLong: boolean): void {
    const { hands, roster } = this.context;
    if (this.isInXr || !roster.local.hasPose) return;
    const target = new PointerTarget(at, this.view, this.context, this.settings);
    const side = this.carryingSide();
    if (side < 0) {
      const object = target.object();
      return object ? this.pickUp(object) : this.stop();
    }
    const held = hands.heldBy(side)!;
    if (isLong) return this.throw(side, held, target.ray.direction);
    const member = target.member(held);
    if (member) return this.offer(side, held, member);
    const place = target.surface(held);
    if (place) this.putDown(side, held, place);
  }

  /** If someone else holds it, the hand waits for them to offer it or let go. */
  private pickUp(object: PageObject): void {
    this.start(1, { target: object.position, fingers: 'open' }, (ms) => {
      if (ms < REACH_MS || !object.canGrab) return ms > HANDOVER_MS;
      change(object, () => object.grab('rightHand'));
      return true;
    });
  }

  private putDown(side: number, object: PageObject, place: Vector3): void {
    const { host, bindings } = this.context;
    place.y -= bindings.shapeOf(object).box.min.y;
    this.whileHeld(side, object, { target: place.toArray() }, REACH_MS, () => {
      const { position, rotation } = createRigidTransform();
      place.toArray(position);
      quat.fromAxisAngle(rotation, vec3.Y, quat.heading(object.view.update().rotation));
      const space = createRigidTransform();
      const platform = host.platform(host.localPlatform(), space) ? host.localPlatform() : 0;
      vec3.untransform(position, space.position, space.rotation, position);
      quat.relative(rotation, space.rotation, rotation);
      change(object, () => object.place({ position, rotation, platform }));
    });
  }

  private throw(side: number, object: PageObject, direction: Vector3): void {
    // A giant's throw covers as many of their own paces as anyone's.
    const speed = this.settings.throwSpeed * Math.sqrt(this.context.roster.local.scale);
    const velocity = direction
      .clone()
      .setY(direction.y + LOFT)
      .setLength(speed);
    const swing: HandPose = {
      target: [0.3 * (side - 0.5), 0.1, -0.6],
      space: 'body',
      rotation: THUMB_UP[side],
    };
    this.whileHeld(side, object, swing, SWING_MS, () => void object.release({ velocity }).catch(() => {}));
  }

  private offer(side: number, object: PageObject, member: Member): void {
    const offer = (to: Member | false): void => {
      if (isInHand(object, HANDS[side])) object.offer(to).catch(() => {});
    };
    this.whileHeld(side, object, { target: member.jointPosition('chest').toArray() }, HANDOVER_MS, () => {});
    this.action!.end = () => offer(false);
    offer(member);
  }

  /** Moves the arm for this long and then acts, unless the object leaves the hand first. */
  private whileHeld(
    side: number,
    object: PageObject,
    pose: HandPose,
    lastsMs: number,
    act: () => void,
  ): void {
    this.start(side, pose, (ms) => {
      if (!isInHand(object, HANDS[side])) return true;
      if (ms >= lastsMs) act();
      return ms >= lastsMs;
    });
  }

  private start(side: number, pose: HandPose, step: Action['step']): void {
    this.stop();
    this.action = { side, startsAt: this.view.tracking.sample.time, step };
    this.context.hands.reach(side, pose);
  }

  private stop(): void {
    const { action } = this;
    if (!action) return;
    this.action = undefined;
    this.context.hands.reach(action.side);
    action.end?.();
  }
}
