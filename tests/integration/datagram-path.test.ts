// The real relay and sessions, on simulated links.
import {
  BundleReader,
  ByteWriter,
  CODEBOOKS,
  DatagramPath,
  ManualClock,
  Message,
  percentile,
  quat,
  seededRandom,
  vec3,
  writeBundleEntry,
  writeVoiceMessage,
} from '@kinroom/core';
import { expect, test, vi } from 'vitest';
import { PacketReceiver } from '../../packages/core/src/protocol/datagrams/packet-receiver.ts';
import { setLinkChannel } from '../../packages/solver-worker/src/session/link-datagrams.ts';
import { RemoteMember } from '../../packages/solver-worker/src/session/remote-member.ts';
import { wavingMotion } from '../support/poses.ts';
import { CLEAN_LINK, SimulatedLink } from '../support/simulated-link.ts';
import { SimulatedRoom } from '../support/simulated-room.ts';
import { speechBytes } from '../support/speech-packets.ts';

const BOOKS = Object.values(CODEBOOKS);
const fidget = wavingMotion({ seconds: 45, wildness: 0.15, faceSet: 'visemes' });

function at(x, z, scale = 1) {
  return (ms, pose) => {
    fidget.sample(ms / 1000, pose);
    vec3.set(pose.hips, x, scale, typeof z === 'function' ? z(ms) : z);
    quat.copy(pose.rotations[0], quat.IDENTITY);
    pose.scale = scale;
    return pose;
  };
}

const digest = ({ tier, time }, { data }) => `${tier} ${time} ${Buffer.from(data.buffer).toString('latin1')}`;

/** Ann and Bea on links of their own, with datagrams. Bea gets what Ann and any extras send. */
async function setUp(conditions = {}, seed = 1) {
  const room = new SimulatedRoom();
  const [ann, bea] = [await room.join(2 * seed), await room.join(2 * seed + 1)];
  const stop = room.perform(ann, at(0, 1));
  room.perform(bea, at(0, 0));
  const set = (changes) => [ann, bea].forEach(({ link }) => Object.assign(link.conditions, changes));
  set(conditions);
  for (const client of [ann, bea]) client.openChannel();

  /** What happens to Ann's frames in the next seconds. */
  function watch(seconds) {
    const [ages, gaps] = [[], []];
    const before = [ann.link.up.bytes, bea.link.down.bytes];
    let last = room.clock.now();
    bea.session.onFrame = (member, { time }) => {
      if (member.id !== ann.id) return;
      ages.push(room.clock.now() - time);
      gaps.push(room.clock.now() - last);
      last = room.clock.now();
    };
    room.clock.advance(1000 * seconds);
    return {
      frames: ages.length,
      age: (share) => percentile(Float64Array.from(ages), share),
      gap: Math.max(...gaps, room.clock.now() - last),
      up: (ann.link.up.bytes - before[0]) / seconds,
      down: (bea.link.down.bytes - before[1]) / seconds,
    };
  }
  return { room, ann, bea, set, stop, watch, pass: (seconds) => room.clock.advance(1000 * seconds) };
}

const isInUse = ({ path, session }) => [path.isInUse, session.connection.link.datagrams.path.isInUse];

test.each([1, 2])('whatever link %i does, each pose comes once, in order and exact', async (seed) => {
  const { room, ann, bea, set, stop, pass } = await setUp({}, seed);
  const random = seededRandom(seed);
  const pick = (...values) => values[Math.floor(random() * values.length)];
  const [made, decoded, members] = [new Map(), new Map(), new Map()];
  const note = (lists, id, item) =>
    lists
      .set(id, lists.get(id) ?? [])
      .get(id)
      .push(item);
  bea.onBundle = (bundle) => {
    for (const entry = new BundleReader(bundle); entry.next();) {
      const { id } = entry;
      if (id === 0) continue;
      if (!members.has(id)) members.set(id, new RemoteMember({ id }));
      note(made, id, digest(entry, members.get(id).decode(entry, BOOKS)));
    }
  };
  bea.session.onFrame = ({ id }, entry, pose) => note(decoded, id, digest(entry, pose));
  const [said, voices] = [[], []];
  ann.onMessage = (type, bytes) => type === Message.voice && voices.push(Buffer.from(bytes).toString('hex'));
  const heard = [];
  bea.session.onVoice = (_, { time }) => heard.push(time);
  bea.session.connection.link.send(Message.listen, true);
  const stopSpeaking = room.clock.every(20, () => {
    const packet = { time: Math.round(room.clock.now()), bytes: speechBytes() };
    const message = writeVoiceMessage(new ByteWriter(), packet);
    said.push(Buffer.from(message).toString('hex'));
    ann.session.connection.sendVoice(message);
  });

  const extras = [];
  let timeOnDatagrams = 0;
  for (let step = 0; step < 20; step++) {
    // Each walks through every tier.
    const far = pick(2, 30, 70);
    const walk = (ms) => 2 + far * Math.abs(Math.sin(ms / 3000 + step));
    if (step < 10) extras.push(room.addExtra(at(step - 5, walk, pick(1, 1, 2))));
    room.relay.hide(bea.port, pick(...extras), random() < 0.3);
    if (random() < 0.1) pick(ann, bea).openChannel();
    set({
      loss: pick(0, 0.02, 0.1, 0.2),
      burst: pick(1, 3),
      jitter: pick(0, 40),
      duplicates: pick(0, 0.2),
      reordered: pick(0, 0.3),
      reorderBy: pick(50, 300),
      blocksDatagrams: step >= 8 && step < 12,
    });
    pass(0.7);
    timeOnDatagrams += Number(bea.path.isInUse);
  }
  stopSpeaking();
  set(CLEAN_LINK);
  pass(2);
  stop();
  for (const extra of extras) room.relay.hide(bea.port, extra, true);
  pass(1);

  expect(timeOnDatagrams).toBeGreaterThan(6);
  expect(made.size).toBeGreaterThan(8);
  for (const [id, frames] of made) {
    expect(decoded.get(id).length).toBe(frames.length);
    expect(decoded.get(id).findIndex((frame, i) => frame !== frames[i])).toBe(-1);
  }
  expect(voices.length).toBe(said.length);
  expect(new Set(voices)).toEqual(new Set(said));
  expect(heard.length).toBeGreaterThan(said.length / 2);
  expect(new Set(heard).size).toBe(heard.length);
});

test('at 2 % loss a frame is one tick late at worst, nearly always, for under 30 % more bytes', async () => {
  const { watch, set, pass, bea } = await setUp();
  pass(2);
  const clean = watch(3);
  set({ loss: 0.02 });
  pass(4);
  const lossy = watch(30);
  expect(lossy.age(0.5)).toBeCloseTo(clean.age(0.5), -1);
  expect(lossy.age(0.98) - clean.age(0.99)).toBeLessThan(36);
  expect(lossy.up / clean.up).toBeLessThan(1.3);
  expect(lossy.down / clean.down).toBeLessThan(1.3);
  expect(bea.path.sendLoss).toBeCloseTo(0.02, 1.5);
  expect(bea.path.receiveLoss).toBeCloseTo(0.02, 1.5);
});

test('at 2 % loss on both links, under 0.5 % of unbroken speech is over 60 ms late', async () => {
  const { room, ann, bea, watch, set, pass } = await setUp();
  const [ages, out] = [[], new ByteWriter()];
  bea.session.onVoice = (_, { time }) => ages.push(room.clock.now() - time);
  bea.session.connection.link.send(Message.listen, true);
  room.clock.every(20, () => {
    const packet = { time: Math.round(room.clock.now()), bytes: speechBytes() };
    ann.session.connection.sendVoice(writeVoiceMessage(out, packet));
  });
  pass(2);
  const clean = watch(2);
  set({ loss: 0.02 });
  pass(3);
  ages.length = 0;
  const lossy = watch(25);
  expect(ages.filter((age) => age <= 2 * CLEAN_LINK.delay + 60).length).toBeGreaterThan(0.995 * 25 * 50);
  expect(Math.max(lossy.up / clean.up, lossy.down / clean.down)).toBeLessThan(1.3);
});

test('random loss leaves the budget and the pace, and repeats end with it', async () => {
  const { watch, set, pass, bea } = await setUp();
  pass(2);
  const clean = watch(2);
  set({ loss: 0.1 });
  expect(watch(8).frames).toBeGreaterThan(230);
  expect(bea.port.downlink.congestion.share).toBe(1);
  set({ loss: 0 });
  pass(14);
  expect(watch(2).down / clean.down).toBeLessThan(1.03);
});

test('frames go on within 150 ms of the end of an outage', async () => {
  const { watch, set, pass, bea } = await setUp();
  pass(2);
  set({ outage: 300, outageEvery: 3010 });
  expect(watch(10).gap).toBeLessThan(450);
  expect(isInUse(bea)).toEqual([true, true]);
});

test('when UDP stops the WebSocket carries on with every frame, and datagrams resume later', async () => {
  const { watch, set, pass, bea } = await setUp({ blocksDatagrams: true });
  pass(1);
  expect(watch(2).gap).toBeLessThan(70);
  expect(isInUse(bea)).toEqual([false, false]);
  set({ blocksDatagrams: false });
  expect(watch(2).gap).toBeLessThan(70);
  expect(isInUse(bea)).toEqual([true, true]);
  set({ blocksDatagrams: true });
  const stopped = watch(4);
  expect(stopped.gap).toBeLessThan(300);
  expect(stopped.frames).toBeGreaterThan(118);
  expect(isInUse(bea)).toEqual([false, false]);
  set({ blocksDatagrams: false });
  expect(watch(3).gap).toBeLessThan(70);
  expect(isInUse(bea)).toEqual([true, true]);

  bea.path.setChannel(undefined);
  setLinkChannel(bea.session.connection.link, undefined);
  expect(watch(1).gap).toBeLessThan(70);
});

test('an idle path keeps its channel alive', () => {
  let count = 0;
  const { clock } = pair({ down: (bytes) => (count++, bytes) });
  count = 0;
  clock.advance(25_000);
  expect(count).toBeGreaterThan(2);
  expect(count).toBeLessThan(15);
});

test('a still member shows again when the end of a block is told after their keyframe', async () => {
  const { room, ann, bea, stop, pass } = await setUp();
  const { link } = bea.session.connection;
  pass(1);
  stop();
  pass(0.5);
  room.relay.hide(bea.port, ann.port, true);
  link.handleMessage(Message.hidden, [ann.id]);
  pass(0.5);
  room.relay.hide(bea.port, ann.port, false);
  pass(0.5);
  expect(bea.session.members.get(ann.id).playout).toBeUndefined();
  link.handleMessage(Message.hidden, []);
  expect(bea.session.members.get(ann.id).playout).toBeDefined();
});

test('a datagram or a message that is full of copies is little work', async () => {
  const { ann, pass } = await setUp();
  pass(1);
  const copies = Array.from({ length: 250 }, () => [200, 128, 1, 0]).flat();
  const [take, release] = ['take', 'release'].map((name) => vi.spyOn(PacketReceiver.prototype, name));
  ann.channel.server.onDatagram(Uint8Array.of(0, 0, 0, 0, 0, ...copies));
  ann.path.handlePacket(Uint8Array.from(copies));
  expect([take.mock.calls.length, release.mock.calls.length]).toEqual([9, 2]);
  vi.restoreAllMocks();
});

test('a flush waits for the poses that datagrams have lost', async () => {
  const { ann, set, stop, pass } = await setUp();
  pass(2);
  set({ blocksDatagrams: true });
  pass(0.1);
  stop();
  const types = [];
  ann.onMessage = (type) => types.push(type);
  void ann.session.connection.link.flush();
  pass(0.05);
  expect(types.slice(-4)).toEqual([Message.pose, Message.pose, Message.pose, Message.clock]);
});

test.each([500, 60])(
  'behind a slow link with a queue of %i ms, a listener is sent what fits',
  async (queue) => {
    const { room, ann, bea, watch, pass } = await setUp();
    for (let i = 0; i < 12; i++) room.addExtra(at(i - 6, 3));
    Object.assign(bea.link.conditions, { bytesPerSecond: 10_000, queue });
    pass(7);
    const { down, age } = watch(5);
    expect(down).toBeLessThan(11_000);
    expect(age(0.5)).toBeLessThan(300);
    expect(ann.session.connection.link.datagrams.pace).toBe(1);
  },
);

test('a sender behind a slow link sends fewer frames', async () => {
  const { ann, watch, pass } = await setUp();
  pass(1);
  ann.link.conditions.bytesPerSecond = 4200;
  pass(6);
  const { frames, age } = watch(4);
  expect(frames).toBeLessThan(100);
  expect(age(0.5)).toBeLessThan(400);
});

test("garbage from a client spoils nobody else's stream", async () => {
  const { room, watch, pass } = await setUp();
  const cal = await room.join(9);
  cal.openChannel();
  pass(1);
  cal.serve = () => {};
  const random = seededRandom(5);
  for (let i = 0; i < 5000; i++) {
    const bytes = Uint8Array.from({ length: i % 500 ? 40 * random() : 3000 }, () => 256 * random() ** 6);
    cal.channel.server.onDatagram(bytes);
    cal.path.handlePacket(bytes);
  }
  expect(watch(2).gap).toBeLessThan(70);
});

/** Two bare ends. `edit` may change or drop each datagram to the receiver, or from it. */
function pair({ down = (bytes) => bytes, up = (bytes) => bytes, isUsable } = {}) {
  const clock = new ManualClock();
  const link = new SimulatedLink(clock, 1);
  const [socket, { client, server }] = [link.connect().down, link.openChannel()];
  const [got, out] = [[], new ByteWriter()];
  const owner = { admit: () => true, noteSent() {}, sendPacket() {}, handleBundle() {} };
  function handleBundle(bundle) {
    for (const entry = new BundleReader(bundle); entry.next();) got.push(`${entry.id}:${bundle[entry.from]}`);
  }
  const receiver = new DatagramPath(clock, { ...owner, handleBundle, isUsable });
  const sender = new DatagramPath(clock, {
    ...owner,
    sendPacket(bytes) {
      const copy = bytes.slice();
      socket.send(copy.length, () => receiver.handlePacket(copy));
    },
  });
  for (const [path, end, edit] of [
    [sender, server, down],
    [receiver, client, up],
  ]) {
    const send = end.send.bind(end);
    end.send = (bytes) => [edit(bytes.slice())].forEach((edited) => edited && send(edited));
    path.setChannel(end);
  }
  /** One tick's bundle, with an entry of `length` bytes for each id. */
  function send(label, ids, length = 20) {
    out.clear().whole(0);
    for (const id of ids)
      writeBundleEntry(out, id, 0, 0, { isKeyframe: false, bytes: new Uint8Array(length).fill(label) });
    if (!sender.send(out.view())) socket.send(out.length, () => {});
    clock.advance(33);
  }
  for (let tick = 0; tick < 20; tick++) send(0, [1, 2]);
  clock.advance(200);
  got.length = 0;
  return { clock, link, sender, receiver, got, send };
}

test('a gap holds back only the streams that it is in, and no voice', () => {
  let isLosing = false;
  const { send, got, clock } = pair({ down: (bytes) => !isLosing && bytes });
  isLosing = true;
  send(1, [1, 0]);
  isLosing = false;
  send(2, [1, 2, 0]);
  clock.advance(20);
  expect(got).toEqual(['0:2', '2:2']);
  clock.advance(100);
  expect(got.slice(2)).toEqual(['0:1', '1:1', '1:2']);
});

test('an entry waits for its member to be listed, and for a keyframe that is too large for a datagram', () => {
  let listed = 2;
  const { send, got, clock, receiver } = pair({ isUsable: (id) => id <= listed });
  send(1, [3], 3000);
  send(2, [2, 3]);
  clock.advance(100);
  expect(got).toEqual(['2:2']);
  listed = 3;
  receiver.release();
  expect(got).toEqual(['2:2', '3:1', '3:2']);
});

test('packet numbers wrap', () => {
  const { send, got, link } = pair();
  link.conditions.loss = 0.05;
  const ids = Array(20).fill(0);
  for (let tick = 0; tick < 8300; tick++) send(tick % 256, [...ids, 1], 1);
  link.conditions.loss = 0;
  for (let tick = 0; tick < 20; tick++) send(0, [2]);
  expect(got.filter((entry) => entry[0] === '1')).toEqual(
    Array.from({ length: 8300 }, (_, i) => `1:${i % 256}`),
  );
});

test('a peer who claims to lose everything gets at most 30 % more, after a bounded burst', () => {
  const bytesFor = (up) => {
    const { send, link } = pair({ up: (bytes) => (bytes[1] > 10 ? up(bytes) : bytes) });
    for (let tick = 0; tick < 1800; tick++) send(1, [1, 2, 3], 300);
    return link.down.bytes;
  };
  let stuck;
  const lie = ([flags, count, echo, low, high]) =>
    Uint8Array.of((flags & 3) | 4, count, echo, ...(stuck ??= [low, high]), 255);
  expect(bytesFor(lie)).toBeLessThan(1.3 * bytesFor((bytes) => bytes) + 100_000);
});
