import {
  Joint,
  LEGS,
  allFinite,
  clamp,
  quat,
  smoothstep,
  vec3,
  views,
  DEFAULT_SHAPE,
  Shape,
} from '@kinroom/core';
import { Placement, Tracker } from '../sample.ts';
import type { BodyInput } from '../solver/body-input.ts';
import { Guess, TRUNK_BONES } from '../solver/guess.ts';
import type { Engine } from './engine.ts';
import { Features, LEAD_TICKS, TICK_SECONDS, sizeOf } from './features.ts';
import { Network } from './network.ts';
import {
  CONTACTS_AT,
  POLES_AT,
  POSITION_UNIT,
  TOES_AT,
  TURNED_BONES,
  WRISTS_AT,
  footFreedom,
} from './outputs.ts';
import { PlantedFoot } from './planted-foot.ts';

const VECTOR_COUNT = CONTACTS_AT / 3;
const FEET_AT = 2 * TRUNK_BONES.length;
/** Metres. Soles thicker than this are a floor set wrong, and not shoes. */
const THICKEST_SOLE = 0.07;
/** How much lower than their height someone on the move carries their head. */
const STRIDE_DIP = 0.08;
const ANKLE_PER_LEG = 0.09;
const RAISE_A_TICK = 0.08;
/** In ticks: how long the floor's height is averaged over. */
const FLOOR_TICKS = 45;

/** The network's outputs as vectors in the solver's space. */
class ControlPoint {
  readonly data = new Float64Array(3 * VECTOR_COUNT);
  readonly vectors = views(this.data, 0, VECTOR_COUNT, 3);
}

class Trackers {
  readonly head = new Placement();
  readonly wrists = [new Tracker(), new Tracker()];

  blend(from: Trackers, to: Pick<BodyInput, 'head' | 'wrists'> | Trackers, amount: number): void {
    this.head.blend(from.head, to.head, amount);
    for (let side = 0; side < 2; side++) {
      const { source } = to.wrists[side];
      this.wrists[side].blend(
        from.wrists[side],
        to.wrists[side],
        from.wrists[side].source === source ? amount : 1,
      );
      this.wrists[side].source = source;
    }
  }
}

const rotation = quat.create();
const ground = vec3.create();

/**
 * The network's guess at the body. It steps at its own rate on resampled input, and a spline through its last
 * three answers gives each frame's, so the result is smooth and the same at any frame rate.
 */
export class LearnedPrior {
  readonly guess = new Guess();
  /** Whether a person who is taller than their shape stands on thick soles. If not, the floor is always y = 0. */
  allowsSoles = false;
  private readonly network: Network;
  private readonly features = new Features();
  private readonly last = new Trackers();
  private readonly atTick = new Trackers();
  private readonly points = [new ControlPoint(), new ControlPoint(), new ControlPoint()];
  private readonly now = new ControlPoint();
  private readonly feet = [new PlantedFoot(0), new PlantedFoot(1)];
  private ticks = 0;
  /** In ticks since the last. */
  private phase = 0;
  /** Where the network's planted feet are, on average, and how many ticks that is over. */
  private ownFloor = 0;
  private floorTicks = 0;
  private given: Shape | undefined;
  private readonly raised = new Trackers();
  private raisedBy = 0;
  private soled = DEFAULT_SHAPE;
  /** The thickest soles that the head's height has given reason to believe in. */
  private thickestSole = 0;

  constructor(engine: Engine) {
    this.network = new Network(engine);
  }

  reset(): void {
    this.ticks = 0;
    this.floorTicks = 0;
    this.ownFloor = 0;
    this.thickestSole = 0;
    this.network.reset();
    this.features.reset();
  }

  update(input: BodyInput, seconds: number, seated: boolean): Guess {
    if (this.ticks === 0) {
      this.phase = 0;
      this.atTick.blend(this.last, input, 1);
      this.tick(input.shape, seated);
    } else {
      const elapsed = seconds / TICK_SECONDS;
      for (this.phase += elapsed; this.phase >= 1 - 1e-6;) {
        this.phase--;
        this.atTick.blend(this.last, input, clamp(1 - this.phase / elapsed, 0, 1));
        this.tick(input.shape, seated);
      }
    }
    this.last.blend(this.last, input, 1);
    this.evaluate(input.shape);
    if (!allFinite(this.now.data)) this.reset();
    return this.guess;
  }

  private tick(shape: Shape, seated: boolean): void {
    const { points, features } = this;
    const soled = this.withUsualSoles(shape);
    this.raiseTrackers(soled.data[1] - shape.data[1]);
    const outputs = this.network.step(features.update(this.raised, soled, seated));
    const newest = points[0];
    points[0] = points[1];
    points[1] = points[2];
    points[2] = newest;

    const { data, vectors } = newest;
    const unit = POSITION_UNIT * sizeOf(shape);
    for (let i = 0; i < data.length; i++) data[i] = i < WRISTS_AT ? outputs[i] : outputs[i] * unit;
    for (let bone = 0; bone < TURNED_BONES.length; bone++) {
      vectors[2 * bone][0]++;
      vectors[2 * bone + 1][1]++;
    }
    for (let i = 0; i < VECTOR_COUNT; i++) vec3.rotate(vectors[i], features.frame, vectors[i]);
    this.allowForSoles(shape);
    vec3.addScaled(ground, this.atTick.head.position, features.velocity, LEAD_TICKS)[1] = -this.raisedBy;
    for (let side = 0; side < 2; side++)
      this.plantFoot(side, newest, footFreedom(outputs[CONTACTS_AT + side]), shape);

    if (this.ticks++ > 0) return;
    points[0].data.set(data);
    points[1].data.set(data);
  }

  /** Capture skeletons often put the floor at the toe joint. The network knows only ankles at a real height. */
  private withUsualSoles(shape: Shape): Shape {
    if (shape !== this.given) {
      const ankle = shape.rest[Joint.leftFoot][1];
      const lacking = ANKLE_PER_LEG * (shape.rest[Joint.leftUpperLeg][1] - ankle) - ankle;
      this.given = shape;
      this.soled = lacking > 0.01 ? new Shape(shape.data.with(1, shape.data[1] + lacking)) : shape;
    }
    return this.soled;
  }

  /** Soles that were added to the shape, and that the person turns out not to stand on, go under the trackers too. */
  private raiseTrackers(added: number): void {
    const { raised } = this;
    const wanted =
      this.floorTicks === 0 ? added / 2 : added - clamp(Math.min(this.ownFloor, this.thickestSole), 0, added);
    this.raisedBy = this.ticks === 0 ? wanted : this.raisedBy + (wanted - this.raisedBy) * RAISE_A_TICK;
    raised.blend(raised, this.atTick, 1);
    raised.head.position[1] += this.raisedBy;
    for (let side = 0; side < 2; side++) raised.wrists[side].position[1] += this.raisedBy;
  }

  private allowForSoles(shape: Shape): void {
    const { position, rotation: turn } = this.atTick.head;
    const eyes = vec3.transform(ground, position, turn, shape.eyes)[1];
    const excess = Math.min(eyes - shape.eyeHeight, position[1] - shape.rest[Joint.head][1]);
    const speed = vec3.flatDistance(this.features.velocity, vec3.ZERO) / TICK_SECONDS;
    this.thickestSole = Math.max(this.thickestSole, excess + STRIDE_DIP * smoothstep(0.3, 0.9, speed));
  }

  private plantFoot(side: number, { vectors }: ControlPoint, freedom: number, shape: Shape): void {
    const foot = this.feet[side];
    const toes = vec3.add(vectors[TOES_AT / 3 + side], vectors[TOES_AT / 3 + side], ground);
    const x = vectors[FEET_AT + 2 * side];
    const y = vectors[FEET_AT + 2 * side + 1];
    if (freedom < 0.3) {
      const height = clamp(toes[1] - shape.rest[LEGS[side].toes][1], -THICKEST_SOLE, THICKEST_SOLE);
      this.ownFloor += (height - this.ownFloor) / Math.min(++this.floorTicks, 2 * FLOOR_TICKS);
    }
    const floor = this.allowsSoles ? clamp(this.ownFloor, 0, this.thickestSole) : 0;
    toes[1] += floor - this.ownFloor;
    quat.fromXY(rotation, x, y);
    if (this.ticks === 0) foot.start(toes, rotation);
    foot.update(toes, rotation, freedom, this.feet[1 - side].freedom < 0.1, floor, shape);
    vec3.copy(toes, foot.toes);
    vec3.rotate(x, foot.rotation, vec3.X);
    vec3.rotate(y, foot.rotation, vec3.Y);
  }

  private evaluate(shape: Shape): void {
    const { points, guess, phase } = this;
    const { data, vectors } = this.now;
    const early = (1 - phase) ** 2 / 2;
    const late = phase ** 2 / 2;
    for (let i = 0; i < data.length; i++) {
      data[i] = early * points[0].data[i] + (1 - early - late) * points[1].data[i] + late * points[2].data[i];
    }
    for (let i = 0; i < TRUNK_BONES.length; i++)
      quat.fromXY(guess.rotations[TRUNK_BONES[i]], vectors[2 * i], vectors[2 * i + 1]);
    for (let limb = 0; limb < 4; limb++) vec3.copy(guess.poles[limb], vectors[POLES_AT / 3 + limb]);
    for (let side = 0; side < 2; side++) {
      const { position, rotation: turn } = guess.feet[side];
      vec3.copy(guess.wrists[side], vectors[WRISTS_AT / 3 + side]);
      quat.fromXY(turn, vectors[FEET_AT + 2 * side], vectors[FEET_AT + 2 * side + 1]);
      vec3.subtract(
        position,
        vectors[TOES_AT / 3 + side],
        vec3.rotate(position, turn, shape.offsets[LEGS[side].toes]),
      );
    }
  }
}
