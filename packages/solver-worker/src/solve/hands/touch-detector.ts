import { clamp, easeAmount, vec3, type Vec3 } from '@kinroom/core';
import { HAND_NAMES, type HandName } from './hand-pose.ts';

/**
 * Two people's hands that have met.
 * @example
 * ```ts
 * room.on('touch', ({ members: [first, second], speed }) => {
 *   if (speed > 1) console.log(`${first.name} slaps hands with ${second.name}`);
 * });
 * ```
 */
export interface HandTouch<Person> {
  /** The two people. Whoever is listening comes first, if they are one. */
  members: [Person, Person];
  /** Which hand of each. */
  hands: [HandName, HandName];
  /** Between the two hands as they met, in the room's space. */
  position: [x: number, y: number, z: number];
  /** How fast the one moved against the other, in metres a second. */
  speed: number;
}

/** Metres from the middle of an unscaled hand: touches begin within the first, and end beyond the second. */
const TOUCH_RADIUS = 0.065;
const PART_RADIUS = 0.11;
/** Metres from the hips, beyond which no hand is. */
const REACH = 1.4;
/** A hand that moves faster than this has been teleported. */
const FASTEST_METRES_A_SECOND = 20;
const VELOCITY_SECONDS = 0.04;

const gap = vec3.create();
const closing = vec3.create();
const point = vec3.create();

class Hand {
  readonly position = vec3.create();
  /** How far it moved in the last frame. */
  readonly step = vec3.create();
  readonly velocity = vec3.create();
}

class Body<Person> {
  readonly person: Person;
  readonly hips = vec3.create();
  readonly hands = [new Hand(), new Hand()];
  scale = 1;
  /** The last frames in which it was added, and in which its hands were read. */
  seenIn = -1;
  readIn = -Infinity;
  /** Its place among those added in that frame. */
  order = 0;

  constructor(person: Person) {
    this.person = person;
  }
}

interface Contact<Person> {
  first: Hand;
  second: Hand;
  touch: HandTouch<Person>;
  heldIn: number;
}

export interface TouchDetectorOptions<Person> {
  /** Writes the middle of a hand. It is asked only of people who are near someone. */
  readHand(out: Vec3, person: Person, side: number): void;
  emit(type: 'touch' | 'touchEnd', touch: HandTouch<Person>): void;
}

/** Finds which people's hands touch. Each frame, `add` everyone who is shown and then call `update`. */
export class TouchDetector<Person> {
  private readonly options: TouchDetectorOptions<Person>;
  private readonly bodies = new Map<Person, Body<Person>>();
  /** By the left edge of their reach, so that each is compared with its neighbours alone. */
  private readonly sorted: Body<Person>[] = [];
  private readonly contacts: Contact<Person>[] = [];
  private frame = 0;
  private added = 0;

  constructor(options: TouchDetectorOptions<Person>) {
    this.options = options;
  }

  /** Of two people, the one who is added first comes first in their events. */
  add(person: Person, hips: Vec3, scale: number): void {
    let body = this.bodies.get(person);
    if (!body) {
      this.bodies.set(person, (body = new Body(person)));
      this.sorted.push(body);
    }
    vec3.copy(body.hips, hips);
    body.scale = scale;
    body.seenIn = this.frame;
    body.order = this.added++;
  }

  update(seconds: number): void {
    const { sorted, contacts } = this;
    const known = contacts.length;
    this.sort();
    for (let i = 0; i < sorted.length; i++) {
      const a = sorted[i];
      for (let j = i + 1; j < sorted.length && leftEdge(sorted[j]) < a.hips[0] + REACH * a.scale; j++) {
        const b = sorted[j];
        if (!(vec3.distance(a.hips, b.hips) < REACH * (a.scale + b.scale))) continue;
        if (a.order < b.order) this.compare(a, b, seconds);
        else this.compare(b, a, seconds);
      }
    }
    const frame = this.frame++;
    this.added = 0;
    for (let i = known; i < contacts.length; i++) this.options.emit('touch', contacts[i].touch);
    for (let i = known - 1; i >= 0; i--)
      if (contacts[i].heldIn !== frame) this.options.emit('touchEnd', contacts.splice(i, 1)[0].touch);
  }

  /** Drops whoever was not added. An insertion sort suits an order that hardly changes. */
  private sort(): void {
    const { sorted } = this;
    let count = 0;
    for (let i = 0; i < sorted.length; i++) {
      const body = sorted[i];
      if (body.seenIn !== this.frame) {
        this.bodies.delete(body.person);
        continue;
      }
      let at = count++;
      for (; at > 0 && leftEdge(sorted[at - 1]) > leftEdge(body); at--) sorted[at] = sorted[at - 1];
      sorted[at] = body;
    }
    sorted.length = count;
  }

  private compare(a: Body<Person>, b: Body<Person>, seconds: number): void {
    this.readHands(a, seconds);
    this.readHands(b, seconds);
    const scales = a.scale + b.scale;
    for (let pair = 0; pair < 4; pair++) {
      const first = a.hands[pair >> 1];
      const second = b.hands[pair & 1];
      vec3.subtract(gap, first.position, second.position);
      const isNear = vec3.length(gap) < PART_RADIUS * scales;
      // Fast hands pass through each other between two frames, so the nearest that they came counts.
      vec3.subtract(closing, first.step, second.step);
      const back = clamp(vec3.dot(gap, closing) / (vec3.dot(closing, closing) || 1), 0, 1);
      const hasMet = vec3.length(vec3.addScaled(gap, gap, closing, -back)) < TOUCH_RADIUS * scales;
      if ((!isNear && !hasMet) || this.hold(first, second) || !hasMet) continue;
      vec3.addScaled(point, first.position, first.step, -back);
      vec3.addScaled(point, point, gap, -a.scale / scales);
      const touch: HandTouch<Person> = {
        members: [a.person, b.person],
        hands: [HAND_NAMES[pair >> 1], HAND_NAMES[pair & 1]],
        position: [point[0], point[1], point[2]],
        speed: vec3.distance(first.velocity, second.velocity),
      };
      this.contacts.push({ first, second, touch, heldIn: this.frame });
    }
  }

  /** Keeps the contact of these hands for another frame. False if they have none. */
  private hold(a: Hand, b: Hand): boolean {
    for (const contact of this.contacts) {
      if (contact.first !== a ? contact.first !== b || contact.second !== a : contact.second !== b) continue;
      contact.heldIn = this.frame;
      return true;
    }
    return false;
  }

  private readHands(body: Body<Person>, seconds: number): void {
    if (body.readIn === this.frame) return;
    const farthest = body.readIn === this.frame - 1 ? FASTEST_METRES_A_SECOND * body.scale * seconds : 0;
    body.readIn = this.frame;
    for (let side = 0; side < 2; side++) {
      const { position, step, velocity } = body.hands[side];
      this.options.readHand(point, body.person, side);
      vec3.subtract(step, point, position);
      vec3.copy(position, point);
      if (vec3.length(step) < farthest)
        vec3.lerp(
          velocity,
          velocity,
          vec3.scale(point, step, 1 / seconds),
          easeAmount(seconds, VELOCITY_SECONDS),
        );
      else if (seconds > 0) vec3.copy(velocity, step.fill(0));
      else step.fill(0);
    }
  }
}

const leftEdge = ({ hips, scale }: Body<unknown>): number => hips[0] - REACH * scale;
