import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import {
  DEGREE,
  FACE_CHANNELS,
  BridgeFrameBit,
  Joint,
  Joints,
  NEAR,
  StreamEncoder,
  getGaze,
  quat,
  vec3,
} from '@kinroom/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dataPath, describeWithData } from '../../../../tests/support/data.ts';
import {
  At,
  LEFT_ARM_UP,
  UNITY_BONES,
  bundle,
  liveLinkPacket,
  osc,
  turn,
  vmcBlends,
  vmcBones,
} from '../../../../tests/support/udp.ts';
import { BridgeInputs } from './inputs.ts';
import { addressesOf } from './listen.ts';
import { LiveLinkInput } from './live-link-input.ts';
import { readLiveLinkPacket } from './live-link-packet.ts';
import { printable } from './status.ts';
import { VmcInput } from './vmc-input.ts';
import { readVmcPacket } from './vmc-packet.ts';

const SEEDED = { seed: 8, numRuns: 500 };
const HERE = { address: '127.0.0.1', port: 1 };

function setUp(wanted) {
  const inputs = new BridgeInputs(new LiveLinkInput(wanted), new VmcInput());
  return {
    inputs,
    pose: inputs.pose,
    phone: (bytes, now = 0) => (inputs.liveLink.receive(bytes, HERE, now), inputs.update(now)),
    vmc: (messages, now = 0, from = HERE) => (
      inputs.vmc.receive(bundle(...messages), from, now),
      inputs.update(now)
    ),
    weight: (name) => inputs.pose.face[FACE_CHANNELS.arkit.indexOf(name)],
    at: (joint) => new Joints().update(inputs.pose).positions[Joint[joint]],
  };
}

describe('Live Link Face', () => {
  test('any packet is read back, and any cut of it is short or has no face', () => {
    const values = fc.array(fc.float({ min: -1, max: 1, noNaN: true }), { minLength: 61, maxLength: 61 });
    fc.assert(
      fc.property(values, fc.string({ unit: 'grapheme' }), fc.nat(), (sent, subject, cut) => {
        const bytes = liveLinkPacket(sent, subject, 'id');
        expect(readLiveLinkPacket(bytes)).toEqual({ device: 'id', subject, values: sent });
        const missing = 1 + (cut % bytes.length);
        expect(readLiveLinkPacket(bytes.subarray(0, -missing))).toEqual(
          missing === 244 || missing === 245 ? { device: 'id', subject } : 'short',
        );
      }),
      SEEDED,
    );
  });

  test('bad packets are counted by cause, and leave the face as it was', () => {
    const { inputs, phone, weight } = setUp();
    const good = liveLinkPacket({ [At.jawOpen]: 0.5 });
    phone(good);
    phone(good.subarray(0, 100));
    phone(Buffer.from(good).fill(5, 0, 1));
    phone(Buffer.from(good).fill(255, 1, 5));
    phone(liveLinkPacket({ 3: NaN }));
    phone(liveLinkPacket({ 60: Infinity }));
    expect(Object.fromEntries(inputs.liveLink.drops)).toEqual({
      short: 1,
      unknown: 1,
      malformed: 1,
      'non-finite': 2,
    });
    expect(weight('jawOpen')).toBe(0.5);
  });

  test('a face that stops, or that the phone has lost, is dropped', () => {
    const { inputs, pose, phone, weight } = setUp();
    const shut = liveLinkPacket({ [At.jawOpen]: 1, [At.blinkLeft]: 1 });
    expect(phone(shut)).toBe(BridgeFrameBit.face | BridgeFrameBit.eye | BridgeFrameBit.lids);
    expect([inputs.update(160), weight('jawOpen'), weight('eyeBlinkLeft'), pose.tracksLids]).toEqual([
      0,
      0,
      0,
      false,
    ]);
    phone(shut, 200);
    expect(phone(liveLinkPacket(), 210)).toBe(0);
  });

  test('it keeps to the first phone until that is quiet, or to the chosen one', () => {
    const jaws = (wanted) => {
      const { phone, weight } = setUp(wanted);
      return [
        ['a', 0.25, 0],
        ['b', 0.5, 10],
        ['b', 0.5, 1100],
      ].map(
        ([name, jaw, now]) => (phone(liveLinkPacket({ [At.jawOpen]: jaw }, name), now), weight('jawOpen')),
      );
    };
    expect(jaws()).toEqual([0.25, 0.25, 0.5]);
    expect(jaws('b')).toEqual([0, 0.5, 0.5]);
  });
});

describe('VMC', () => {
  test('left is left, in proportion, under the root, with bundles nested and split', () => {
    const { vmc, at, pose } = setUp();
    const bones = vmcBones({
      ...LEFT_ARM_UP,
      LeftThumbProximal: turn('y', 20),
      LeftThumbIntermediate: turn('y', 10),
    });
    vmc(bones.slice(0, 9));
    expect(vmc([bundle(bundle(...bones.slice(9)))])).toBe(BridgeFrameBit.body);
    const reach = (degrees) => [
      0.16 + 0.54 * Math.cos(degrees * DEGREE),
      1.38 + 0.54 * Math.sin(degrees * DEGREE),
    ];
    expect(vec3.distance(at('leftHand'), vec3.create(...reach(60)))).toBeLessThan(1e-4);
    expect(vec3.distance(at('rightHand'), vec3.create(-reach(-70)[0], reach(-70)[1]))).toBeLessThan(1e-4);
    expect(quat.heading(pose.rotations[Joint.leftThumbMetacarpal])).toBeCloseTo(-20 * DEGREE);
    expect(quat.heading(pose.rotations[Joint.leftThumbProximal])).toBeCloseTo(-10 * DEGREE);
    expect(pose.shape.rest[Joint.hips][1]).toBeCloseTo(0.95, 1);

    // A step to the person's right, and a turn to their right.
    vmc([osc('/VMC/Ext/Root/Pos', 'root', 2, 0, 0, ...turn('y', 90))]);
    expect(at('hips')[0]).toBeCloseTo(-2);
    expect(quat.heading(pose.rotations[0])).toBeCloseTo(-90 * DEGREE);
  });

  test('the shape changes in steps', () => {
    const { vmc, pose } = setUp();
    const shapeAt = (size, now) => (vmc(vmcBones({}, size), now), pose.shape);
    const first = shapeAt(1, 0);
    for (const [size, now] of [
      [0.8, 500],
      [1.01, 1200],
    ])
      expect(shapeAt(size, now)).toBe(first);
    expect(shapeAt(0.8, 1300).lengths[Joint.leftLowerArm]).toBeCloseTo(0.24);
  });

  test('a rig whose bones run along Y gives the same pose as a normalised one', () => {
    const posed = {
      ...LEFT_ARM_UP,
      LeftLowerArm: turn('y', 50),
      RightUpperLeg: turn('x', -30),
      Head: turn('y', 25),
      Hips: turn('y', 130),
    };
    const restOf = (name = '') => {
      if (/Leg|Foot/.test(name)) return quat.from(turn('z', 180));
      if (!/Left|Right/.test(name) || /Eye/.test(name)) return quat.from(turn('y', name ? 90 : 0));
      return quat.multiply(
        quat.create(),
        quat.from(turn('x', 90)),
        quat.from(turn('z', /Left/.test(name) ? 90 : -90)),
      );
    };
    const raw = Object.entries(UNITY_BONES).map(([name, [parent, ...offset]]) => {
      const rotation = quat.relative(quat.create(), restOf(parent), quat.from(posed[name] ?? quat.IDENTITY));
      quat.multiply(rotation, rotation, restOf(name));
      return osc(
        '/VMC/Ext/Bone/Pos',
        name,
        ...vec3.unrotate(vec3.create(), restOf(parent), vec3.from(offset)),
        ...rotation,
      );
    });
    const [plain, odd] = [setUp(), setUp()];
    plain.vmc(vmcBones(posed));
    odd.vmc(raw);
    plain.pose.rotations.forEach((rotation, bone) =>
      expect(quat.angle(rotation, odd.pose.rotations[bone]), `bone ${bone}`).toBeLessThan(2 * DEGREE),
    );
    expect(vec3.distance(plain.at('leftIndexTip'), odd.at('leftIndexTip'))).toBeLessThan(0.001);
  });

  test.for(['Blink_L', 'blinkLeft', 'EyeBlinkLeft'])('%s closes the left eye, at Apply', (name) => {
    const { vmc, weight, pose } = setUp();
    const [value, apply] = vmcBlends({ [name]: 1 });
    expect(vmc([value])).toBe(0);
    expect(vmc([apply])).toBe(BridgeFrameBit.face | BridgeFrameBit.lids);
    expect([weight('eyeBlinkLeft'), weight('eyeBlinkRight'), pose.tracksLids]).toEqual([1, 0, true]);
  });

  test('a movement that is sent under two names is made once', () => {
    const { vmc, weight } = setUp();
    vmc(vmcBlends({ Blink: 0.25, Blink_L: 0.5, EyeBlinkLeft: 0.5, A: 0.5, aa: 0.5, JawOpen: 0.25 }));
    expect(['eyeBlinkLeft', 'eyeBlinkRight', 'jawOpen'].map(weight)).toEqual([
      0.5,
      0.25,
      expect.closeTo(0.325),
    ]);
  });

  test("a model's many shapes of its own do not crowd out the known ones", () => {
    const { vmc, weight } = setUp();
    const own = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`Costume${at}`, 0]));
    vmc(vmcBlends({ ...own, JawOpen: 0.5 }));
    expect(weight('jawOpen')).toBe(0.5);
  });

  test('the gaze comes from eye bones that move, or from look weights in their place', () => {
    const { vmc, pose } = setUp();
    const yaw = () => getGaze(pose, 0, { yaw: 0, pitch: 0 }).yaw / DEGREE;
    expect(vmc(vmcBones()) & BridgeFrameBit.eye).toBe(0);
    expect(vmc(vmcBones({ LeftEye: turn('y', -10) })) & BridgeFrameBit.eye).toBe(BridgeFrameBit.eye);
    expect(yaw()).toBeCloseTo(10);
    vmc(vmcBlends({ LookRight: 1 }));
    expect(yaw()).toBeLessThan(-20);
  });

  test('a second sender waits for the first to go quiet, and inherits nothing', () => {
    const { inputs, vmc, weight } = setUp();
    const other = { ...HERE, port: 2 };
    vmc(vmcBlends({ Blink: 1 }));
    vmc(vmcBlends({ A: 1 }), 10, other);
    expect([weight('jawOpen'), inputs.vmc.drops.get('other sender')]).toEqual([0, 1]);
    vmc(vmcBlends({ A: 1 }), 1100, other);
    expect([weight('jawOpen') > 0.3, weight('eyeBlinkLeft')]).toEqual([true, 0]);
  });

  test('each bad message is counted, and the good ones beside it are kept', () => {
    const bone = (...args) => osc('/VMC/Ext/Bone/Pos', ...args);
    const deep = Array.from({ length: 2000 }).reduce((inner) => bundle(inner), osc('/VMC/Ext/Blend/Apply'));
    const { messages, drops } = readVmcPacket(
      bundle(
        bone('Head', 0, 0, 0),
        bone('Tail', 0, 0, 0, 0, 0, 0, 1),
        bone('Head', 0, 0, 0, 0, 0, 0, 0),
        bone('Head', 0, 99, 0, 0, 0, 0, 1),
        bone('Head', 0, NaN, 0, 0, 0, 0, 1),
        osc('/VMC/Ext/Blend/Val', 'A', 'much'),
        osc('/elsewhere', 1),
        deep,
        osc('/VMC/Ext/T', 1),
        bone('Head', 0, 0, 0, 0, 0, 0, 1, 'surplus'),
      ),
    );
    expect(drops.join()).toBe('short,unknown,malformed,malformed,non-finite,malformed,unknown,malformed');
    expect(messages).toMatchObject([{ kind: 'bone', bone: Joint.head }]);
  });

  test('a cut bundle gives only its whole messages', () => {
    const bones = vmcBones(LEFT_ARM_UP);
    const whole = bundle(...bones);
    const { messages: all } = readVmcPacket(whole);
    fc.assert(
      fc.property(fc.nat(whole.length - 1), (length) => {
        const { messages, drops } = readVmcPacket(whole.subarray(0, length));
        expect(messages).toEqual(all.slice(0, messages.length));
        expect(drops).toEqual(bundle(...bones.slice(0, messages.length)).length === length ? [] : ['short']);
      }),
      { ...SEEDED, numRuns: 200 },
    );
  });
});

test('together, the body and head are from VMC and the face is from the phone', () => {
  const { vmc, phone, weight, pose } = setUp();
  vmc([...vmcBones({ Head: turn('y', -30) }), ...vmcBlends({ Blink_R: 1 })]);
  phone(liveLinkPacket({ [At.blinkLeft]: 1, [At.headYaw]: 0.4 }));
  expect([weight('eyeBlinkLeft'), weight('eyeBlinkRight')]).toEqual([1, 0]);
  expect(quat.heading(pose.rotations[Joint.head])).toBeCloseTo(30 * DEGREE);
});

test('random and damaged packets never throw, and always leave a pose that can travel', () => {
  const good = [
    liveLinkPacket({ [At.jawOpen]: 1 }),
    bundle(...vmcBones(LEFT_ARM_UP), ...vmcBlends({ Joy: 1 })),
  ];
  const damaged = fc
    .tuple(
      fc.constantFrom(...good),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 30, size: 'max' }),
    )
    .map(([packet, changes]) => {
      const bytes = Buffer.from(packet);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      return bytes;
    });
  const { inputs } = setUp();
  const encoder = new StreamEncoder(NEAR);
  let now = 0;
  fc.assert(
    fc.property(
      fc.oneof(damaged, fc.uint8Array({ maxLength: 400, size: 'max' })),
      fc.nat(1200),
      (bytes, wait) => {
        for (const input of [inputs.liveLink, inputs.vmc]) input.receive(bytes, HERE, now + wait);
        inputs.update((now += wait));
        expect(() => encoder.encode(inputs.pose)).not.toThrow();
      },
    ),
    SEEDED,
  );
  expect(inputs.vmc.frames).toBeGreaterThan(50);
});

test("a sender's text is made harmless, and a phone is told addresses that it can reach", () => {
  expect(printable('a\x1b[2J\nb\u202ec')).toBe('a [2J bc');
  const lan = [
    { family: 'IPv6', address: 'fe80::1' },
    { family: 'IPv4', address: '192.0.2.7' },
  ];
  const interfaces = { lo: [{ family: 'IPv4', address: '127.0.0.1', internal: true }], lan };
  expect(addressesOf('0.0.0.0', interfaces)).toEqual(['192.0.2.7', '127.0.0.1']);
});

describeWithData('a real Live Link Face capture', () => {
  function play(headGain) {
    const bytes = gunzipSync(readFileSync(dataPath('live-link/dao.gesichter')));
    const inputs = new BridgeInputs(new LiveLinkInput(undefined, headGain), new VmcInput());
    const frames = [];
    for (let at = 5; at < bytes.length;) {
      const end = at + 4 + bytes.readUInt32BE(at);
      inputs.liveLink.receive(bytes.subarray(at + 4, end), HERE, 0);
      inputs.update(0);
      const sight = vec3.rotate(
        vec3.create(),
        new Joints().update(inputs.pose).rotations[Joint.leftEye],
        vec3.Z,
      );
      frames.push({ sight, face: inputs.pose.face.slice() });
      at = end;
    }
    expect([inputs.liveLink.frames, inputs.liveLink.drops.size]).toEqual([180, 0]);
    return frames;
  }

  test.each([
    ['yaw', 0, [-1, 1, 1], 1 / 3],
    ['pitch', 1, [1, -1, 1], 0.9],
  ])('has eyes that hold their target against the %s of the head', (_, axis, flipped, share) => {
    const range = (frames) =>
      Math.max(...frames.map(({ sight }) => sight[axis])) -
      Math.min(...frames.map(({ sight }) => sight[axis]));
    expect(range(play())).toBeLessThan(share * range(play(flipped)));
  });

  test('slides its mouth toward the side that smiles', () => {
    const leftward = ({ face }, name) =>
      face[FACE_CHANNELS.arkit.indexOf(`${name}Left`)] - face[FACE_CHANNELS.arkit.indexOf(`${name}Right`)];
    const frames = play().sort((a, b) => leftward(a, 'mouth') - leftward(b, 'mouth'));
    expect(leftward(frames.at(-1), 'mouthSmile')).toBeGreaterThan(leftward(frames[0], 'mouthSmile') + 0.1);
  });
});

describe('VMC devices', () => {
  const SLIME = ['HEAD', 'WAIST', 'LEFT_FOOT', 'RIGHT_FOOT', 'LEFT_KNEE'].map((part) => `human://${part}`);
  const SERIALS = ['LHR-1', 'LHR-2', 'LHR-3', 'LHR-4', 'LHR-5'];
  const device = (address, serial, ...place) => osc(`/VMC/Ext/${address}`, serial, ...place, 0, 0, 0, 1);
  /** In Unity's axes. The left foot is raised, and as far forward. */
  const worn = ([head, hips, left, right, knee], raised, form = 'Pos', size = 1) =>
    [
      [`Hmd/${form}`, head, 0, 1.6, 0.08],
      [`Tra/${form}`, knee, -0.1, 0.5, 0.05],
      [`Tra/${form}`, hips, 0, 0.95, 0.1],
      [`Tra/${form}`, left, -0.1, 0.08 + raised, 0.05 + raised],
      [`Tra/${form}`, right, 0.1, 0.08, 0.05],
      [`Con/${form}`, 'LHR-6', -0.3, 1.2, 0.3],
    ].map(([address, serial, ...place]) => device(address, serial, ...place.map((value) => size * value)));
  const lengthless = Object.keys(UNITY_BONES).map((name) =>
    osc('/VMC/Ext/Bone/Pos', name, 0, name === 'Hips' ? 1.4 : 0, 0, 0, 0, 0, 1),
  );

  test.each([
    ["SlimeVR's, beside its bones of no length", (raised) => [...lengthless, ...worn(SLIME, raised)]],
    ['ones known only by serial', (raised) => worn(SERIALS, raised)],
    [
      'raw ones beside scaled ones',
      (raised) => [...worn(SERIALS, raised, 'Pos/Local'), ...worn(SERIALS, raised, 'Pos', 0.5)],
    ],
  ])('give a body whose foot follows its tracker: %s', (_, messages) => {
    const { inputs, vmc, at } = setUp();
    for (let ms = 0; ms < 1000; ms += 33) expect(vmc(messages(0), ms)).toBe(BridgeFrameBit.body);
    const [left, right] = [at('leftFoot'), at('rightFoot')];
    for (let ms = 1000; ms < 2000; ms += 33) vmc(messages(Math.min(0.25, (ms - 1000) / 2000)), ms);
    expect(vec3.distance(at('leftFoot'), [left[0], left[1] + 0.25, left[2] + 0.25])).toBeLessThan(0.02);
    expect(vec3.distance(at('rightFoot'), right)).toBeLessThan(0.01);
    expect(vec3.distance(at('leftHand'), [0.3, 1.2, 0.3])).toBeLessThan(0.01);
    expect(at('hips')[1]).toBeCloseTo(0.95, 1);
    expect([inputs.vmc.drops.size, inputs.update(2300)]).toEqual([0, 0]);
  });

  test('count as frames when only the raw form is sent', () => {
    const { inputs, vmc } = setUp();
    for (let frame = 0; frame < 3; frame++) vmc(worn(SERIALS, 0, 'Pos/Local'), 33 * frame);
    expect(inputs.vmc.frames).toBe(3);
  });

  test('known only by serial keep their places when one drops out and the person kneels', () => {
    const { vmc, at } = setUp();
    for (let ms = 0; ms < 1000; ms += 33) vmc(worn(SERIALS, 0), ms);
    const [head, , hips, , right] = worn(SERIALS, 0);
    for (let ms = 1000; ms < 2000; ms += 33)
      vmc([head, hips, right, device('Tra/Pos', SERIALS[4], -0.1, 0.1, 0.3)], ms);
    for (let ms = 2000; ms < 3000; ms += 33) vmc(worn(SERIALS, 0), ms);
    expect(at('leftFoot')[1]).toBeLessThan(0.12);
  });

  test("give way to a model's bones", () => {
    const [both, alone] = [setUp(), setUp()];
    both.vmc([...vmcBones(LEFT_ARM_UP), ...worn(SERIALS, 0)]);
    alone.vmc(vmcBones(LEFT_ARM_UP));
    expect(both.pose.data).toEqual(alone.pose.data);
  });

  test('are counted when they are broken', () => {
    const { inputs, vmc } = setUp();
    expect(vmc([osc('/VMC/Ext/Tra/Pos', 'a', 1), device('Hmd/Pos', 'b', NaN, 0, 0)])).toBe(0);
    expect([...inputs.vmc.drops.keys()]).toEqual(['short', 'non-finite']);
  });
});
