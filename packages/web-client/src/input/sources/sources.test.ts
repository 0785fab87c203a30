import { readFileSync } from 'node:fs';
import {
  DEFAULT_SHAPE,
  DEGREE,
  Joint,
  Joints,
  Motion,
  Pose,
  getGaze,
  lowerArms,
  quat,
  setGaze,
  vec3,
} from '@kinroom/core';
import { EmoteLayer, packEmote } from '@kinroom/solver-worker';
import { describe, expect, test } from 'vitest';
import { checkedShare } from './share.ts';
import { largestStep, placed, standing } from '../../../../../tests/support/person.ts';
import { SourcedWearer, sourceOf } from '../../../../../tests/support/sourced-wearer.ts';

const PRESET = readFileSync(
  new URL('../../../../../tests/fixtures/source-preset-v1.json', import.meta.url),
  'utf8',
);
const yawOf = ({ pose }) => getGaze(pose, 0, {}).yaw;

function wearerWith(...sources) {
  const me = new SourcedWearer();
  for (const source of sources) me.sources.add(source);
  return me;
}

function phone(weights = { jawOpen: 0.6, eyeBlinkLeft: 1, eyeLookOutLeft: 0.5 }) {
  const source = sourceOf('phone', ['face', 'eye'], 'arkit', weights);
  source.pose.tracksLids = true;
  setGaze(source.pose, 0, 0.3, 0);
  return source;
}

function microphone() {
  const source = sourceOf('microphone', ['face'], 'visemes', { aa: 1 });
  source.pose.speaking = true;
  return source;
}

/** Left knee up, right arm out, right index curled; somewhere else, facing some other way. */
function suit(size = 1) {
  const source = sourceOf('suit', ['body']);
  const pose = lowerArms(source.pose);
  pose.shape = DEFAULT_SHAPE.scaled(size);
  vec3.set(pose.hips, 5, 0.95 * size, -3);
  quat.fromAxisAngle(pose.rotations[Joint.hips], vec3.Y, 2);
  quat.fromAxisAngle(pose.rotations[Joint.leftUpperLeg], vec3.X, -80 * DEGREE);
  quat.fromAxisAngle(pose.rotations[Joint.leftLowerLeg], vec3.X, 80 * DEGREE);
  quat.copy(pose.rotations[Joint.rightUpperArm], quat.IDENTITY);
  quat.fromAxisAngle(pose.rotations[Joint.rightIndexProximal], vec3.Z, 1.2);
  return source;
}

describe('choosing sources', () => {
  test('each subject falls back by its own priority, and says so', () => {
    const [a, b] = [sourceOf('a', ['face', 'eye'], 'arkit'), sourceOf('b', ['face', 'eye'], 'meta')];
    const me = wearerWith(a, b);
    me.sources.setPriority('eye', ['a', 'b']);
    me.run(0);
    expect(me.sources.active).toEqual({ body: 'desktop', face: 'b', eye: 'a' });
    expect(me.sources.list()).toContainEqual({ name: 'a', subjects: ['face', 'eye'] });
    a.has = ['face'];
    me.sources.remove('b');
    me.xr = standing();
    me.run(0.1);
    expect(me.events.slice(3)).toEqual(['body webxr', 'face a', 'eye undefined']);
  });

  test('a preset restores the choice before its sources are there, and shares nothing', () => {
    const me = new SourcedWearer({});
    me.sources.restore(PRESET);
    expect(me.sources.save()).toEqual(JSON.parse(PRESET));
    for (const source of [suit(), sourceOf('bridge', ['body', 'face', 'eye'], 'arkit'), phone()])
      me.sources.add(source);
    me.run(0);
    expect(me.sources.active).toEqual({ body: 'suit', face: undefined, eye: undefined });
    Object.assign(me.mixer.share, { face: true, gaze: true });
    me.run(0);
    expect(me.sources.active).toEqual({ body: 'suit', face: 'bridge', eye: undefined });
  });

  const { priority } = JSON.parse(PRESET);
  test.each([
    ['{', /JSON/],
    [null, /must be an object/],
    [{ version: 2, priority }, /version is 2/],
    [{ version: 1, priority, share: { face: true } }, /"share" is not a known name/],
    [{ version: 1, priority: { ...priority, hands: [] } }, /"hands" is not a subject/],
    [{ version: 1, priority: { ...priority, eye: undefined } }, /priority of eye must be a list/],
    [{ version: 1, priority: { ...priority, eye: ['a', 'a'] } }, /"a" twice/],
  ])('the preset %j is refused, and changes nothing', (preset, cause) => {
    const { sources } = new SourcedWearer();
    const before = sources.save();
    expect(() => sources.restore(preset)).toThrow(cause);
    expect(sources.save()).toEqual(before);
  });

  test('bad calls name their cause', () => {
    const { sources } = wearerWith(phone());
    expect(() => sources.add(phone())).toThrow(/already a source named "phone"/);
    expect(() => sources.add({ name: 'x' })).toThrow(/needs a Pose/);
    expect(() => sources.add(undefined)).toThrow(/needs a name/);
    expect(() => sources.remove('webxr')).toThrow(/cannot be removed/);
    expect(() => sources.setPriority('eyes', [])).toThrow(/"eyes" is not a subject/);
    expect(() => checkedShare({ face: 'false' })).toThrow(/share.face must be true or false/);
    expect(() => checkedShare({ eyes: true })).toThrow(/"eyes" cannot be shared/);
  });

  test.each([
    ['throws', (source) => (source.update = () => JSON.parse('{')), /JSON/],
    ['gives NaN', (source) => (source.pose.face[3] = NaN), /not finite/],
  ])('a source that %s is skipped, reported once, and may recover', (_, spoil, cause) => {
    const bad = sourceOf('bad', ['body', 'face'], 'arkit');
    const me = wearerWith(phone(), bad);
    spoil(bad);
    const frames = me.run(0.5);
    expect(frames.every(({ pose }) => pose.data.every(Number.isFinite))).toBe(true);
    expect(me.sources.active).toMatchObject({ body: 'desktop', face: 'phone' });
    expect(me.errors).toEqual([expect.stringMatching(cause)]);
    Object.assign(bad, { update: undefined, pose: new Pose() });
    me.run(0);
    expect(me.sources.active.body).toBe('bad');
  });
});

describe('the face', () => {
  test('lip sync alone travels as visemes, and with an expression as ARKit', () => {
    const me = wearerWith(microphone());
    const alone = me.after(0.2);
    expect(alone.weight('aa')).toBe(1);
    expect(alone.pose).toMatchObject({
      faceSet: 'visemes',
      speaking: true,
      tracksLids: false,
      tracksGaze: false,
    });
    me.mixer.expressions.set('happy', 1);
    const happy = me.after(0.2);
    expect(Math.min(happy.weight('mouthSmileLeft'), happy.weight('jawOpen'))).toBeGreaterThan(0.3);
  });

  test('a tracked mouth overrides lip sync, and hands back smoothly', () => {
    const tracker = phone({ jawOpen: 0.1 });
    const me = wearerWith(microphone(), tracker);
    expect(me.after(0.5).weight('jawOpen')).toBeCloseTo(0.1);
    tracker.has = [];
    const frames = me.run(0.3);
    const opening = frames
      .filter(({ pose }) => pose.faceSet === 'arkit')
      .map((frame) => frame.weight('jawOpen'));
    for (let i = 1; i < opening.length; i++) expect(Math.abs(opening[i] - opening[i - 1])).toBeLessThan(0.3);
    expect(opening.at(-1)).toBeGreaterThan(0.4);
    expect(frames.at(-1).weight('aa')).toBe(1);
  });

  test('a tracker whose mouth is at rest leaves it to the microphone', () => {
    const frame = wearerWith(microphone(), phone({ eyeBlinkLeft: 1, mouthSmileLeft: 0.9 })).after(0.5);
    expect(frame.weight('jawOpen')).toBeGreaterThan(0.4);
    expect([frame.weight('eyeBlinkLeft'), frame.weight('mouthSmileLeft')]).toEqual([1, 0.9]);
  });

  test('a hand-over between sets is gradual', () => {
    const me = wearerWith(phone({ jawOpen: 1 }));
    me.run(0.3);
    me.sources.add(sourceOf('headset', ['face'], 'meta'));
    const drops = me.run(0.2).map((frame) => frame.weight('jawDrop'));
    expect(drops[0]).toBeGreaterThan(0.8);
    expect(drops[2]).toBeCloseTo(0.5, 1);
    expect(drops.at(-1)).toBe(0);
  });

  test('sources that stop in mid-word leave the mouth shut, the eyes open and no flags', () => {
    const sources = [microphone(), phone()];
    const me = wearerWith(...sources);
    expect(me.after(0.3).pose).toMatchObject({ tracksLids: true, tracksGaze: true, speaking: true });
    for (const source of sources) source.has = [];
    const last = me.after(0.12);
    expect(last.pose).toMatchObject({
      faceSet: 'none',
      tracksLids: false,
      tracksGaze: false,
      speaking: false,
    });
    expect([Math.max(...last.pose.face), yawOf(last)]).toEqual([0, 0]);
  });

  test('expressions fade, clear under any spelling, turn the eyes, and refuse nonsense', () => {
    const me = new SourcedWearer({});
    const { expressions } = me.mixer;
    expressions.set('jawOpen', 0.8, { fade: 1 });
    expect(me.after(0.5).weight('jawOpen')).toBeCloseTo(0.4);
    expressions.clear('JawOpen', { fade: 0 });
    expect(me.after(0).pose.faceSet).toBe('none');
    expressions.set('lookLeft');
    expect(yawOf(me.after(0.3))).toBeGreaterThan(0.3);
    expressions.clear();
    expect(me.after(0.3).pose.tracksGaze).toBe(false);
    expect(() => expressions.set('smirk')).toThrow(/"smirk" is not/);
    expect(() => expressions.set('happy', NaN)).toThrow(/0 to 1/);
    expect(() => expressions.set('happy', 1, { fade: -1 })).toThrow(/fade/);
  });

  test('an emote keeps the face, the gaze and the flags', () => {
    const me = wearerWith(microphone(), phone());
    const motion = new Motion();
    motion.push(0, new Pose());
    me.run(0.3);
    void me.wearer.emote(packEmote(motion, { loop: true }), EmoteLayer);
    const frame = me.after(0.5);
    expect(frame.at('leftHand')[1]).toBeGreaterThan(1.3);
    expect([frame.weight('jawOpen'), yawOf(frame)]).toEqual([expect.closeTo(0.6), expect.closeTo(0.3)]);
    expect(frame.pose).toMatchObject({ tracksLids: true, tracksGaze: true, speaking: true });
  });

  test("a face source turns a desktop wearer's head, and never a headset's", () => {
    const tracker = phone();
    quat.fromYawPitchRoll(tracker.pose.rotations[Joint.head], 0.4, 0.2, 0);
    const me = wearerWith(tracker);
    const ahead = () => vec3.rotate(vec3.create(), me.after(1).turn('head'), vec3.Z);
    // Facing -Z, the wearer's left is -X.
    expect([...ahead()]).toEqual([-0.382, -0.199, -0.903].map((value) => expect.closeTo(value, 2)));
    me.xr = standing();
    expect(ahead()[2]).toBeCloseTo(-1, 4);
  });
});

describe('privacy', () => {
  function everything() {
    const source = Object.assign(phone(), { has: ['body', 'face', 'eye'] });
    quat.fromAxisAngle(source.pose.rotations[Joint.jaw], vec3.X, 0.3);
    return source;
  }

  test('a body source brings no face, gaze or jaw while they are off', () => {
    const me = new SourcedWearer({});
    me.sources.add(everything());
    for (const { pose } of me.run(0.5)) {
      expect(pose).toMatchObject({ faceSet: 'none', tracksLids: false, tracksGaze: false });
      expect(Math.max(...pose.face)).toBe(0);
      for (const bone of ['leftEye', 'jaw']) expect(pose.rotations[Joint[bone]][3]).toBe(1);
    }
  });

  test('each stops in the very next frame, and gaze takes the look weights with it', () => {
    const me = wearerWith(everything());
    expect(me.after(0.5).weight('eyeLookOutLeft')).toBe(0.5);
    me.mixer.share.gaze = false;
    const blind = me.after(0);
    expect([blind.weight('eyeLookOutLeft'), yawOf(blind), blind.weight('jawOpen')]).toEqual([0, 0, 0.6]);
    Object.assign(me.mixer.share, { face: false, gaze: true });
    expect(me.after(0).pose.faceSet).toBe('none');
    expect(yawOf(me.after(0.2))).toBeCloseTo(0.3);
  });
});

describe('a body from a pose source', () => {
  test('on a desktop it is shown as it is, where the player stands and facing their way', () => {
    const source = suit(0.8);
    const me = new SourcedWearer();
    me.camera = placed([2, 1.58, 1], 90);
    me.run(0.5);
    me.sources.add(source);
    const frames = me.run(0.6);
    const { pose, at, eyes, turn } = frames.at(-1);
    for (let bone = 1; bone < pose.rotations.length; bone++)
      expect(quat.angle(pose.rotations[bone], source.pose.rotations[bone])).toBeLessThan(1e-6);
    expect(pose.shape.data).toEqual(source.pose.shape.data);
    expect(vec3.flatDistance(eyes, me.camera)).toBeLessThan(0.01);
    expect(at('hips')[1]).toBeCloseTo(0.76);
    expect(vec3.rotate(vec3.create(), turn('hips'), vec3.Z)[0]).toBeCloseTo(-1);
    expect(largestStep(frames, 'leftFoot')).toBeLessThan(0.12);
    for (const frame of frames) expect(Math.abs(frame.at('rightToes')[1] - 0.025)).toBeLessThan(0.03);

    source.has = [];
    const back = me.run(0.6);
    expect(largestStep(back, 'leftFoot')).toBeLessThan(0.12);
    expect(back.at(-1).eyes[1]).toBeCloseTo(1.58, 2);
  });

  test('one pose source hands over to another gradually', () => {
    const me = wearerWith(suit());
    const before = me.run(0.5).slice(-1);
    me.sources.add(sourceOf('other', ['body']));
    const frames = [...before, ...me.run(0.5)];
    expect(largestStep(frames, 'leftFoot')).toBeLessThan(0.06);
    expect(frames.at(-1).at('leftFoot')[1]).toBeLessThan(0.1);
  });

  test.each([0.7, 1.3])(
    'in a headset, a source of size %s gives legs and a lost arm; head and hand stay exact',
    (size) => {
      const source = suit(size);
      const me = wearerWith(source);
      const { head, left } = standing();
      me.xr = { head, left };
      const { at, eyes, pose } = me.after(3);
      expect(vec3.distance(eyes, head)).toBeLessThan(0.001);
      expect(vec3.distance(at('leftHand'), left)).toBeLessThan(0.001);
      expect(pose.shape.eyeHeight).toBeCloseTo(DEFAULT_SHAPE.eyeHeight, 1);

      const truth = new Joints().update(suit().pose).positions;
      for (const joint of ['leftFoot', 'leftLowerLeg', 'rightFoot', 'rightHand'])
        expect(Math.abs(at(joint)[1] - truth[Joint[joint]][1])).toBeLessThan(0.04);
      expect(at('leftLowerLeg')[2]).toBeLessThan(-0.3);
      expect(at('rightHand')[0]).toBeGreaterThan(0.6);
      const finger = Joint.rightIndexProximal;
      expect(quat.angle(pose.rotations[finger], source.pose.rotations[finger])).toBeLessThan(1e-6);
    },
  );
});
