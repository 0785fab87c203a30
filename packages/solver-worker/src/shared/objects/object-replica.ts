import {
  DEFAULT_OBJECT_SETTINGS,
  MAX_OBJECT_METRES,
  MAX_OBJECT_SPEED,
  clamp,
  createRigidTransform,
  otherHand,
  parseObjectData,
  quat,
  readFlight,
  readGrip,
  readLocation,
  readRotation,
  readVector,
  vec3,
  writeObjectData,
  type Flight,
  type FloorAt,
  type RigidTransform,
  type Grip,
  type HandName,
  type Location,
  type ObjectChange,
  type ObjectRequest,
  type ObjectSettings,
  type ObjectState,
  type PlaceOptions,
  type Placement,
  type Transform,
  type Vec3,
} from '@kinroom/core';
import type { ObjectHost } from './host.ts';
import { ObjectView } from './object-view.ts';
import type { ObjectRequests } from './requests.ts';
import type { GrabOptions, MoveOptions, ReleaseOptions, SharedObject, SharedObjectEvents } from './types.ts';

/** An object that an app has stopped moving rests after this long. */
const IDLE_MS = 1000;
/** After the room has refused to let this client move an object, it does not ask again for this long. */
const REFUSED_MS = 500;

const WORLD = createRigidTransform();
const space = createRigidTransform();
const local = createRigidTransform();
const point = vec3.create();
const pace = vec3.create();
const given = { position: [0, 0, 0], rotation: [0, 0, 0, 1], velocity: [0, 0, 0] };

/** What the objects of one client share. */
export interface ReplicaContext<Member> {
  readonly host: ObjectHost<Member>;
  readonly requests: ObjectRequests;
  floorHeight(position: Vec3): number | undefined;
  /** Returns whether it has changed the position or the velocity. */
  collide(position: Vec3, velocity: Vec3, object: SharedObject<Member>): boolean;
  emit(type: keyof SharedObjectEvents<Member>, object: SharedObject<Member>): void;
  /** This client has begun to move it. */
  stream(object: ObjectReplica<Member>): void;
}

const holderOf = ({ grip, by }: Placement): number => (grip ? by : 0);
const handsOf = ({ grip }: Placement): HandName[] =>
  !grip ? [] : grip.second ? [grip.hand, otherHand(grip.hand)] : [grip.hand];

/** A client's copy of one object: the room's word on it, and over that what the client has asked for since. */
export class ObjectReplica<Member> implements SharedObject<Member> {
  readonly id: string;
  number: number;
  readonly settings: ObjectSettings;
  readonly view: ObjectView;
  data: unknown;
  /** The room's placement, or this client's own while the room has yet to answer. */
  placement: Placement;
  private readonly context: ReplicaContext<Member>;
  private readonly state: ObjectState;
  private unanswered = 0;
  private refusedAt = -Infinity;

  constructor(context: ReplicaContext<Member>, state: ObjectState) {
    this.context = context;
    this.state = state;
    this.id = state.id;
    this.number = state.number;
    this.settings = { ...DEFAULT_OBJECT_SETTINGS, ...state.settings };
    this.data = parseObjectData(state.data);
    this.placement = state.placement;
    this.view = new ObjectView(context.host, this, this.floorAt, state.placement);
  }

  get holder(): Member | undefined {
    return this.placement.grip && this.context.host.member(this.placement.by);
  }

  get hands(): HandName[] {
    return handsOf(this.placement);
  }

  get isMine(): boolean {
    const { by, grip, flight } = this.placement;
    return (grip ?? flight) !== undefined && by === this.context.host.localId();
  }

  get isMoving(): boolean {
    return this.placement.flight !== undefined;
  }

  get canGrab(): boolean {
    const { locked, offer } = this.state;
    const isOffered = offer === true || offer === this.context.host.localId();
    return !locked && (!this.placement.grip || this.isMine || this.settings.takeable || isOffered);
  }

  get locked(): boolean {
    return this.state.locked;
  }

  get platform(): number {
    return this.placement.platform;
  }

  get position(): [number, number, number] {
    return [...this.view.update().position] as [number, number, number];
  }

  get rotation(): [number, number, number, number] {
    return [...this.view.update().rotation] as [number, number, number, number];
  }

  get velocity(): [number, number, number] {
    return [...this.view.update().velocity] as [number, number, number];
  }

  async grab(hand: HandName = 'rightHand', options: GrabOptions = {}): Promise<void> {
    const grip = this.gripFor(hand, options);
    const { id, placement } = this;
    const stamp = this.stamp();
    const request = { action: 'grab', id, time: stamp.time, from: holderOf(placement), grip } as const;
    // The room is asked even so, since its holder may just have let go.
    if (!this.canGrab) return this.context.requests.send(request);
    return this.predict({ ...this.shownIn(placement.platform), ...stamp, grip }, request);
  }

  async release(options: ReleaseOptions = {}): Promise<void> {
    const { grip } = this.placement;
    if (!grip || !this.isMine) throw new Error(`you do not hold ${JSON.stringify(this.id)}`);
    const { velocity, angularVelocity: spin, hand, platform = this.context.host.localPlatform() } = options;
    if (hand !== undefined && !this.hands.includes(hand))
      throw new Error(`${JSON.stringify(this.id)} is not in your ${hand}`);
    if (hand && grip.second) return this.grab(otherHand(hand), { offset: 'keep' });
    const location = readLocation(this.shownIn(platform));
    if (!velocity && !this.settings.falls) return this.put('release', location);
    const flight = readFlight({ velocity, spin, falls: true });
    for (const vector of [flight.velocity, flight.spin]) {
      point.set(vector);
      vec3.unrotate(point, this.spaceOf(platform).rotation, point);
      for (let axis = 0; axis < 3; axis++) vector[axis] = limitSpeed(point[axis]);
    }
    return this.put('release', location, flight);
  }

  async offer(to: Member | boolean = true): Promise<void> {
    const taker = typeof to === 'boolean' ? to : (to as { id: number }).id;
    return this.context.requests.send({ action: 'offer', id: this.id, to: taker });
  }

  async place(options: PlaceOptions = {}): Promise<void> {
    // A position with no platform is in the world.
    const { platform = options.position ? 0 : this.platform } = options;
    return this.put(this.isMine ? 'release' : 'move', readLocation(options, this.shownIn(platform)));
  }

  move({ position, rotation, velocity }: MoveOptions): boolean {
    readVector(position, 'position', MAX_OBJECT_METRES, given.position);
    if (rotation) readRotation(rotation, given.rotation);
    // An engine may overshoot for a step, which is no cause to throw.
    if (velocity) readVector(velocity, 'velocity', Number.MAX_VALUE, given.velocity);
    const { host } = this.context;
    const { grip, flight, platform } = this.placement;
    const isRefused = this.locked || host.clock.now() - this.refusedAt < REFUSED_MS;
    if (grip || (flight ? !this.isMine : isRefused)) return false;

    local.position.set(given.position);
    local.rotation.set(rotation ? given.rotation : this.view.update().rotation);
    const frame = this.spaceOf(platform);
    const motion = this.view.ownMotion;
    const now = host.now();
    const seconds = (now - motion.time) / 1000;
    vec3.untransform(point, frame.position, frame.rotation, local.position);
    if (velocity) {
      motion.velocity.set(given.velocity);
      vec3.unrotate(motion.velocity, frame.rotation, motion.velocity);
    } else if (!flight) motion.velocity.fill(0);
    else if (seconds > 0.001)
      vec3.scale(motion.velocity, vec3.subtract(motion.velocity, point, motion.position), 1 / seconds);
    for (let axis = 0; axis < 3; axis++) motion.velocity[axis] = limitSpeed(motion.velocity[axis]);
    vec3.copy(motion.position, point);
    quat.relative(motion.rotation, frame.rotation, local.rotation);
    motion.time = now;
    motion.falls = motion.isResting = false;
    if (!flight)
      this.put('move', motion.location(platform), readFlight({ velocity: motion.velocity })).catch(() => {
        this.refusedAt = host.clock.now();
      });
    return true;
  }

  async setData(data: unknown): Promise<void> {
    return this.context.requests.send({ action: 'data', id: this.id, data: writeObjectData(data) });
  }

  remove(): Promise<void> {
    return this.context.requests.send({ action: 'remove', id: this.id });
  }

  /** Takes the room's word. */
  apply(change: ObjectChange): void {
    const { state } = this;
    const { data = state.data, locked = state.locked, offer = state.offer, placement } = change;
    const isChanged = data !== state.data || locked !== state.locked || offer !== state.offer;
    if (data !== state.data) this.data = parseObjectData(data);
    Object.assign(state, { data, locked, offer });
    if (placement) state.placement = placement;
    if (placement && this.unanswered === 0) {
      this.view.schedule(placement);
      this.setPlacement(placement);
    }
    if (isChanged) this.context.emit('change', this);
  }

  /** Whether a snapshot's state for its id can be taken, since what is fixed about it is the same. */
  isSameAs(state: ObjectState | undefined): boolean {
    return JSON.stringify(state?.settings) === JSON.stringify(this.state.settings);
  }

  /** Takes a snapshot's state, whose times may be on another clock. */
  reset({ placement, ...state }: ObjectState): void {
    this.number = state.number;
    this.state.placement = placement;
    this.view.show(placement);
    if (this.isMoving || JSON.stringify(placement) !== JSON.stringify(this.placement))
      this.setPlacement(placement);
    this.apply(state);
  }

  /** Steps the flight that this client runs. False once there is none. */
  fly(): boolean {
    if (!this.isMine || !this.isMoving) return false;
    const motion = this.view.update().ownMotion;
    if (motion.falls ? !motion.isResting : this.context.host.now() - motion.time < IDLE_MS) return true;
    // It is refused if someone has caught it meanwhile.
    this.put('release', motion.location(this.platform)).catch(() => {});
    return false;
  }

  private readonly floorAt: FloorAt = (position, velocity) => {
    const frame = this.spaceOf(this.view.shown.platform);
    vec3.transform(point, frame.position, frame.rotation, position);
    if (this.context.collide(point, vec3.rotate(pace, frame.rotation, velocity), this)) {
      vec3.untransform(position, frame.position, frame.rotation, point);
      vec3.untransform(velocity, vec3.ZERO, frame.rotation, pace);
    }
    const height = this.context.floorHeight(point);
    return Number.isFinite(height) ? position[1] + height! - point[1] : undefined;
  };

  private gripFor(hand: HandName, { offset, bothHands }: GrabOptions): Grip {
    const { host } = this.context;
    const grip = readGrip({ ...(offset !== 'keep' && offset), hand });
    const held = this.isMine ? this.placement.grip : undefined;
    const shown = this.view.update();
    const inPalm = (which: HandName): Transform | undefined =>
      host.palm(host.localId(), which, space) ? relativeTo(space, shown) : undefined;
    if (!bothHands || !held || held.hand === hand)
      return offset === 'keep' ? readGrip({ ...inPalm(hand), hand }) : grip;
    // The second hand holds the point of the object at which it is, or else the one that its offset puts in its palm.
    const { position, rotation } = (offset ?? 'keep') === 'keep' ? (inPalm(hand) ?? grip) : grip;
    const second = vec3.untransform(point, vec3.from(position), quat.from(rotation), vec3.ZERO);
    return readGrip({ ...held, second });
  }

  private spaceOf(platform: number): RigidTransform {
    return platform !== 0 && this.context.host.platform(platform, space) ? space : WORLD;
  }

  private shownIn(platform: number): Location {
    const shown = this.view.update();
    return { ...relativeTo(this.spaceOf(platform), shown), platform };
  }

  private stamp(): Pick<Placement, 'time' | 'by'> {
    const { host } = this.context;
    return { time: Math.round(host.now()), by: host.localId() };
  }

  private put(action: 'release' | 'move', location: Location, flight?: Flight): Promise<void> {
    const { time, by } = this.stamp();
    const placement = { ...location, time, ...(flight && { flight }) };
    const request = { action, id: this.id, ...placement };
    const isFree = !this.locked && !this.placement.grip && !this.isMoving;
    if (!this.isMine && !isFree) return this.context.requests.send(request);
    if (flight) {
      this.view.ownMotion.start({ ...placement, by });
      this.context.stream(this);
    }
    return this.predict({ ...placement, by }, request);
  }

  /** Shows a placement until the room has answered all that was asked, and from then on what the room says. */
  private async predict(placement: Placement, request: ObjectRequest): Promise<void> {
    this.unanswered++;
    const answered = this.context.requests.send(request);
    this.view.show(placement);
    this.setPlacement(placement);
    try {
      await answered;
    } finally {
      if (--this.unanswered === 0) this.reconcile();
    }
  }

  private reconcile(): void {
    const { placement } = this.state;
    const predicted = this.placement;
    const isAsPredicted =
      placement.by === predicted.by &&
      !placement.grip === !predicted.grip &&
      !placement.flight === !predicted.flight;
    if (!isAsPredicted) this.view.schedule(placement);
    else this.view.shown = placement;
    if (isAsPredicted) this.placement = placement;
    else this.setPlacement(placement);
  }

  private setPlacement(placement: Placement): void {
    const { context } = this;
    const old = this.placement;
    this.placement = placement;
    if (placement.grip) {
      if (holderOf(old) !== placement.by || handsOf(old).join() !== this.hands.join())
        context.emit('grab', this);
      return;
    }
    if (old.grip) context.emit('release', this);
    if (!placement.flight && this.placement === placement) context.emit('rest', this);
  }
}

const limitSpeed = (speed: number): number => clamp(speed, -MAX_OBJECT_SPEED, MAX_OBJECT_SPEED) || 0;

function relativeTo(frame: RigidTransform, world: RigidTransform): Transform {
  return {
    position: [...vec3.untransform(vec3.create(), frame.position, frame.rotation, world.position)],
    rotation: [...quat.relative(quat.create(), frame.rotation, world.rotation)],
  };
}
