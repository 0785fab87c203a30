import {
  BONE_COUNT,
  DEFAULT_SHAPE,
  DEGREE,
  Joint,
  Pose,
  bindCanonicalRig,
  faceSettings,
  getGaze,
  packBinding,
  quat,
  vec3,
} from '@kinroom/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CrowdPoser } from './crowd-poser.ts';
import { COUNT_AT, DISPLAY_TIME_AT, ID_AT, SPRING_BONES_AT, slotStart } from './exchange.ts';
import { RowAt, rowSize } from './palette-row.ts';

const ROW = rowSize(BONE_COUNT);
const packed = packBinding(bindCanonicalRig(DEFAULT_SHAPE));
const inverseBinds = Float64Array.from(
  DEFAULT_SHAPE.rest
    .slice(0, BONE_COUNT)
    .flatMap(([x, y, z]) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1]),
);

const createPoser = (lively) =>
  new CrowdPoser({
    packed,
    face: faceSettings(),
    profile: { metresPerUnit: 1 },
    bones: [...packed.nodes],
    lively,
    inverseBinds: new Map([[undefined, inverseBinds]]),
  });
const sessionOf = (members) => ({ members, connection: { clock: { fromLocal: (time) => time } } });
const exchangeFor = ({ size }) => ({
  poses: new Float64Array(slotStart(size)),
  palette: new Float32Array(ROW * size),
});

/** Each stands this far off, talks, raises an arm and curls a finger. Returns how often each was posed, and the palette. */
function run(distances, { frameMs = 14, pinned = [], curl = 1, lively = false, springBones = 0 } = {}) {
  const poser = createPoser(lively);
  poser.pinned = new Set(pinned);
  let frame = 0;
  const members = new Map(
    distances.map((distance, id) => {
      const sample = (_time, _lead, out) => {
        out.copy(new Pose()).faceSet = 'arkit';
        out.face[0] = 1;
        out.hips[0] = distance;
        quat.fromAxisAngle(out.rotations[Joint.leftUpperArm], vec3.Z, Math.min(frame, 12) / 12);
        quat.fromAxisAngle(out.rotations[Joint.leftIndexProximal], vec3.Z, (-curl * frame) / 25);
        return true;
      };
      poser.assignRow({ id, row: id, swings: springBones > 0 });
      return [id, { playout: { sample, delay: 0, tier: 0 } }];
    }),
  );
  const [session, exchange] = [sessionOf(members), exchangeFor(members)];
  const counts = distances.map(() => 0);
  for (; frame <= 24; frame++) {
    exchange.poses[COUNT_AT] = 0;
    exchange.poses[SPRING_BONES_AT] = springBones;
    exchange.poses[DISPLAY_TIME_AT] = frame * frameMs;
    poser.write(session, new Pose(), 0, exchange);
    for (let slot = 0; frame > 0 && slot < exchange.poses[COUNT_AT]; slot++)
      counts[exchange.poses[slotStart(slot) + ID_AT]]++;
  }
  return { counts, palette: exchange.palette };
}

test('the update rate falls with distance, but not for the pinned or on a slow page', () => {
  expect(run([2, 8, 15, 30, 30], { pinned: [4] }).counts).toEqual([24, 12, 8, 6, 24]);
  expect(run([2, 30], { frameMs: 100 }).counts).toEqual([24, 24]);
});

test('far off, the face rests and fingers ride the hand', () => {
  const { palette } = run([2, 15]);
  const uncurled = run([2], { curl: 0 }).palette;
  const matrix = (row, bone, from = palette) => [
    ...from.subarray(row * ROW + RowAt.bones + 12 * bone).subarray(0, 12),
  ];
  const about = (values) => values.map((value) => expect.closeTo(value, 4));
  expect([palette[RowAt.activeChannels], palette[ROW + RowAt.activeChannels]]).toEqual([1, 0]);
  expect(matrix(1, Joint.leftHand)).toEqual(about(matrix(0, Joint.leftHand)));
  expect(matrix(1, Joint.leftIndexDistal)).toEqual(about(matrix(0, Joint.leftIndexDistal, uncurled)));
  expect(matrix(0, Joint.leftIndexDistal)).not.toEqual(about(matrix(1, Joint.leftIndexDistal)));
});

test('those who are near look about, unless that is turned off', () => {
  const eye = (lively) => {
    const { palette } = run([2], { lively });
    return [...palette.subarray(RowAt.bones + 12 * Joint.leftEye).subarray(0, 3)];
  };
  expect(eye(false)).toEqual([1, 0, 0].map((value) => expect.closeTo(value, 6)));
  expect(Math.abs(eye(true)[2])).toBeGreaterThan(0.001);
});

/** A minute among others, who stand 2 m ahead and `x` to the left: the wearer's median yaw, and how far the lids closed. */
function wearerAmong(others, flags = {}) {
  const poser = createPoser(true);
  const members = new Map(
    others.map(({ x, speaking = false, hasPose = true }, id) => {
      const pose = Object.assign(new Pose(), { speaking });
      pose.hips.set([x, pose.hips[1], 2]);
      poser.assignRow({ id, row: id });
      return [
        id,
        { playout: { sample: (_time, _lead, out) => hasPose && out.copy(pose), delay: 0, tier: 0 } },
      ];
    }),
  );
  const [session, exchange] = [sessionOf(members), exchangeFor(members)];
  const wearer = Object.assign(new Pose(), flags);
  const [yaws, lids] = [[], []];
  for (let frame = 0; frame < 1800; frame++) {
    exchange.poses[COUNT_AT] = 0;
    exchange.poses[DISPLAY_TIME_AT] = (1000 * frame) / 30;
    poser.write(session, wearer, 0, exchange);
    yaws.push(getGaze(wearer, 0, { yaw: 0, pitch: 0 }).yaw / DEGREE);
    lids.push(wearer.blink[0]);
  }
  return { yaw: yaws.sort((a, b) => a - b)[900], lid: Math.max(...lids) };
}

test('the wearer blinks, and looks at whoever speaks, unless their lids and gaze are tracked', () => {
  const left = wearerAmong([{ x: 1, speaking: true }, { x: -1 }]);
  expect(left.lid).toBe(1);
  expect(left.yaw).toBeGreaterThan(20);
  expect(wearerAmong([{ x: 1 }, { x: -1, speaking: true }]).yaw).toBeLessThan(-20);
  expect(Math.abs(wearerAmong([{ x: 1, hasPose: false }]).yaw)).toBeLessThan(5);
  expect(wearerAmong([{ x: 1 }], { tracksLids: true, tracksGaze: true })).toEqual({ yaw: 0, lid: 0 });
});

test('springs run for the nearest within 10 m, until the budget of bones is used up', () => {
  const motions = [];
  vi.stubGlobal(
    'kinroomSprings',
    () => motions[motions.push({ springs: { jointCount: 40 }, update() {} }) - 1],
  );
  onTestFinished(() => vi.unstubAllGlobals());
  const areOn = (springBones) => {
    motions.length = 0;
    run([7, 1, 15, 3], { springBones });
    return motions.map(({ isOn }) => isOn);
  };
  expect(areOn(100)).toEqual([false, true, false, true]);
  expect(areOn(1000)).toEqual([true, true, false, true]);
});
