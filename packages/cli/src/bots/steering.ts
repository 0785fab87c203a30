import { checkedSeat, inRange, quat, vec3, type Seat, type SeatOptions, type Vec3 } from '@kinroom/core';
import {
  SIT_SECONDS,
  STAND_SECONDS,
  SeatsModel,
  type HandName,
  type HandPose,
  type Session,
  type TopicClient,
} from '@kinroom/solver-worker';
import type { SharedObjects } from '@kinroom/solver-worker/objects';
import { BODY_RADIUS, FloorMap, checkedPoint, type BotPoint, type Obstacle } from './body/floor-map.ts';
import { startingPoint } from './body/starting-point.ts';
import { SteeredBody } from './body/steered-body.ts';
import { headingTo, type Walk } from './body/walker.ts';
import type { BotMember } from './bot-member.ts';
import type { WalkOptions } from './bot-options.ts';
import { everyonesHips, eyesOf, hipsOf } from './member-positions.ts';
import type { Performer } from './performer.ts';
import { steppedScript } from './pose-scripts.ts';

/** Metres and seconds, for a bot of ordinary size. */
const WALKING_SPEED = 1.1;
const FASTEST = 4;
const TALKING_DISTANCE = 1;
/** Where someone stands to sit down, from the middle of the seat. */
const BEFORE_SEAT = 0.42;
/** A walk that ends farther than this from its goal ends facing it. */
const SHORT_OF_GOAL = 0.2;
const HANDS: readonly HandName[] = ['leftHand', 'rightHand'];

const isMember = (target: unknown): target is BotMember =>
  typeof target === 'object' && target !== null && 'sessionId' in target;

/** A heading in the API is 0 for +Z, and the walker's is 0 for -Z. */
const rigHeading = (heading: number | undefined): number | undefined =>
  heading === undefined ? undefined : inRange('heading', heading, -1e5, 1e5) + Math.PI;

/** Joins a bot's steered body to its room: to the people, seats and objects there, and to its stream of poses. */
export class Steering {
  readonly body: SteeredBody;
  readonly seats: SeatsModel;
  /** Where the others stand. */
  people = (): readonly Vec3[] => everyonesHips(this.session, this.body.platform);
  private readonly session: Session;
  private readonly performer: Performer;
  private given: readonly Obstacle[] = [];
  /** The performance that sends the body's poses, while there is one. */
  private running: Promise<void> | undefined;
  /** Counts the calls that say where to be. One that finds a later count has been replaced. */
  private order = 0;
  private waits: { until: number; resolve: () => void }[] = [];
  private clock = 0;
  private seatChangedAt = -Infinity;

  constructor(
    session: Session,
    performer: Performer,
    topics: TopicClient,
    objects: SharedObjects<BotMember>,
  ) {
    this.session = session;
    this.performer = performer;
    this.body = new SteeredBody(session.connection.id);
    this.body.walker.people = () => this.people();
    this.seats = new SeatsModel(topics, (member, seat) => member === 'own' && this.handleSeat(seat));
    topics.follow('seats', this.seats);
    for (const type of ['spawn', 'grab', 'release', 'remove'] as const)
      objects.on(type, () => this.carry(objects));
  }

  get obstacles(): readonly Obstacle[] {
    return this.given;
  }

  set obstacles(obstacles: readonly Obstacle[]) {
    const { walker } = this.body;
    walker.map = new FloorMap(obstacles, BODY_RADIUS * walker.scale);
    this.given = [...obstacles];
  }

  get position(): [x: number, y: number, z: number] | undefined {
    const place = this.running ? this.body.walker.position : this.performer.floorPoint();
    return place && [place[0], place[1], place[2]];
  }

  moveTo(position: BotPoint, heading?: number, platform = 0): void {
    const [point, turned] = [checkedPoint(position, 'position'), rigHeading(heading)];
    this.start();
    this.order++;
    this.body.teleport(point, turned, platform);
    this.giveUpSeat();
  }

  async walkTo(target: BotPoint | BotMember, options: WalkOptions = {}): Promise<boolean> {
    const { walker } = this.body;
    const goal = isMember(target)
      ? this.follower(target)
      : constant(checkedPoint(target, 'a place to walk to'));
    const turned = rigHeading(options.heading);
    this.start();
    const { scale } = walker;
    const speed = scale * inRange('speed', options.speed ?? WALKING_SPEED, 0.1, FASTEST);
    const distance = inRange(
      'distance',
      options.distance ?? (isMember(target) ? TALKING_DISTANCE * Math.max(scale, target.scale) : 0),
      0,
      1e5,
    );
    const heading = (): number | undefined =>
      turned ??
      (distance > 0 || !walker.map.isFree(goal())
        ? facing(walker.position, goal(), SHORT_OF_GOAL * scale)
        : undefined);
    const order = ++this.order;
    if (this.body.isOnSeat) await this.rise();
    return this.walk(order, { goal, speed, distance, heading });
  }

  lookAt(target?: BotPoint | BotMember): void {
    const { body } = this;
    const eyes = vec3.create();
    const look = isMember(target)
      ? () => this.eyesOf(target.id, eyes)
      : target && constant(checkedPoint(target, 'a place to look at'));
    if (look) this.start();
    body.looker.target = look;
  }

  setHand(hand: HandName, pose?: HandPose): void {
    this.body.setHand(hand, pose);
    if (pose) this.start();
  }

  async sit(given: SeatOptions): Promise<boolean> {
    const { body, seats } = this;
    const seat = checkedSeat(given, this.position?.[1]);
    if (this.isTaken(seat.id)) throw new Error(`the seat ${JSON.stringify(seat.id)} is taken`);
    this.start();
    const order = ++this.order;
    if (seats.own?.id !== seat.id) {
      if (body.isOnSeat) await this.rise();
      if (seat.platform === body.platform && !(await this.approach(order, seat))) return false;
    }
    await seats.sit(seat);
    await this.waitUntil(this.seatChangedAt + SIT_SECONDS);
    return this.isCurrent(order) && seats.own !== undefined;
  }

  async stand(): Promise<void> {
    this.order++;
    this.body.walker.start();
    await this.rise();
  }

  eyesOf(id: number, out = vec3.create()): Vec3 | undefined {
    return eyesOf(out, this.session, id, this.body.platform);
  }

  isTaken(id: string): boolean {
    return [...this.seats.others.values()].some((seat) => seat.id === id);
  }

  /** Slows to a stop. Returns false if something else is moving the bot. */
  halt(): boolean {
    this.order++;
    this.body.walker.start();
    return this.running !== undefined;
  }

  /** Call before another performance starts. */
  handOver(): void {
    this.end();
    this.giveUpSeat();
  }

  /** Takes over from any other performance, where that left the bot. */
  start(): void {
    const { body, performer } = this;
    performer.check();
    if (this.running) return;
    const last = performer.last;
    this.followScale();
    if (last)
      body.teleport(performer.floorPoint()!, quat.heading(last.rotations[0]) + Math.PI, last.platform);
    else body.teleport(startingPoint(this.session.connection.id, body.walker, this.people()), Math.PI);
    const running = (this.running = performer.run(
      () => steppedScript((seconds) => this.advance(seconds)),
      {},
    ));
    const end = (): unknown => this.running === running && this.end();
    running.then(end, end);
  }

  private end(): void {
    this.running = undefined;
    this.halt();
    this.body.looker.target = undefined;
    for (const { resolve } of this.waits.splice(0)) resolve();
  }

  private advance(seconds: number): ReturnType<SteeredBody['advance']> {
    this.followScale();
    const pose = this.body.advance(seconds);
    this.clock += seconds;
    while (this.waits[0]?.until < this.clock) this.waits.shift()!.resolve();
    return pose;
  }

  private followScale(): void {
    const { walker } = this.body;
    const { scale = 1 } = this.performer;
    if (scale === walker.scale) return;
    walker.scale = scale;
    this.obstacles = this.given;
  }

  /** While they are not shown, it gives where they last were. */
  private follower({ id, name }: BotMember): () => Vec3 {
    let last = hipsOf(this.session, id, this.body.platform);
    const goal = (): Vec3 => {
      if (!this.session.members.has(id)) throw new Error(`${JSON.stringify(name)} has left the room`);
      return (last = hipsOf(this.session, id, this.body.platform) ?? last)!;
    };
    if (!goal())
      throw new Error(
        `the bot does not see ${JSON.stringify(name)}: they have no pose yet, are blocked, or ride another platform`,
      );
    return goal;
  }

  private async walk(order: number, walk: Omit<Walk, 'end'>): Promise<boolean> {
    if (!this.isCurrent(order)) return false;
    const outcome = await new Promise<boolean | Error>((end) => this.body.walker.start({ ...walk, end }));
    if (outcome instanceof Error) throw outcome;
    return this.isCurrent(order) && outcome;
  }

  /** Walks up to the seat, and backs onto the spot in front of it. */
  private async approach(order: number, { position, heading }: Seat): Promise<boolean> {
    const { position: own, scale } = this.body.walker;
    const front = vec3.addScaled(
      vec3.create(),
      vec3.from(position),
      vec3.create(Math.sin(heading), 0, Math.cos(heading)),
      BEFORE_SEAT * scale,
    );
    const walk = {
      goal: constant(front),
      speed: WALKING_SPEED * scale,
      distance: 0,
      heading: () => heading + Math.PI,
    };
    if (!(await this.walk(order, walk))) return false;
    if (vec3.flatDistance(own, front) > 2 * scale)
      throw new Error('there is no way to the seat round the obstacles');
    return this.walk(order, { ...walk, isDirect: true });
  }

  private async rise(): Promise<void> {
    this.session.lost.throwIfAborted();
    if (this.seats.own) await this.seats.stand();
    if (this.body.isOnSeat) await this.waitUntil(this.seatChangedAt + STAND_SECONDS + 0.1);
  }

  /** A seat that the room has locked stays the bot's. */
  private giveUpSeat(): void {
    if (this.seats.own) this.seats.stand().catch(() => {});
  }

  private handleSeat(seat: Seat | undefined): void {
    this.seatChangedAt = this.clock;
    if (!seat) return this.body.stand();
    if (!this.performer.canPerform) return;
    this.start();
    this.body.sit(seat);
  }

  private carry(objects: SharedObjects<BotMember>): void {
    const held = [...objects].filter(({ holder }) => holder?.id === this.session.connection.id);
    for (const hand of HANDS) {
      const object = held.find(({ hands }) => hands.includes(hand));
      const grip = object?.settings.radius;
      this.body.hands.set(
        hand,
        object && { gesture: 'carry', ...(grip && { fingers: { grip } }) },
        'holding',
      );
    }
    // A performance in progress keeps the arms.
    if (held.length > 0 && this.performer.canPerform && !this.performer.isBusy) this.start();
  }

  private waitUntil(until: number): Promise<void> {
    return new Promise((resolve) => {
      if (!this.running) return resolve();
      this.waits.push({ until, resolve });
      this.waits.sort((a, b) => a.until - b.until);
    });
  }

  /** Throws if the connection is lost. */
  private isCurrent(order: number): boolean {
    this.session.lost.throwIfAborted();
    return order === this.order;
  }
}

const constant = (point: Vec3) => (): Vec3 => point;

const facing = (from: Vec3, to: Vec3, least: number): number | undefined =>
  vec3.flatDistance(from, to) > least ? headingTo(from, to) : undefined;
