import { LEGS, allFinite, clamp, quat, vec3, views, type Shape } from '@kinroom/core';
import { Placement, Tracker } from '../sample.ts';
import { BodyEstimate, TRUNK_BONES } from './body-estimate.ts';
import type { Engine } from './engine.ts';
import { Features, type Trackers, LEAD_TICKS, OPTIONAL_BONES, TICK_SECONDS, sizeOf } from './features.ts';
import { FootLock } from './foot-lock.ts';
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
import { Soles } from './soles.ts';

const VECTOR_COUNT = CONTACTS_AT / 3;
const FEET_AT = 2 * TRUNK_BONES.length;

/** The network's outputs as vectors in the solver's space. */
class ControlPoint {
  readonly data = new Float64Array(3 * VECTOR_COUNT);
  readonly vectors = views(this.data, 0, VECTOR_COUNT, 3);
}

class BlendedTrackers implements Trackers {
  readonly head = new Placement();
  readonly wrists = [new Tracker(), new Tracker()];
  readonly optional = Array.from({ length: OPTIONAL_BONES.length + 1 }, () => new Tracker());

  blend(from: Trackers, to: Trackers, amount: number): void {
    this.head.blend(from.head, to.head, amount);
    blendEach(this.wrists, from.wrists, to.wrists, amount);
    blendEach(this.optional, from.optional, to.optional, amount);
  }
}

function blendEach(out: Tracker[], from: readonly Tracker[], to: readonly Tracker[], amount: number): void {
  for (let i = 0; i < out.length; i++) {
    const { kind } = to[i];
    out[i].blend(from[i], to[i], from[i].kind === kind ? amount : 1).kind = kind;
  }
}

const rotation = quat.create();
const ground = vec3.create();

/**
 * The network's estimate of the body. It steps at its own rate on resampled input, and a spline through its last
 * three answers gives each frame's, so the result is smooth and the same at any frame rate.
 */
export class LearnedPrior {
  readonly estimate = new BodyEstimate();
  /** Someone who is taller than a given shape stands on thick soles. With an estimated one, the floor is y = 0. */
  private readonly isShapeGiven: boolean;
  private readonly network: Network;
  private readonly features = new Features();
  private readonly last = new BlendedTrackers();
  private readonly atTick = new BlendedTrackers();
  private readonly points = [new ControlPoint(), new ControlPoint(), new ControlPoint()];
  private readonly now = new ControlPoint();
  private readonly feet = [new PlantedFoot(0), new PlantedFoot(1)];
  private readonly locks = [new FootLock(), new FootLock()];
  private ticks = 0;
  /** The time since the last tick, in ticks. */
  private phase = 0;
  private readonly soles = new Soles();
  private readonly raised = new BlendedTrackers();

  constructor(engine: Engine, isShapeGiven: boolean) {
    this.isShapeGiven = isShapeGiven;
    this.network = new Network(engine);
  }

  reset(): void {
    this.ticks = 0;
    this.soles.reset();
    this.network.reset();
    this.features.reset();
  }

  update(input: Trackers, shape: Shape, seconds: number, seated: boolean): BodyEstimate {
    if (this.ticks === 0) {
      this.phase = 0;
      this.atTick.blend(this.last, input, 1);
      this.tick(shape, seated);
    } else {
      const elapsed = seconds / TICK_SECONDS;
      for (this.phase += elapsed; this.phase >= 1 - 1e-6;) {
        this.phase--;
        this.atTick.blend(this.last, input, clamp(1 - this.phase / elapsed, 0, 1));
        this.tick(shape, seated);
      }
    }
    this.last.blend(this.last, input, 1);
    this.evaluate(shape);
    if (!allFinite(this.now.data)) this.reset();
    return this.estimate;
  }

  private tick(shape: Shape, seated: boolean): void {
    const { points, features, soles } = this;
    this.raiseTrackers(shape);
    const outputs = this.network.step(
      features.update(this.raised, soles.withUsualSoles(shape), seated, this.isShapeGiven),
    );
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
    soles.observeHead(
      this.atTick.head,
      vec3.flatDistance(features.velocity, vec3.ZERO) / TICK_SECONDS,
      shape,
    );
    vec3.addScaled(ground, this.atTick.head.position, features.velocity, LEAD_TICKS)[1] = -soles.raisedBy;
    for (let side = 0; side < 2; side++)
      this.plantFoot(side, newest, footFreedom(outputs[CONTACTS_AT + side]), shape);

    if (this.ticks++ > 0) return;
    points[0].data.set(data);
    points[1].data.set(data);
  }

  private raiseTrackers(shape: Shape): void {
    const { raised, soles } = this;
    soles.updateRaise(shape, this.ticks === 0);
    raised.blend(raised, this.atTick, 1);
    raised.head.position[1] += soles.raisedBy;
    for (let side = 0; side < 2; side++) raised.wrists[side].position[1] += soles.raisedBy;
    for (let i = 0; i < raised.optional.length; i++) raised.optional[i].position[1] += soles.raisedBy;
  }

  private plantFoot(side: number, { vectors }: ControlPoint, freedom: number, shape: Shape): void {
    const { soles } = this;
    const foot = this.feet[side];
    const toes = vec3.add(vectors[TOES_AT / 3 + side], vectors[TOES_AT / 3 + side], ground);
    const x = vectors[FEET_AT + 2 * side];
    const y = vectors[FEET_AT + 2 * side + 1];
    if (freedom < 0.3) soles.observeFoot(toes[1] - shape.rest[LEGS[side].toes][1]);
    const floor = this.isShapeGiven ? soles.thickness : 0;
    toes[1] += floor - soles.footLevel;
    quat.fromXY(rotation, x, y);
    if (this.ticks === 0) foot.start(toes, rotation);
    foot.update(toes, rotation, freedom, this.feet[1 - side].freedom < 0.1, floor, shape);
    vec3.copy(toes, foot.toes);
    if (this.ticks === 0) this.locks[side].start(toes);
    this.locks[side].update(
      toes,
      toes[1] - floor - shape.rest[LEGS[side].toes][1],
      this.features.velocity,
      sizeOf(shape),
    );
    vec3.rotate(x, foot.rotation, vec3.X);
    vec3.rotate(y, foot.rotation, vec3.Y);
  }

  private evaluate(shape: Shape): void {
    const { points, estimate, phase } = this;
    const { data, vectors } = this.now;
    const early = (1 - phase) ** 2 / 2;
    const late = phase ** 2 / 2;
    for (let i = 0; i < data.length; i++) {
      data[i] = early * points[0].data[i] + (1 - early - late) * points[1].data[i] + late * points[2].data[i];
    }
    for (let i = 0; i < TRUNK_BONES.length; i++)
      quat.fromXY(estimate.rotations[TRUNK_BONES[i]], vectors[2 * i], vectors[2 * i + 1]);
    for (let limb = 0; limb < 4; limb++) vec3.copy(estimate.poles[limb], vectors[POLES_AT / 3 + limb]);
    for (let side = 0; side < 2; side++) {
      const { position, rotation: turn } = estimate.feet[side];
      vec3.copy(estimate.wrists[side], vectors[WRISTS_AT / 3 + side]);
      quat.fromXY(turn, vectors[FEET_AT + 2 * side], vectors[FEET_AT + 2 * side + 1]);
      vec3.subtract(
        position,
        vectors[TOES_AT / 3 + side],
        vec3.rotate(position, turn, shape.offsets[LEGS[side].toes]),
      );
    }
  }
}
