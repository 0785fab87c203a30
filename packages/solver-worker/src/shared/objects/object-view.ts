import {
  Fall,
  applyGrip,
  clamp,
  createRigidTransform,
  otherHand,
  quat,
  smoothstep,
  vec3,
  type FloorAt,
  type RigidTransform,
  type Grip,
  type MotionSample,
  type ObjectSettings,
  type Placement,
} from '@kinroom/core';
import { FlightPlayout } from './flight-playout.ts';
import type { ObjectHost } from './host.ts';

/** The playout delay for the server, and for a member whose body is not shown. */
const DEFAULT_DELAY_MS = 100;
/** Changes do not wait for a body whose time stands still, as on a page that draws no frames. */
const LONGEST_WAIT_MS = 2500;
const MAX_WAITING = 32;
/** Error smoothing: a jump of up to `FARTHEST_BLEND` metres is spread over this long. */
const BLEND_MS = 150;
const FARTHEST_BLEND = 2;

const palm = createRigidTransform();
const secondPalm = createRigidTransform();
const space = createRigidTransform();
const rotationBefore = quat.create();
const turn = quat.create();
const wayBack = vec3.create();

const fitted: Grip = { hand: 'rightHand', position: [], rotation: [] };

const hasOffset = ({ position, rotation }: Grip): boolean =>
  position[0] !== 0 || position[1] !== 0 || position[2] !== 0 || rotation[3] !== 1;
const isAtRest = ({ grip, flight }: Placement): boolean => !grip && !flight;

/**
 * Where one object is shown. What others do to it waits until their bodies are shown at that time, so that it leaves a
 * hand as the hand opens.
 */
export class ObjectView implements RigidTransform {
  /** In the world, as of the last `update`. */
  readonly position = vec3.create();
  readonly rotation = quat.create();
  readonly velocity = vec3.create();
  /** The placement that is shown, which may be older than the room's. */
  shown: Placement;
  /** Whether it is in a hand that is not shown. It then stays where it was. */
  isHidden = false;
  private readonly host: ObjectHost<unknown>;
  private readonly id: string;
  private readonly settings: ObjectSettings;
  private readonly floorAt: FloorAt;
  private readonly due: { placement: Placement; arrivedAt: number }[] = [];
  private playout: FlightPlayout | undefined;
  private body: Fall | undefined;
  private readonly error = createRigidTransform();
  private errorAt = -Infinity;
  /** Where the blend began. */
  private readonly origin = vec3.create();

  constructor(
    host: ObjectHost<unknown>,
    { id, settings }: { id: string; settings: ObjectSettings },
    floorAt: FloorAt,
    placement: Placement,
  ) {
    this.host = host;
    this.id = id;
    this.settings = settings;
    this.floorAt = floorAt;
    this.shown = placement;
    this.show(placement);
  }

  /** Its motion while this client moves it. */
  get ownMotion(): Fall {
    return (this.body ??= new Fall());
  }

  /** Whether it stays where the last `update` put it, until another placement is shown. */
  get isStill(): boolean {
    const { shown } = this;
    return this.due.length === 0 && this.errorAt === -Infinity && shown.platform === 0 && isAtRest(shown);
  }

  /** Shows a placement at once. */
  show(placement: Placement): void {
    this.due.length = 0;
    this.errorAt = -Infinity;
    this.playout = undefined;
    this.begin(placement);
    this.locateAt(placement);
  }

  /** Eases it from there to where it belongs. */
  blendFrom({ position, rotation }: RigidTransform): void {
    vec3.copy(this.position, position);
    quat.copy(this.rotation, rotation);
    this.blendFromHere(this.host.now());
  }

  /** Shows a placement when its time comes. */
  schedule(placement: Placement): void {
    this.update();
    if (this.due.length === 0 && isAtRest(this.shown) && isAtRest(placement)) this.show(placement);
    else this.due.push({ placement, arrivedAt: this.host.now() });
  }

  addSample(sample: MotionSample): void {
    const playout = (this.playout ??= new FlightPlayout());
    this.update();
    const isGuessing = this.shown.flight !== undefined && playout.isGuessing;
    playout.add(sample);
    if (isGuessing) this.blendFromHere(this.host.now());
  }

  update(): this {
    const { due, host } = this;
    const now = host.now();
    this.locate();
    this.addError(now);
    while (due.length > 0) {
      const { placement, arrivedAt } = due[0];
      const overdue = this.timeOf(placement.by) - placement.time;
      const hasWaited = now - arrivedAt > LONGEST_WAIT_MS || due.length > MAX_WAITING;
      if (overdue < 0 && placement.by !== host.localId() && !hasWaited) break;
      due.shift();
      this.begin(placement);
      this.blendFromHere(Math.max(arrivedAt, now - Math.max(0, overdue)));
    }
    return this;
  }

  private begin(placement: Placement): void {
    this.shown = placement;
    if (placement.flight && placement.by !== this.host.localId())
      (this.playout ??= new FlightPlayout()).start(placement);
  }

  private timeOf(id: number): number {
    const { host } = this;
    return id === host.localId() ? host.now() : (host.shownTime(id) ?? host.now() - DEFAULT_DELAY_MS);
  }

  /** Moves to where it now belongs, and keeps the difference as an error that fades from `time` on. */
  private blendFromHere(time: number): void {
    const { position, rotation, error, origin, isHidden } = this;
    vec3.copy(origin, position);
    quat.copy(rotationBefore, rotation);
    this.locate();
    vec3.subtract(error.position, origin, position);
    quat.divide(error.rotation, rotationBefore, rotation);
    const isSmooth = !isHidden && !this.isHidden && vec3.length(error.position) < FARTHEST_BLEND;
    this.errorAt = isSmooth ? time : -Infinity;
    this.addError(this.host.now());
  }

  private addError(now: number): void {
    if (now - this.errorAt >= BLEND_MS) this.errorAt = -Infinity;
    if (this.errorAt === -Infinity || this.isHidden) return;
    const { position, rotation, error } = this;
    const left = 1 - smoothstep(0, BLEND_MS, now - this.errorAt);
    vec3.addScaled(position, position, error.position, left * (this.shown.grip ? this.shareToCome() : 1));
    quat.multiply(rotation, quat.slerp(turn, quat.IDENTITY, error.rotation, left), rotation);
  }

  /** How much of the error a hand has yet to close. One that jumps to the object must not push it on ahead. */
  private shareToCome(): number {
    const { position: error } = this.error;
    const along = vec3.dot(vec3.subtract(wayBack, this.origin, this.position), error);
    return clamp(along / vec3.dot(error, error), 0, 1) || 0;
  }

  private locate(): void {
    const { shown, settings, floorAt } = this;
    this.velocity.fill(0);
    this.isHidden = shown.grip !== undefined && !this.locateInHand(shown.by, shown.grip);
    if (shown.grip) return;
    if (!shown.flight) return this.locateAt(shown);
    let motion;
    if (shown.by === this.host.localId() || !this.playout) {
      motion = this.ownMotion;
      if (motion.falls) motion.advance(this.host.now(), settings, floorAt);
    } else {
      const end = this.due.length > 0 ? this.due[0].placement.time : Infinity;
      motion = this.playout.sample(this.timeOf(shown.by), end, settings, floorAt);
    }
    vec3.copy(this.velocity, motion.velocity);
    this.locateAt(motion);
  }

  private locateInHand(id: number, grip: Grip): boolean {
    const { host } = this;
    if (!host.palm(id, grip.hand, palm)) return false;
    const hasSecond = grip.second !== undefined && host.palm(id, otherHand(grip.hand), secondPalm);
    const { position, rotation } = (hasOffset(grip) ? undefined : host.fit?.(this.id, id, grip.hand)) ?? grip;
    fitted.position = position;
    fitted.rotation = rotation;
    fitted.second = grip.second;
    applyGrip(fitted, palm, hasSecond ? secondPalm : undefined, this);
    return true;
  }

  /** From the shown platform's space. */
  private locateAt(local: { position: ArrayLike<number>; rotation: ArrayLike<number> }): void {
    const { position, rotation, velocity, shown } = this;
    position.set(local.position);
    rotation.set(local.rotation);
    if (shown.platform === 0 || !this.host.platform(shown.platform, space)) return;
    vec3.transform(position, space.position, space.rotation, position);
    quat.multiply(rotation, space.rotation, rotation);
    vec3.rotate(velocity, space.rotation, velocity);
  }
}
