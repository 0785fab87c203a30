// The real relay with a large room, in made-up time. Work is counted, never timed.
import {
  BundleReader,
  CODEBOOKS,
  NEAR,
  Pose,
  StreamEncoder,
  TIER_NAMES,
  VOICE_ENTRY_ID,
  readVoiceEntry,
  seededRandom,
  vec3,
  writeKeyframe,
} from '@kinroom/core';
import { expect, test } from 'vitest';
import { generateMotions } from '../../packages/cli/src/loadtest/motion-plan.ts';
import { DEFAULT_LISTENER_BUDGET } from '../../packages/room-server/src/relay/relay-limits.ts';
import { Relay } from '../../packages/room-server/src/relay/relay.ts';
import { RemoteMember } from '../../packages/solver-worker/src/session/remote-member.ts';
import { standingAt } from '../support/poses.ts';
import { speechBytes } from '../support/speech-packets.ts';

const BOOKS = Object.values(CODEBOOKS);
const STILL = { isKeyframe: false, bytes: new Uint8Array(0) };

/** Encodes `poseAt(ms)` at each tick. */
function acting(poseAt) {
  const encoder = new StreamEncoder(NEAR);
  return (tick) => {
    const { isKeyframe, bytes, scaling } = encoder.encode(poseAt(tick * NEAR.frameMs));
    return { isKeyframe, bytes: bytes.slice(), scaling: scaling?.slice() };
  };
}

const stander = new StreamEncoder(NEAR);
stander.encode(standingAt(0, 0));

/** Moving an encoded pose costs less than encoding another. */
function keyframeAt(x, z) {
  stander.state.values[0] = Math.round(x / NEAR.steps[0]);
  stander.state.values[2] = Math.round(z / NEAR.steps[2]);
  return { isKeyframe: true, bytes: writeKeyframe(stander.state) };
}

/** To save the test's time, they send only two frames a second. */
function standing(x, z, fields) {
  const first = fields ? acting(() => Object.assign(standingAt(x, z), fields))(0) : keyframeAt(x, z);
  let frames = 0;
  const still = { ...STILL, scaling: first.scaling };
  return () => (frames++ === 0 ? first : frames % 15 === 1 ? still : undefined);
}

class Crowd {
  relay = new Relay();
  people = [];
  ticks = 0;
  now = 0;

  add(frameAt) {
    const person = { id: this.people.length + 1, frameAt, inbox: [], bundles: 0, frames: 0 };
    person.port = this.relay.join(person.id, (bundle) => person.inbox.push(bundle.slice()));
    this.people.push(person);
    return person;
  }

  /** They stand still at random, on a square floor about the origin. */
  fill(count, metres) {
    const random = seededRandom(1);
    const along = () => metres * (random() - 0.5);
    return Array.from({ length: count }, () => this.add(standing(along(), along())));
  }

  listen(person) {
    person.port.downlink.congestion.acknowledge(0, this.now);
    return Object.assign(person, {
      members: new Map(),
      log: [],
      heard: new Set(),
      bytes: 0,
      changes: 0,
      tierOf: ({ id }) => TIER_NAMES[person.members.get(id)?.playout.tier],
    });
  }

  run(seconds, each = () => {}) {
    for (let left = 30 * seconds; left > 0; left--) {
      const time = (this.now = Math.round(++this.ticks * NEAR.frameMs));
      for (const person of this.people) {
        const { uplink, voice } = person.port.sender;
        const frame = person.frameAt(this.ticks);
        if (person.speaks) voice.accept({ time, bytes: speechBytes() }, time);
        if (!frame) continue;
        const { isKeyframe, bytes, scaling } = frame;
        uplink.accept({ isKeyframe, bytes, scaling, sequence: person.frames++ % 128, time }, time);
      }
      this.relay.run(time);
      for (const person of this.people) if (person.inbox.length > 0) this.deliver(person, person.inbox.pop());
      each(time);
    }
  }

  deliver(person, bundle) {
    person.bytes += bundle.length;
    person.port.downlink.congestion.acknowledge(++person.bundles & 255, this.now);
    for (const entry = new BundleReader(bundle); entry.next();) {
      const { id, tier } = entry;
      if (id === VOICE_ENTRY_ID) {
        person.heard.add(readVoiceEntry(entry).id);
        continue;
      }
      if (!person.members.has(id)) person.members.set(id, new RemoteMember({ id, name: '' }));
      const member = person.members.get(id);
      if (member.playout && member.playout.tier !== tier) person.changes++;
      member.play(member.decode(entry, BOOKS), entry, BOOKS, 1, this.now);
      person.log.push(id);
    }
  }
}

const metresBetween = (a, b) => vec3.distance(a.port.sender.position, b.port.sender.position);
const nearestTo = (me, others) => others.toSorted((a, b) => metresBetween(me, a) - metresBetween(me, b));

test.each([
  ['spread out', (count) => 2 * Math.sqrt(count)],
  ['packed together', () => 10],
  ['on one spot', () => 0],
])("a listener's work and bytes do not grow with a crowd that is %s", (_, metresFor) => {
  const [small, large] = [550, 1100].map((count) => {
    const crowd = new Crowd();
    const me = crowd.listen(crowd.add(standing(0, 0)));
    const others = crowd.fill(count, metresFor(count));
    crowd.run(1 / 30);
    expect(me.members.size).toBe(count);
    const ranked = crowd.relay.sendersRanked;
    crowd.run(1);
    me.bytes = 0;
    crowd.run(1);
    const byDistance = nearestTo(me, others);
    expect(
      metresBetween(
        me,
        byDistance.find((other) => me.tierOf(other) !== 'near'),
      ),
    ).toBeGreaterThanOrEqual(metresBetween(me, byDistance[8]));
    expect(me.bytes).toBeLessThan(DEFAULT_LISTENER_BUDGET);
    return { ranked, bytes: me.bytes };
  });
  expect([small.ranked, large.ranked].map((ranked) => ranked > 100 && ranked < 180)).toEqual([true, true]);
  expect(large.bytes).toBeLessThan(1.3 * small.bytes);
});

test('in a large room, those who matter are found wherever they stand, and a block lets nothing through', () => {
  const crowd = new Crowd();
  const me = crowd.listen(crowd.add(standing(0, 0)));
  const others = crowd.fill(700, 40);
  const [host, partner, pinned] = [100, 110, 120].map((z) => crowd.add(standing(0, z)));
  const giant = crowd.add(standing(0, 30, { scale: 10 }));
  const speaker = crowd.add(standing(0, 12, { speaking: true }));
  const blocked = [nearestTo(me, others)[0], crowd.add(standing(0, 200))];
  const { relay } = crowd;
  relay.setAudience(host.port, true, undefined, 0);
  for (const { port } of [me, partner]) relay.setAudience(port, false, 'pair', 0);
  me.port.downlink.pin([pinned.id, blocked[0].id]);
  for (const { port } of blocked) relay.hide(me.port, port, true);
  crowd.run(3);
  expect([host, partner, pinned, giant, speaker].map(me.tierOf)).toEqual(Array(5).fill('near'));
  expect([me, ...blocked].map(me.tierOf)).toEqual([undefined, undefined, undefined]);

  for (const { port } of blocked) relay.hide(me.port, port, false);
  const late = crowd.add(standing(0, 300));
  crowd.run(1 / 30);
  expect([...blocked, late].map(me.tierOf)).toEqual(['near', 'place', 'place']);
});

test("riders find each other in a large room, by their platform's space", () => {
  const crowd = new Crowd();
  const me = crowd.listen(crowd.add(standing(0, 0, { platform: 7 })));
  crowd.fill(400, 40);
  const riders = Array.from({ length: 60 }, (_, i) => crowd.add(standing(0, 60 - i, { platform: 7 })));
  crowd.run(1 / 30);
  riders.forEach(({ port }, i) => port.sender.placeInWorld([500 + i, 0, 0]));
  crowd.run(2);
  expect(riders.slice(-4).map(me.tierOf)).toEqual(Array(4).fill('near'));
});

test('of hundreds who speak, a listener looks at a few dozen and hears the nearest', () => {
  const crowd = new Crowd();
  const me = crowd.listen(crowd.add(standing(0, 0)));
  const others = crowd.fill(400, 30);
  crowd.run(1 / 30);
  const nearest = nearestTo(me, others);
  for (const { port } of nearest.slice(0, 60)) crowd.relay.hide(me.port, port, true);
  for (const other of others) other.speaks = true;
  me.port.downlink.voices.want(true);
  const before = crowd.relay.sendersRanked;
  crowd.run(0.1);
  expect(me.heard).toEqual(new Set(nearest.slice(60, 64).map(({ id }) => id)));
  expect(crowd.relay.sendersRanked - before).toBeLessThan(130);
});

test('where places are thinned, someone who sets off is shown walking, and stops where they stop', () => {
  const crowd = new Crowd();
  const me = crowd.listen(crowd.add(standing(0, -200)));
  const others = crowd.fill(1200, 70);
  const xAt = (ms) => 0.0012 * Math.min(Math.max(ms - 4500, 0), 4000);
  const walker = crowd.add(acting((ms) => standingAt(xAt(ms), 0)));
  const pose = new Pose();
  const xs = [];
  crowd.run(2);
  me.log.length = 0;
  crowd.run(10, (now) => {
    me.members.get(walker.id).playout.sample(now, 0, pose);
    xs.push(pose.hips[0]);
  });
  expect(me.log.length / 10).toBeLessThan(0.5 * others.length);
  expect(new Set(me.log).size).toBe(others.length + 1);
  expect(Math.max(...xs.slice(1).map((x, i) => 30 * Math.abs(x - xs[i])))).toBeLessThan(2.2);
  expect(xs.at(-1)).toBeCloseTo(xAt(Infinity), 1);
  expect(me.members.get(walker.id).playout.delay).toBeLessThan(1100);
});

test('where places are thinned, a newcomer is sent again at once, and so is the last place of one who stops sending', () => {
  const crowd = new Crowd();
  crowd.relay.budget = 4000;
  const me = crowd.listen(crowd.add(standing(0, -200)));
  crowd.fill(500, 40);
  const shuffle = acting((ms) => standingAt(ms > 9500 ? 0.05 : 0, 0));
  const quiet = crowd.add((tick) => (tick <= 301 ? shuffle(tick) : undefined));
  crowd.run(8);
  const newcomer = crowd.add(standing(0, 0));
  crowd.run(2.1);
  expect(me.log.filter((id) => id === newcomer.id)).toHaveLength(3);
  crowd.run(8);
  const pose = new Pose();
  me.members.get(quiet.id).playout.sample(crowd.now, 0, pose);
  expect(pose.hips[0]).toBeGreaterThan(0.03);
});

test('in a wandering crowd a listener changes under 5 tiers a second, and keeps their neighbours near', () => {
  const crowd = new Crowd();
  const everyone = generateMotions(320).map((motion) => crowd.add((tick) => motion.frameAt(tick, NEAR, 1)));
  const listeners = [37, 150, 203, 290].map((index) => crowd.listen(everyone[index]));
  crowd.run(4);
  for (const listener of listeners) listener.changes = 0;
  for (let second = 0; second < 8; second++) {
    crowd.run(1);
    for (const me of listeners) {
      expect(nearestTo(me, everyone).slice(1, 4).map(me.tierOf)).toEqual(['near', 'near', 'near']);
      expect(everyone.filter((other) => me.tierOf(other) === 'near').length).toBeGreaterThanOrEqual(16);
    }
  }
  const changes = listeners.reduce((sum, listener) => sum + listener.changes, 0) / listeners.length / 8;
  expect(changes).toBeGreaterThan(1);
  expect(changes).toBeLessThan(5);
});
