// The real relay in made-up time.
import {
  BundleReader,
  FAR,
  MID,
  NEAR,
  Pose,
  StreamDecoder,
  StreamEncoder,
  VOICE_ENTRY_ID,
  readVoiceEntry,
  vec3,
} from '@kinroom/core';
import { expect, test } from 'vitest';
import { DEFAULT_RELAY_LIMITS } from './relay-limits.ts';
import { Relay } from './relay.ts';
import { wavingMotion } from '../../../../tests/support/poses.ts';
import { speechBytes } from '../../../../tests/support/speech-packets.ts';

const fidget = wavingMotion({ seconds: 20, wildness: 0.25 });

/** The listener stands at 0, and the others at these distances. */
function gather(distances, limits = {}) {
  const relay = new Relay(undefined, { ...DEFAULT_RELAY_LIMITS, ...limits });
  const pose = new Pose();
  const inbox = [];
  let [ticks, bundles, spoken] = [0, 0, 0];
  const decoders = new Map();
  const people = [0, ...distances].map((x, index) => ({
    x,
    platform: 0,
    speaks: false,
    level: undefined,
    encoder: new StreamEncoder(NEAR),
    port: relay.join(200 + index, (bundle) => inbox.push(bundle.slice())),
  }));
  const [me, ...others] = people;
  me.port.downlink.congestion.acknowledge(0, 0);
  me.port.downlink.voices.want(true);
  /** Gives where those heard stand, their packets, and the bytes a second. */
  function run(seconds, acknowledges = true) {
    const packets = new Map();
    /** By where they stand: what their frames showed. */
    const seen = new Map();
    let bytes = 0;
    for (let left = 30 * seconds; left > 0; left--) {
      const now = Math.round((++ticks * 1000) / 30);
      for (const { x, platform, encoder, port, speaks } of people) {
        fidget.sample(now / 1000, pose);
        vec3.set(pose.hips, x, 1, 0);
        pose.platform = platform;
        pose.speaking = speaks;
        pose.faceSet = speaks ? 'visemes' : 'none';
        pose.face.fill(0).fill(Number(speaks), 10, 11);
        const frame = encoder.encode(pose);
        const message = { ...frame, bytes: frame.bytes.slice(), sequence: ticks % 128, time: now };
        port.sender.uplink.accept(message, now);
      }
      for (; spoken + 20 <= now; spoken += 20)
        for (const { speaks, port, level } of people)
          if (speaks) port.sender.voice.accept({ time: spoken, bytes: speechBytes(), level }, now);
      relay.run(now);
      for (const bundle of inbox.splice(0)) {
        bundles++;
        bytes += bundle.length;
        for (const entry = new BundleReader(bundle); entry.next();) {
          if (entry.id !== VOICE_ENTRY_ID) {
            const { id, tier, isKeyframe, from, end } = entry;
            const { x } = people[id - 200];
            const shown = seen.get(x) ?? { frames: 0, showsSpeech: false };
            seen.set(x, Object.assign(shown, { tier, frames: shown.frames + 1 }));
            if (tier === 3) continue;
            const key = 4 * id + tier;
            if (!decoders.has(key)) decoders.set(key, new StreamDecoder([NEAR, MID, FAR][tier]));
            expect(decoders.get(key).decode(isKeyframe, bundle, from, end)).toBe(true);
            decoders.get(key).state.toPose(pose);
            shown.showsSpeech ||= pose.speaking || (pose.faceSet === 'visemes' && pose.face[10] > 0);
            continue;
          }
          const { x } = people[readVoiceEntry(entry).id - 200];
          packets.set(x, (packets.get(x) ?? 0) + 1);
        }
      }
      if (acknowledges) me.port.downlink.congestion.acknowledge(bundles & 255, now);
    }
    return { heard: [...packets.keys()].sort((a, b) => a - b), packets, seen, rate: bytes / seconds };
  }
  const speak = (...xs) => people.forEach((person) => (person.speaks = xs.includes(person.x)));
  run(0.5);
  const setVoice = ({ port }, { reach, group } = {}) =>
    relay.setAudience(port, reach === 'room', group, spoken);
  return { relay, me, others, run, speak, setVoice };
}

test('a listener gets every packet of the nearest few in range, and never their own', () => {
  const { run, speak } = gather([30, 9, 2, 5, 3, 1], { voices: 3 });
  speak(0, 30, 9, 2, 5, 3);
  const { heard, packets } = run(2);
  expect([heard, [...packets.values()]]).toEqual([
    [2, 3, 5],
    [100, 100, 100],
  ]);
  speak(30, 9);
  expect(run(2).heard).toEqual([9]);
});

test('a sentence outlasts a pause and someone a little nearer, but not someone much nearer', () => {
  const { run, speak } = gather([8, 6, 1], { voices: 1 });
  speak(8);
  run(0.5);
  speak(6);
  expect(run(0.3).heard).toEqual([]);
  speak(8, 6);
  expect(run(1).heard).toEqual([8]);
  speak(8, 6, 1);
  expect(run(1).heard).toEqual([1]);
});

test('someone who walks off is heard a little past the range', () => {
  const { run, speak, others } = gather([9], { voiceMetres: 10 });
  speak(9);
  run(0.5);
  const heardAt = (x) => ((others[0].x = x), run(1), run(0.5).heard);
  expect([heardAt(12), heardAt(14), heardAt(12)]).toEqual([[12], [], []]);
});

test('someone on a platform at the origin is heard from where they walk to, and hears from there', () => {
  const { run, speak, me, others } = gather([12, 3], { voices: 1 });
  const [walker, bystander] = others;
  walker.platform = 1;
  speak(12, 3);
  expect(run(1).heard).toEqual([3]);
  walker.x = 0.5;
  run(1);
  expect(run(1).heard).toEqual([0.5]);

  me.platform = 2;
  run(0.5);
  [me.x, bystander.x] = [-9, -10];
  run(1);
  expect(run(1).heard).toEqual([-10]);
});

test('someone on a platform elsewhere counts as where they stepped on', () => {
  const { run, speak, others } = gather([12, 3], { voices: 1 });
  speak(12, 3);
  Object.assign(others[0], { platform: 1, x: 0.5 });
  run(1);
  expect(run(1).heard).toEqual([3]);
});

test('a rider is not heard from afar, until they say that their platform has come near', () => {
  const { run, speak, others } = gather([40]);
  Object.assign(others[0], { platform: 1, x: 0.5 });
  run(0.5);
  speak(0.5);
  expect(run(1).heard).toEqual([]);
  others[0].port.sender.placeInWorld([5, 1.6, 0]);
  expect(run(1).heard).toEqual([0.5]);
});

test('a quiet or turned-down speaker gives way, and one who claims to be loud gains nothing', () => {
  const { run, speak, me, others } = gather([1, 4, 12], { voices: 1 });
  const [nearest, middle, liar] = others;
  const heard = () => (run(1.2), run(0.3).heard);
  [nearest.level, middle.level, liar.level] = [25, undefined, 0];
  speak(1, 4, 12);
  expect(heard()).toEqual([1]);
  nearest.level = 70;
  expect(heard()).toEqual([4]);
  nearest.level = 25;
  expect(run(0.1).heard).toContain(1);
  me.port.downlink.voices.setVolumes(new Map([[nearest.port.sender.id, 0]]));
  expect(run(0.3).heard).toEqual([4]);
  me.port.downlink.voices.setVolumes(new Map([[nearest.port.sender.id, 0.1]]));
  expect(heard()).toEqual([4]);
});

test("a host is heard and seen in detail from anywhere, in nobody's place, and is the last to go", () => {
  const { relay, run, speak, others, setVoice } = gather([500, 1, 2, 3], { voices: 2 });
  speak(500, 1, 2, 3);
  expect(run(1).heard).toEqual([1, 2]);
  setVoice(others[0], { reach: 'room' });
  const { packets, seen } = run(1);
  expect([[...packets.values()], seen.get(500).tier]).toEqual([[50, 50, 50], 0]);
  relay.voiceBudget = 3350;
  expect(run(0.5).heard).toEqual([500]);
  setVoice(others[0]);
  expect(run(0.5).heard).toEqual([1]);
});

test("a group's voices, lips and speaking reach its members anywhere, and no outsider", () => {
  const { run, speak, me, others, setVoice } = gather([0.1, 20, 90, 2]);
  const [beside, middling, distant] = others;
  me.port.downlink.pin([beside.port.sender.id]);
  speak(0.1, 20, 90, 2);
  expect(run(1).seen.get(0.1).showsSpeech).toBe(true);
  for (const person of [beside, middling, distant]) setVoice(person, { group: 'red' });
  for (const group of [undefined, 'blue']) {
    setVoice(me, { group });
    const { heard, seen } = run(1);
    expect(heard).toEqual([2]);
    expect(seen.get(0.1)).toEqual({ tier: 0, frames: 30, showsSpeech: false });
    expect(seen.get(20).showsSpeech).toBe(false);
  }
  setVoice(me, { group: 'red' });
  const { heard, seen } = run(1);
  expect([heard, seen.get(0.1).showsSpeech, seen.get(90).showsSpeech]).toEqual([
    [0.1, 2, 20, 90],
    true,
    true,
  ]);
  setVoice(me);
  const after = run(1);
  expect([after.heard, after.seen.get(0.1).showsSpeech, after.seen.get(90).showsSpeech]).toEqual([
    [2],
    false,
    false,
  ]);
});

test('what was said in a group stays there, though it arrives after the group has ended', () => {
  const { relay, run, others, setVoice } = gather([1]);
  const { port } = others[0];
  setVoice(others[0], { group: 'red' });
  port.sender.voice.accept({ time: 440, bytes: speechBytes() }, 500);
  relay.setAudience(port, false, undefined, 500);
  port.sender.voice.accept({ time: 460, bytes: speechBytes() }, 510);
  expect(run(0.2).heard).toEqual([]);
});

test('voices have a budget of their own, and give way to congestion', () => {
  const distances = Array.from({ length: 40 }, (_, i) => 1 + i / 6);
  const { relay, me, run, speak } = gather(distances);
  const countNear = ({ seen }) => [...seen.values()].filter(({ tier }) => tier === 0).length;
  run(1.5);
  const before = countNear(run(0.5));
  speak(...distances.slice(0, 5));
  run(1);
  const talking = run(1);
  expect([talking.heard.length, countNear(talking)]).toEqual([4, before]);
  expect(talking.rate).toBeLessThan(29_000 + 4 * 3350);
  relay.voiceBudget = 7000;
  expect(run(0.2).heard).toHaveLength(2);
  relay.voiceBudget = Infinity;
  run(0.5);
  me.port.downlink.congestion.share = 0.15;
  run(0.5);
  const congested = run(1);
  expect(congested.heard).toHaveLength(1);
  expect(congested.rate).toBeLessThan(0.25 * (29_000 + 4 * 3350));
});

test.for([
  ['an observer', undefined],
  ['a member with no pose', 300],
])('%s gets poses and no voices', ([, id]) => {
  const { relay, run, speak } = gather([1]);
  const ids = new Set();
  const { downlink } = relay.join(id, (bundle) => {
    for (const entry = new BundleReader(bundle); entry.next();) ids.add(entry.id);
  });
  downlink.congestion.acknowledge(0, 500);
  downlink.voices.want(true);
  speak(1);
  expect(run(1).heard).toEqual([1]);
  expect(ids).toEqual(new Set([200, 201]));
});

test('a listener who is behind gets nothing, and none of it afterwards', () => {
  const { run, speak } = gather([1]);
  speak(1);
  run(3, false);
  expect(run(1, false).rate).toBe(0);
  expect(run(1).packets.get(1)).toBeLessThanOrEqual(50);
});
