// The real relay, codec and playout, in made-up time and with no sockets.
import {
  BundleReader,
  DEGREE,
  FAR,
  Joint,
  MID,
  NEAR,
  Pose,
  StreamEncoder,
  TIER_NAMES,
  quat,
  seededRandom,
  vec3,
  writeKeyframe,
} from '@kinroom/core';
import { expect, test } from 'vitest';
import { DEFAULT_LISTENER_BUDGET } from '../../packages/room-server/src/relay/relay-limits.ts';
import { Relay, Saving } from '../../packages/room-server/src/relay/relay.ts';
import { RemoteMember } from '../../packages/solver-worker/src/session/remote-member.ts';
import { jointGaps, wavingMotion } from '../support/poses.ts';

const CODEBOOKS = [NEAR, MID, FAR];
const fidget = wavingMotion({ seconds: 40, wildness: 0.25, faceSet: 'visemes' });

/** Fidgets on the spot at (x, z), facing +Z unless turned. */
function at(x, z, heading = 0) {
  return (ms, pose) => {
    fidget.sample(ms / 1000, pose);
    vec3.set(pose.hips, typeof x === 'function' ? x(ms) : x, 1, typeof z === 'function' ? z(ms) : z);
    quat.fromYawPitchRoll(
      pose.rotations[0],
      (typeof heading === 'function' ? heading(ms) : heading) * DEGREE,
      0,
      0,
    );
    return pose;
  };
}

class World {
  relay = new Relay();
  people = [];
  ticks = 0;
  now = 0;

  /** Only someone who `listens` decodes, and their connection carries `bytesPerSecond`. */
  add(act, { listens = false, bytesPerSecond = Infinity } = {}) {
    const id = this.people.length + 1;
    const person = {
      id,
      act,
      bytesPerSecond,
      encoder: new StreamEncoder(NEAR),
      sequence: 0,
      queue: [],
      credit: 0,
      received: 0,
      bytes: 0,
      members: new Map(),
      log: [],
    };
    person.port = this.relay.join(id, (bundle) => person.queue.push(bundle.slice()));
    if (listens) person.port.downlink.congestion.acknowledge(0, this.now);
    person.tierOf = (other) => TIER_NAMES[person.members.get(other.id)?.playout.tier];
    this.people.push(person);
    return person;
  }

  run(seconds, each = () => {}) {
    const pose = new Pose();
    for (let tick = 0; tick < seconds * 30; tick++) {
      this.now = Math.round((++this.ticks * 1000) / 30);
      for (const person of this.people) {
        if (!person.act) continue;
        const { isKeyframe, bytes } = person.encoder.encode(person.act(this.now - 5, pose));
        person.port.sender.uplink.accept(
          { isKeyframe, bytes: bytes.slice(), sequence: person.sequence++ % 128, time: this.now - 5 },
          this.now,
        );
      }
      this.relay.run(this.now);
      for (const person of this.people) this.deliver(person);
      each(this.now);
    }
  }

  deliver(person) {
    person.credit =
      (Number.isFinite(person.credit) && person.queue.length > 0 ? person.credit : 0) +
      person.bytesPerSecond / 30;
    while (person.queue[0]?.length <= person.credit) {
      const bundle = new BundleReader(person.queue.shift());
      person.credit -= bundle.bytes.length;
      person.bytes += bundle.bytes.length;
      person.lag = this.now - bundle.tickTime;
      person.port.downlink.congestion.acknowledge(++person.received & 255, this.now);
      while (bundle.next()) {
        if (!person.members.has(bundle.id))
          person.members.set(bundle.id, new RemoteMember({ id: bundle.id, name: '' }));
        const member = person.members.get(bundle.id);
        const pose = member.decode(bundle, CODEBOOKS);
        if (!pose) throw new Error('a frame did not decode');
        member.play(pose, bundle, CODEBOOKS, 1, this.now);
        person.log.push({
          id: bundle.id,
          tier: TIER_NAMES[bundle.tier],
          now: this.now,
          gap: Math.abs(pose.hips[0] - this.people[bundle.id - 1].act?.(bundle.time, new Pose()).hips[0]),
        });
      }
    }
  }
}

function crowd(count, options) {
  const world = new World();
  const random = seededRandom(1);
  const me = world.add(at(0, 0), { listens: true, ...options });
  const others = Array.from({ length: count }, () => world.add(at(30 * random() - 15, 30 * random() - 15)));
  return { world, me, others };
}

const changesIn = (log, id) =>
  log.filter((entry) => entry.id === id).filter((entry, i, own) => i > 0 && entry.tier !== own[i - 1].tier)
    .length;

test('tiers follow distance, at 30, 15, 5 and 1 Hz, each with the right pose', () => {
  const world = new World();
  const me = world.add(at(0, 0), { listens: true });
  const others = [3, 20, 45, 200].map((z) => world.add(at((ms) => Math.sin(ms / 700), z)));
  world.run(1);
  me.log.length = 0;
  world.run(4);
  expect(others.map(me.tierOf)).toEqual(['near', 'mid', 'far', 'place']);
  expect(others.map(({ id }) => me.log.filter((entry) => entry.id === id).length / 4)).toEqual([
    30, 15, 5, 1,
  ]);
  expect(Math.max(...me.log.map(({ gap }) => gap))).toBeLessThan(0.04);
});

test('a relay that sheds load encodes fewer tiers, and sends near in their place', () => {
  const world = new World();
  const me = world.add(at(0, 0), { listens: true });
  const others = [3, 20, 45, 200].map((z) => world.add(at(0, z)));
  const tiersWith = (saving) => {
    world.relay.saving = saving;
    world.run(2);
    return others.map(me.tierOf);
  };
  expect(tiersWith(Saving.none)).toEqual(['near', 'mid', 'far', 'place']);
  expect(tiersWith(Saving.midTier)).toEqual(['near', 'near', 'far', 'place']);
  expect(tiersWith(Saving.farTier)).toEqual(['near', 'near', 'near', 'place']);
  expect(tiersWith(Saving.none).slice(2)).toEqual(['far', 'place']);
});

test('being in view, speaking and being pinned each raise a tier', () => {
  const world = new World();
  const me = world.add(at(0, 0), { listens: true });
  const [ahead, behind, speaker, pinned] = [10, -10, 30, 500].map((z) => world.add(at(0, z)));
  speaker.act = (ms, pose) => Object.assign(at(0, 30)(ms, pose), { speaking: true });
  me.port.downlink.pin([pinned.id]);
  world.run(2);
  expect([ahead, behind, speaker, pinned].map(me.tierOf)).toEqual(['near', 'mid', 'near', 'near']);
  me.port.downlink.pin([]);
  speaker.port.sender.isMuted = true;
  world.run(1);
  expect([speaker, pinned].map(me.tierOf)).toEqual(['mid', 'place']);
});

test("someone who paces across a tier's edge does not flap", () => {
  const world = new World();
  const me = world.add(at(0, 0), { listens: true });
  const pacer = world.add(at(0, (ms) => 14 + 2 * Math.sin(ms / 400)));
  world.run(12);
  expect(changesIn(me.log, pacer.id)).toBeLessThanOrEqual(1);
});

test('a crowd fits the budget even as the head swings round, and nobody freezes', () => {
  const { world, me, others } = crowd(150);
  me.act = at(0, 0, (ms) => 180 * Math.sin(ms / 900));
  world.run(0.2);
  expect(me.members.size).toBe(150);
  world.run(4);
  me.bytes = me.log.length = 0;
  world.run(8);
  expect(me.bytes / 8).toBeLessThan(DEFAULT_LISTENER_BUDGET * 1.03);
  expect(me.bytes / 8).toBeGreaterThan(DEFAULT_LISTENER_BUDGET * 0.6);
  for (const { id } of others) {
    const times = [
      world.now - 8000,
      ...me.log.filter((entry) => entry.id === id).map(({ now }) => now),
      world.now,
    ];
    expect(Math.max(...times.slice(1).map((time, i) => time - times[i]))).toBeLessThan(1300);
  }
  const nearest = others.toSorted(
    (a, b) => vec3.length(a.port.sender.position) - vec3.length(b.port.sender.position),
  );
  expect(nearest.slice(0, 3).map(me.tierOf)).toEqual(['near', 'near', 'near']);
});

test('the budget shrinks to what a slow link carries, and grows back', () => {
  const { world, me } = crowd(80, { bytesPerSecond: 8000 });
  world.run(12);
  let worstLag = 0;
  world.run(10, () => (worstLag = Math.max(worstLag, me.lag)));
  expect(worstLag).toBeLessThan(1200);
  expect(me.port.downlink.congestion.share).toBeLessThan(0.7);
  me.bytesPerSecond = Infinity;
  world.run(17);
  expect(me.port.downlink.congestion.share).toBeGreaterThan(0.95);
});

test('a listener who stops reading is sent a bounded amount, and re-enters by keyframe', () => {
  const { world, me, others } = crowd(5);
  world.run(1);
  me.bytesPerSecond = 0;
  world.run(8);
  expect(me.queue.length).toBeLessThanOrEqual(61);
  expect(others.every(({ port }) => port.sender.followers.every((count) => count === 0))).toBe(true);
  me.bytesPerSecond = Infinity;
  world.run(0.3);
  expect(me.lag).toBe(0);
  expect(new Set(me.log.filter(({ now }) => now > world.now - 200).map(({ id }) => id)).size).toBe(5);
});

test('no change of tier shows, out through all four and back', () => {
  const world = new World();
  const me = world.add(at(0, 0), { listens: true });
  const walker = world.add(at((ms) => 2 * Math.sin(ms / 2000), 5));
  // The listener is the one who flies off, so that the walker's own motion stays slow.
  me.act = at(0, (ms) => -60 * (1 - Math.cos((2 * Math.PI * ms) / 30_000)));
  world.run(0.5);
  const [before, after] = [new Pose(), new Pose()];
  const playout = () => me.members.get(walker.id).playout;
  playout().sample(world.now + 33, 0, before);
  let worst = 0;
  world.run(30, (now) => {
    for (const time of [now + 11, now + 22, now + 33]) {
      playout().sample(time, 0, after);
      const gaps = jointGaps(before, after);
      worst = Math.max(worst, gaps[Joint.head], gaps[Joint.leftIndexTip], gaps[Joint.rightToes]);
      before.copy(after);
    }
  });
  expect(changesIn(me.log, walker.id)).toBe(6);
  expect(worst).toBeLessThan(0.07);
});

test("a leaver's slot can be taken at once by someone else", () => {
  const { world, me, others } = crowd(3);
  world.run(1);
  world.relay.leave(others[0].port);
  others[0].act = undefined;
  const newcomer = world.add(at(1, 2));
  me.log.length = 0;
  world.run(1);
  expect(me.tierOf(newcomer)).toBe('near');
  expect(me.log.filter(({ id, gap }) => id === others[0].id || gap > 0.04)).toEqual([]);
});

test('a walker who drops from near straight to a place keeps walking', () => {
  const world = new World();
  const me = world.add(at(0, 0), { listens: true });
  const walker = world.add(at((ms) => ms * 0.0014, 5));
  me.act = at(0, (ms) => (ms < 3000 ? 0 : -200));
  const xs = [];
  world.run(2);
  world.run(8, (now) => {
    const pose = new Pose();
    me.members.get(walker.id).playout.sample(now, 0, pose);
    xs.push(pose.hips[0]);
  });
  const speeds = xs.slice(1).map((x, i) => 30 * (x - xs[i]));
  expect(me.tierOf(walker)).toBe('place');
  expect(Math.min(...speeds)).toBeGreaterThan(0.25);
  expect(Math.max(...speeds)).toBeLessThan(2.2);
});

test('a sender at the very edge of the world does not stop the room', () => {
  const world = new World();
  const me = world.add(at(100_000 - 25, 0), { listens: true });
  const edge = world.add(at(100_000, 0));
  world.run(1);
  edge.act = undefined;
  edge.encoder.state.values[0] = NEAR.limits[0];
  edge.port.sender.uplink.accept(
    { isKeyframe: true, bytes: writeKeyframe(edge.encoder.state), sequence: 0, time: world.now + 300 },
    world.now,
  );
  me.log.length = 0;
  world.run(1);
  expect(me.log.length).toBeGreaterThan(0);
});
