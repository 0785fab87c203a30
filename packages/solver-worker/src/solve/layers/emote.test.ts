import { DEGREE, Joint, Joints, Motion, Pose, quat, vec3, wrapAngle } from '@kinroom/core';
import { describe, expect, test } from 'vitest';
import { LocalBody } from '../../worker/local-body.ts';
import { HandPoser } from '../hands/hand-poser.ts';
import { TrackerKind, TrackingSample } from '../sample.ts';
import { EmoteLayer } from './emote.ts';
import { packEmote, type EmoteOptions } from './packed-emote.ts';

const FRAME = 1 / 60;

/** A second of a T-pose whose left foot goes steadily back as the hips travel along `heading`. */
function clip(speed = 0, heading = 1): Motion {
  const motion = new Motion();
  for (let tick = 0; tick <= 30; tick++) {
    const pose = new Pose();
    const swing = speed * (tick / 30 - 0.5);
    quat.fromAxisAngle(pose.rotations[Joint.leftUpperLeg], vec3.X, Math.asin(swing / 0.815));
    pose.hips[2] = swing;
    motion.push(
      tick / 30,
      pose.transform(vec3.create(3, 0, 4), quat.fromYawPitchRoll(quat.create(), heading, 0, 0)),
    );
  }
  return motion;
}

/** A desktop wearer who faces -Z. `run` gives their joints in the world, for each frame. */
function wearer(ground?: (x: number, z: number) => number) {
  const body = new LocalBody();
  const sample = new TrackingSample();
  const poser = new HandPoser();
  let last = new Joints();
  sample.head.set([0, 1.56, 0, 0, 0, 0, 1], TrackerKind.camera);
  const run = (seconds: number, [x, z] = [0, 0]) =>
    Array.from({ length: seconds / FRAME }, () => {
      sample.time += 1000 * FRAME;
      vec3.addScaled(sample.rig.position, sample.rig.position, vec3.create(x, 0, z), FRAME);
      sample.rigOnGround.copy(sample.rig);
      for (const [side, foot] of ground ? [Joint.leftFoot, Joint.rightFoot].entries() : []) {
        const [footX, , footZ] = vec3.lerp(
          vec3.create(),
          last.positions[foot],
          last.positions[foot + 1],
          0.5,
        );
        const y = (sample.groundHeights[side] = ground(footX, footZ));
        sample.groundNormals[side].set([y - ground(footX + 1, footZ), 1, y - ground(footX, footZ + 1)]);
      }
      poser.apply(sample);
      const pose = new Pose().copy(body.solve(sample));
      return (last = new Joints().update(pose.transform(sample.rig.position, sample.rig.rotation)));
    });
  run(0.5);
  const emote = (motion: Motion, options: EmoteOptions) =>
    void body.emote(packEmote(motion, options), EmoteLayer);
  return { run, emote, poser };
}

const degreesFrom = (joints: Joints, bone: number, heading: number) =>
  Math.abs(wrapAngle(quat.heading(joints.rotations[bone]) - heading)) / DEGREE;

test('an emote on the upper body leaves the legs walking as they would', () => {
  const [plain, waving] = [wearer(), wearer()];
  waving.emote(clip(1), { loop: true, upperBody: true });
  const [expected, frames] = [plain, waving].map(({ run }) => run(1.5, [0.5, -1.2]).slice(30));
  frames.forEach(({ positions }, i) => {
    for (const joint of [Joint.hips, Joint.leftFoot, Joint.rightToes])
      expect(vec3.distance(positions[joint], expected[i].positions[joint])).toBeLessThan(1e-9);
    expect(positions[Joint.leftHand][1]).toBeGreaterThan(1.2);
  });
});

test('an arm that carries something goes on carrying through an emote', () => {
  const { run, emote, poser } = wearer();
  poser.set('rightHand', { gesture: 'carry' });
  const before = run(1).at(-1).positions[Joint.rightIndexTip];
  emote(clip(), { loop: true, upperBody: true });
  const { positions } = run(1).at(-1);
  expect(vec3.distance(positions[Joint.rightIndexTip], before)).toBeLessThan(0.1);
  expect(positions[Joint.leftHand][0]).toBeLessThan(-0.6);
});

describe.each([
  ['across', (x: number) => 0.4 * x],
  ['up', (_x: number, z: number) => 0.1 - 0.35 * z],
  ['down and across', (x: number, z: number) => 0.3 * z - 0.3 * x - 0.1],
])('on a slope that goes %s', (_name, ground) => {
  test("an emote's heels and toes lie on the ground", () => {
    const { run, emote } = wearer(ground);
    emote(clip(), { loop: true });
    const { positions, rotations } = run(1).at(-1);
    for (const foot of [Joint.leftFoot, Joint.rightFoot]) {
      for (const along of [-0.05, 0.18]) {
        const sole = vec3.transform(
          vec3.create(),
          positions[foot],
          rotations[foot],
          vec3.create(0, -0.075, along),
        );
        expect(Math.abs(sole[1] - ground(sole[0], sole[2]))).toBeLessThan(0.012);
      }
    }
  });
});

describe('an emote that follows the travel', () => {
  test.each([
    ['ahead', [0, -0.6], 180],
    ['to the right', [0.4, 0], 90],
    ['ahead and left', [-0.5, -0.5], 225],
    ['backward', [0, 0.5], 180],
    ['back and right', [0.4, 0.4], 225],
  ] as const)('turns its legs for going %s, and its foot does not slide', (_name, [x, z], hips) => {
    const { run, emote } = wearer();
    emote(clip(0.5), { loop: true, followTravel: true });
    const frames = run(3, [x, z]).slice(90);
    for (const joints of frames) {
      expect(degreesFrom(joints, Joint.hips, hips * DEGREE)).toBeLessThan(3);
      expect(degreesFrom(joints, Joint.head, Math.PI)).toBeLessThan(5);
    }
    const slides = frames
      .slice(1)
      .map(({ positions }, i) =>
        vec3.flatDistance(positions[Joint.leftFoot], frames[i].positions[Joint.leftFoot]),
      );
    expect(slides.toSorted((a, b) => a - b)[slides.length >> 1] / FRAME).toBeLessThan(0.05);
  });

  test('is not the default', () => {
    const { run, emote } = wearer();
    emote(clip(), { loop: true });
    expect(degreesFrom(run(1, [1, 0]).at(-1), Joint.hips, Math.PI)).toBeLessThan(1);
  });
});
