import { FACE_CHANNELS, Joint, Pose, Tier, quat, seededRandom } from '@kinroom/core';
import { expect, test } from 'vitest';
import { IdleFace } from '../idle-face/idle-face.ts';
import { Playout } from './playout.ts';

const FRAME_MS = 1000 / 30;
const [LID, JAW] = ['eyeBlinkLeft', 'jawOpen'].map((name) => FACE_CHANNELS.arkit.indexOf(name));
const AA = FACE_CHANNELS.visemes.indexOf('aa');

/** Sends what `act` makes of each frame's pose at 30 Hz, and shows it at 72 Hz. */
function watch(seconds, act, { lateness = () => 20, tier = Tier.near, faceLag = 0 } = {}) {
  const [playout, idleFace] = [new Playout(), new IdleFace(1)];
  playout.faceLag = faceLag;
  const shown = [];
  let [frame, arrival] = [0, lateness(0)];
  for (let now = 0; now < seconds * 1000; now += 1000 / 72) {
    for (; arrival <= now; arrival = Math.max(arrival, ++frame * FRAME_MS + lateness(frame * FRAME_MS))) {
      const sent = new Pose();
      act(sent, frame);
      playout.add(sent, tier, FRAME_MS, frame * FRAME_MS, arrival);
    }
    const pose = new Pose();
    if (playout.sample(now, 0, pose))
      shown.push({ now, frame: (now - playout.delay) / FRAME_MS, pose: idleFace.apply(pose, 1 / 72) });
  }
  return shown;
}

function midWord(pose) {
  Object.assign(pose, { faceSet: 'arkit', tracksLids: true, tracksGaze: true, speaking: true });
  pose.face[LID] = pose.face[JAW] = 1;
  quat.fromYawPitchRoll(pose.rotations[Joint.jaw], 0, 0.3, 0);
}

test('a face can wait for a voice while the body does not, and a mute still closes it at once', () => {
  const act = (pose, frame) => {
    pose.faceSet = 'visemes';
    pose.hips[0] = frame / 100;
    pose.speaking = frame >= 12 && frame < 30;
    pose.face[AA] = Number(frame >= 10 && frame < 30);
  };
  const shown = watch(1.5, act, { faceLag: 3 * FRAME_MS });
  const open = shown.filter(({ pose }) => pose.face[AA] > 0.5).map(({ frame }) => frame);
  expect([open[0], open.at(-1)]).toEqual([expect.closeTo(12.7, 0), expect.closeTo(29.8, 0)]);
  for (const { frame, pose } of shown.slice(10)) expect(100 * pose.hips[0]).toBeCloseTo(frame, 1);
});

test('a face can go before the body, as far as the newest frame', () => {
  const act = (pose, frame) => void (Object.assign(pose, { faceSet: 'visemes' }).face[AA] = frame / 100);
  const lateness = (ms) => (ms % 500 < 34 ? 150 : 20);
  const leads = (faceLag) =>
    watch(3, act, { lateness, faceLag })
      .filter(({ now }) => now > 2300 && now < 2480)
      .map(({ frame, pose }) => 100 * pose.face[AA] - frame);
  for (const lead of leads(-FRAME_MS)) expect(lead).toBeCloseTo(1, 1);
  expect(Math.max(...leads(-1000))).toBeLessThan(200 / FRAME_MS);
});

test('two face sets are never mixed', () => {
  const shown = watch(1, (pose, frame) => {
    pose.faceSet = (frame >> 2) % 2 ? 'visemes' : 'arkit';
    pose.face[pose.faceSet === 'arkit' ? JAW : AA] = 0.8;
  });
  for (const { pose } of shown) {
    const weights = [pose.face[JAW], pose.face[AA]].map((weight) => weight.toFixed(3));
    expect(weights).toEqual(pose.faceSet === 'arkit' ? ['0.800', '0.000'] : ['0.000', '0.800']);
  }
});

test('a face grows from the frame before its first, and fades after its last', () => {
  const shown = watch(1, (pose, frame) => {
    if (frame >= 10 && frame <= 20) Object.assign(pose, { faceSet: 'visemes' }).face[AA] = 1;
  });
  for (const { frame, pose } of shown) {
    const weight = Math.max(0, Math.min(1, frame - 9, 21 - frame));
    expect(pose.faceSet === 'visemes' ? pose.face[AA] : 0).toBeCloseTo(weight, 6);
  }
});

test('a stall in mid-word rests the face within 300 ms, blinking takes over, and the face comes back', () => {
  const shown = watch(14, midWord, { lateness: (ms) => (ms > 1000 && ms < 12_000 ? 12_020 - ms : 20) });
  const stalled = shown.filter(({ now }) => now > 1300 && now < 12_000).map(({ pose }) => pose);
  for (const pose of stalled) {
    expect([pose.speaking, Math.max(...pose.face), pose.rotations[Joint.jaw][0]]).toEqual([false, 0, 0]);
  }
  const blinks = stalled.map(({ blink }) => blink[0]);
  expect([blinks[0], Math.max(...blinks)]).toEqual([0, 1]);
  expect(shown.find(({ now }) => now > 12_400).pose.face[JAW]).toBeCloseTo(1);
});

test('a face that holds still on a jittery link is no stall', () => {
  const random = seededRandom(2);
  const shown = watch(10, midWord, { lateness: () => 20 + 60 * random() });
  expect(shown.filter(({ pose }) => !pose.speaking || pose.face[JAW] < 0.999)).toEqual([]);
});

test('a blink or a lip closure of one frame survives a jittery link', () => {
  const random = seededRandom(3);
  const act = (pose, frame) => {
    midWord(pose);
    pose.face[LID] = Number(frame % 10 === 5);
    pose.face[JAW] = 1 - pose.face[LID];
  };
  const shown = watch(12, act, { lateness: () => 20 + 30 * random() });
  for (let at = 65; at < 350; at += 10) {
    const faces = shown.filter(({ frame }) => Math.abs(frame - at) < 2).map(({ pose }) => pose.face);
    expect(Math.max(...faces.map((face) => face[LID]))).toBeGreaterThan(0.8);
    expect(Math.min(...faces.map((face) => face[JAW]))).toBeLessThan(0.2);
  }
});

test('at a tier with no face, someone who tracks theirs still blinks and speaks', () => {
  const shown = watch(10, midWord, { tier: Tier.mid });
  expect(shown.every(({ pose }) => pose.speaking)).toBe(true);
  expect(Math.max(...shown.map(({ pose }) => pose.blink[0]))).toBe(1);
});
