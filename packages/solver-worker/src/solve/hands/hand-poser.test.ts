import { ARMS, DEFAULT_SHAPE, DEGREE, Joint, Joints, Pose, quat, vec3, type Vec3 } from '@kinroom/core';
import { describe, expect, it } from 'vitest';
import { BodySolver } from '../body-solver.ts';
import { curlFingers } from '../finger-poses.ts';
import { createEngine, type Engine } from '../prior/engine.ts';
import { loadWeights } from '../prior/weights.ts';
import { TrackerKind, TrackingSample } from '../sample.ts';
import { SeatSample } from '../seat/seat-sample.ts';
import type { HandPose } from './hand-pose.ts';
import { HandPoser } from './hand-poser.ts';

const FRAME = 1 / 60;

/** Someone at a desktop, who faces -Z unless turned. */
class Person {
  readonly sample = new TrackingSample();
  readonly poser = new HandPoser();
  readonly pose = new Pose();
  readonly joints = new Joints();
  /** Metres: the most that the right hand has moved against the head in one frame. */
  longestStep = 0;
  private readonly solver: BodySolver;

  constructor(size = 1, engine?: Engine) {
    const shape = DEFAULT_SHAPE.scaled(size);
    this.solver = new BodySolver({ shape, engine });
    this.sample.head.set([0, shape.eyeHeight - 0.02, 0, 0, 0, 0, 1], TrackerKind.camera);
    this.run(0.2).longestStep = 0;
  }

  run(seconds: number, each?: () => void): this {
    const { sample, pose, joints } = this;
    const hand = (): Vec3 => vec3.subtract(vec3.create(), this.at('rightHand'), this.at('head'));
    for (let frame = 0; frame < seconds / FRAME; frame++) {
      const before = hand();
      sample.time += 1000 * FRAME;
      each?.();
      sample.rigOnGround.copy(sample.rig);
      this.poser.apply(sample, pose.shape);
      joints.update(
        pose
          .copy(this.solver.solve(sample))
          .resize(sample.scale)
          .transform(sample.rig.position, sample.rig.rotation),
      );
      this.longestStep = Math.max(this.longestStep, vec3.distance(before, hand()));
    }
    return this;
  }

  at(joint: keyof typeof Joint): Vec3 {
    return this.joints.positions[Joint[joint]];
  }

  palm(side = 1): Vec3 {
    const { end, sign } = ARMS[side];
    const { positions, rotations } = this.joints;
    return vec3.transform(
      vec3.create(),
      positions[end],
      rotations[end],
      vec3.create(sign * 0.07 * this.pose.scale, -0.02 * this.pose.scale, 0),
    );
  }

  /** Radians that a right finger's middle joint is bent by. */
  bend(finger: 'Index' | 'Middle'): number {
    return quat.angle(this.pose.rotations[Joint[`right${finger}Intermediate`]], quat.IDENTITY);
  }
}

const between = (from: Vec3, to: ArrayLike<number>): Vec3 =>
  vec3.subtract(vec3.create(), vec3.from(to), from);

describe('a hand target', () => {
  it('holds the palm on a point in the world while the rig moves and turns', () => {
    const person = new Person();
    const { position, rotation } = person.sample.rig;
    position.set([40, 3, -7]);
    const target = { x: 40.1, y: 4.25, z: -7.35 };
    person.poser.set('rightHand', { target });
    person.run(0.6);
    for (let step = 0; step < 20; step++) {
      position[0] += 0.005;
      quat.fromAxisAngle(rotation, vec3.Y, 0.01 * step);
      target.y += 0.004;
      const palm = person.run(FRAME).palm();
      expect(vec3.distance(palm, vec3.create(target.x, target.y, target.z))).toBeLessThan(0.002);
    }
  });

  it.each([0.1, 10])('is reached in the world by someone of scale %d', (scale) => {
    const person = new Person();
    person.sample.scale = person.sample.scaleOnGround = scale;
    person.sample.rig.position.set([5, 0, 0]);
    const target = [5 + 0.1 * scale, 1.25 * scale, -0.35 * scale] as const;
    person.poser.set('rightHand', { target });
    expect(vec3.distance(person.run(0.6).palm(), vec3.from(target))).toBeLessThan(0.002 * scale);
  });

  it('follows an object, and takes a rotation relative to it', () => {
    const person = new Person();
    // A quarter turn to the left, at twice the size.
    const elements = [0, 0, -2, 0, 0, 2, 0, 0, 2, 0, 0, 0, 0.1, 1.2, -0.3, 1];
    const target = { matrixWorld: { elements }, updateWorldMatrix() {} };
    person.poser.set('rightHand', { target, rotation: [0, 0, 0, 1] });
    person.run(0.6);
    expect(vec3.distance(person.palm(), vec3.create(0.1, 1.2, -0.3))).toBeLessThan(0.002);
    const fingers = between(person.at('rightHand'), person.at('rightMiddleProximal'));
    expect(vec3.angle(fingers, vec3.create(-1, 0, 0))).toBeLessThan(3 * DEGREE);
  });

  it('is eased in, from one pose to the next, round the back and out again', () => {
    const person = new Person();
    const rest = vec3.from(person.run(4).at('rightHand'));
    const behind = { x: 1, y: 1.4, z: 3 };
    const poses: HandPose[] = [
      { gesture: 'toast' },
      { gesture: 'carry' },
      { gesture: 'point', target: behind },
    ];
    for (const pose of poses) {
      person.poser.set('rightHand', pose);
      person.run(0.7);
    }
    person.run(1, () => (behind.x -= 0.03));
    person.poser.set('rightHand', { gesture: 'highFive', seconds: 0.7 });
    expect(person.run(0.6).palm()[1]).toBeGreaterThan(1.5);
    expect(vec3.distance(person.run(4).at('rightHand'), rest)).toBeLessThan(0.03);
    expect(person.longestStep).toBeLessThan(0.11);
  });

  it.each([0.7, 1, 1.2])('stretches no arm of a body of size %d', (size) => {
    const person = new Person(size);
    person.poser.set('leftHand', { target: [-3, 9, -20] });
    person.poser.set('rightHand', { target: [5, -4, -1], space: 'body' });
    expect(Math.max(...person.run(0.6).pose.stretch)).toBeLessThan(1.005);
    expect(vec3.distance(person.at('leftHand'), person.at('leftUpperArm'))).toBeGreaterThan(0.47 * size);
  });

  it('leaves the hand to the body while a moving target is not finite', () => {
    const person = new Person();
    const target = { x: 0.2, y: 1.3, z: -0.4 };
    person.poser.set('rightHand', { target });
    person.run(0.5, () => (target.x = NaN));
    expect(person.pose.data.every(Number.isFinite)).toBe(true);
    target.x = 0.2;
    expect(vec3.distance(person.run(0.6).palm(), vec3.create(0.2, 1.3, -0.4))).toBeLessThan(0.002);
  });
});

describe('a gesture', () => {
  it.each([[[3, 2, -4]], [[-2, 0, -3]], [[4, 5, 1]]] as const)('points the finger at %j', (target) => {
    const person = new Person();
    person.poser.set('rightHand', { gesture: 'point', target });
    const knuckle = person.run(0.7).at('rightIndexProximal');
    const finger = between(knuckle, person.at('rightIndexTip'));
    expect(vec3.angle(finger, between(knuckle, target))).toBeLessThan(3 * DEGREE);
  });

  it('carries level and steady while walking', () => {
    const person = new Person();
    person.poser.set('rightHand', { gesture: 'carry' });
    const walk = (): void => void (person.sample.rig.position[2] -= 1.4 * FRAME);
    person.run(1, walk).longestStep = 0;
    // It only bobs with the body.
    expect(person.run(1, walk).longestStep).toBeLessThan(0.006);
    const thumbward = vec3.rotate(vec3.create(), person.joints.rotations[Joint.rightHand], vec3.Z);
    expect(vec3.angle(thumbward, vec3.Y)).toBeLessThan(15 * DEGREE);
  });

  it('leaves the other arm alone, and hangs again as soon as it has sunk', async () => {
    const weights = await loadWeights();
    const [still, waving] = [0, 1].map(() => new Person(1, createEngine(weights)).run(0.5));
    const apart = (joint: keyof typeof Joint, seconds: number): number =>
      vec3.distance(still.run(seconds).at(joint), waving.run(seconds).at(joint));
    waving.poser.set('rightHand', { gesture: 'wave', seconds: 1.1 });
    expect(apart('leftLowerArm', 1)).toBeLessThan(0.01);
    expect(waving.at('rightLowerArm')[1]).toBeLessThan(waving.at('rightUpperArm')[1] - 0.1);
    expect(apart('rightHand', 1.1)).toBeLessThan(0.01);
  });

  it('stays in front of a sitter who looks aside', () => {
    const { sample, poser } = new Person();
    const seat = new SeatSample(sample);
    seat.sitting = 1;
    seat.placement.rotation.set(quat.HALF_TURN_Y);
    quat.fromAxisAngle(sample.head.rotation, vec3.Y, -100 * DEGREE);
    poser.set('leftHand', { gesture: 'carry' });
    poser.apply(sample);
    expect(sample.hands[0].wrist.position[2]).toBeLessThan(-0.25);
    expect(sample.hands[0].wrist.position[0]).toBeLessThan(0);
  });

  it('brings the palms of a tall and a short person together in a high-five', () => {
    const people = [new Person(1.1), new Person(0.85)];
    people[1].sample.rig.data.set([0.1, 0, -0.7, 0, 1, 0, 0]);
    people[1].run(0.2);
    people.forEach(({ poser }, i) => {
      const [x, y, z] = people[1 - i].at('head');
      poser.set('rightHand', { gesture: 'highFive', target: [x, y, z] });
    });
    expect(vec3.distance(people[0].run(0.7).palm(), people[1].run(0.7).palm())).toBeLessThan(0.04);
  });
});

describe('a finger pose', () => {
  it('changes the fingers of a tracked hand, and not its place', () => {
    const person = new Person();
    const { wrist, fingers } = person.sample.hands[1];
    const track = (): void => {
      wrist.set([0.2, 1.1, -0.3, 0, 0, 0, 1], TrackerKind.controller);
      curlFingers(fingers, 1, new Float64Array(5));
    };
    person.poser.set('rightHand', { gesture: 'point', target: [0, 3, -1] });
    person.run(0.6, track);
    expect(vec3.distance(person.at('rightHand'), wrist.position)).toBeLessThan(1e-6);
    expect(person.bend('Middle')).toBeGreaterThan(80 * DEGREE);
    person.poser.set('rightHand');
    expect(person.run(0.3, track).bend('Middle')).toBeLessThan(DEGREE);
  });

  it('closes a hanging hand further round a thinner thing', () => {
    const bends = [0.1, 0.04, 0.015].map((grip) => {
      const person = new Person();
      person.poser.set('rightHand', { fingers: { grip } });
      expect(person.run(0.3).at('rightHand')[1]).toBeLessThan(1);
      return Math.round(person.bend('Index') / DEGREE);
    });
    expect(bends).toEqual([21, 46, 85]);
  });

  it('keeps the grip on a held object through a gesture, and returns to carrying it', () => {
    const person = new Person();
    person.poser.set('rightHand', { gesture: 'carry', fingers: { grip: 0.04 } }, 'holding');
    const carried = person.run(0.7).palm();
    const grip = person.bend('Index');
    person.poser.set('rightHand', { gesture: 'point', target: [0, 4, -3] });
    expect(person.run(0.7).palm()[1]).toBeGreaterThan(carried[1] + 0.4);
    expect(person.bend('Index')).toBeCloseTo(grip);
    person.poser.set('rightHand');
    expect(vec3.distance(person.run(0.8).palm(), carried)).toBeLessThan(0.002);
  });
});

it.each([
  [{ target: [0, NaN, 0] }, /target must be/],
  [{ target: null }, /target must be/],
  [[0, 1, 0], /pose must be an object/],
  [{ target: [0, 1, 0], rotation: [0, 0, 0] }, /rotation must be/],
  [{ target: [0, 1, 0], space: 'local' }, /space must be/],
  [{ fingers: 'claw' }, /fingers must be relaxed, open/],
  [{ fingers: { grip: -1 } }, /fingers must be/],
  [{ gesture: 'salute' }, /gesture must be one of point/],
  [{ gesture: 'wave', seconds: 0 }, /seconds must be/],
])('refuses the pose %j', (pose, message) => {
  expect(() => new HandPoser().set('leftHand', pose as HandPose)).toThrow(message);
});
