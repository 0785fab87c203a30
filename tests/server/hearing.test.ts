import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Bot } from '@kinroom/cli';
import { Message, voiceLevel } from '@kinroom/core';
import { AvatarRoom, createServer } from '@kinroom/room-server';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { speak, toWav } from '../../scripts/speech.ts';
import { SOON, joinBare } from '../support/bare-client.ts';
import { standingAt } from '../support/poses.ts';
import { startProxy } from '../support/proxy.ts';

const rooms = new Map();

/** A name such as `ann/red` joins that group. */
class Quiz extends AvatarRoom {
  onCreate({ room }) {
    rooms.set(room, this);
  }
  onJoin(client, { name }) {
    this.setVoice(client, name === 'host' ? { reach: 'room' } : { group: name.split('/')[1] });
  }
}

const server = createServer({ room: Quiz, logLevel: 'silent' });
const folder = mkdtempSync(join(tmpdir(), 'kinroom-hearing-'));
let url;
beforeAll(async () => (url = await server.listen(0)));
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

const tone = (seconds) => ({
  sampleRate: 8000,
  samples: Float32Array.from(
    { length: 8000 * seconds },
    (_, i) => 0.2 * Math.sin((2 * Math.PI * 440 * i) / 8000),
  ),
});

async function visit({ onTestFinished }, options, x) {
  const bot = await Bot.join({ url, voice: true, ...options });
  const packets = [];
  bot.on('voice', ({ name }, packet) => packets.push({ name, packet }));
  if (x !== undefined) void bot.perform(() => standingAt(x));
  onTestFinished(() => bot.leave());
  const from = (name) => packets.filter((each) => each.name === name).map(({ packet }) => packet);
  return Object.assign(bot, {
    packets,
    from,
    heard: () => [...new Set(packets.map(({ name }) => name))].sort((a, b) => a.localeCompare(b)),
  });
}

describe.concurrent('hearing', { timeout: 30_000 }, () => {
  test('a bot in the server says a file with its lips, to a bot that has no body', async (context) => {
    const { expect } = context;
    const sentence = speak('Father');
    const file = join(folder, 'Welcome.WAV');
    writeFileSync(file, toWav(sentence));
    const listener = await visit(context, { room: 'say', name: 'listener' });
    const npc = await visit(context, { room: rooms.get('say'), name: 'npc' });
    await expect.poll(() => listener.members[0]?.microphone, SOON).toBe('on');
    const [member] = listener.members;
    const before = performance.timeOrigin + performance.now();
    let widest = 0;
    listener.session.onFrame = (_member, _entry, { speaking, face }) =>
      speaking && (widest = Math.max(widest, ...face));
    expect(await npc.say(file)).toBe(true);
    await expect.poll(() => widest, SOON).toBeGreaterThan(0.2);
    const count = Math.ceil((50 * sentence.samples.length) / sentence.rate) + 1;
    await expect.poll(() => listener.from('npc').length, SOON).toBe(count);
    await expect.poll(() => [member.speaking, member.pose().faceSet], SOON).toEqual([false, 'none']);

    const packets = listener.from('npc');
    expect(packets[0].time).toBeGreaterThan(before - 1000);
    const sound = (await Promise.all(packets.map((packet) => packet.samples()))).flatMap((each) => [...each]);
    expect(sound).toHaveLength(960 * count);
    expect(Math.abs(voiceLevel(Float32Array.from(sound)) - voiceLevel(sentence.samples))).toBeLessThanOrEqual(
      3,
    );
  });

  test('sounds queue, can be stopped, and move the lips of a bot whose performance has ended', async (context) => {
    const { expect } = context;
    const listener = await visit(context, { room: 'queue', name: 'listener', observer: true });
    const npc = await visit(context, { room: 'queue', name: 'npc' });
    await npc.perform(() => standingAt(7), { seconds: 0.1 });
    const calls = [
      npc.say(tone(0.1)),
      npc.say(join(folder, 'none.wav')).catch(String),
      npc.say(tone(20)),
      npc.say(tone(1)),
    ];
    await expect
      .poll(() => listener.from('npc').length > 10 && listener.members[0].speaking, SOON)
      .toBe(true);
    npc.stopSaying();
    expect(await Promise.all(calls)).toEqual([
      true,
      expect.stringMatching(/cannot say .*none.wav: ENOENT/),
      false,
      false,
    ]);
    await expect.poll(() => listener.members[0].speaking, SOON).toBe(false);
    expect(listener.members[0].joints().hips[0]).toBeCloseTo(7, 1);
    await expect(listener.say(tone(1))).rejects.toThrow('an observer cannot speak');
    const silent = await visit(context, { room: 'queue', name: 'silent', voice: false });
    await expect(silent.say(tone(1))).rejects.toThrow('voice: true');
    expect(rooms.get('queue').microphoneOf(silent)).toBe('off');
  });

  test('all hear the host and only its members a group, also after a reconnection, until they are muted', async (context) => {
    const { expect } = context;
    const proxy = await startProxy(url);
    const room = 'quiz';
    const [host, ann, bo, cy, watcher] = await Promise.all([
      visit(context, { room, name: 'host' }, 100),
      visit(context, { room, name: 'ann/red', url: proxy.url }, 0),
      visit(context, { room, name: 'bo/red' }, -60),
      visit(context, { room, name: 'cy/blue' }, 0.3),
      visit(context, { room, name: 'watcher', observer: true }),
    ]);
    const released = await joinBare(url, room, { name: 'released' });
    context.onTestFinished(() => released.room.connection.close());
    released.standAt(0);
    released.room.send(Message.listen, true);
    const quiz = rooms.get(room);
    expect([quiz.voiceOf(host), quiz.voiceOf(ann), quiz.microphoneOf(released.room)]).toEqual([
      { reach: 'room' },
      { group: 'red' },
      undefined,
    ]);

    void ann.say(tone(25));
    await expect.poll(bo.heard, SOON).toEqual(['ann/red']);
    proxy.cut();
    await expect.poll(() => ann.connection, SOON).toBe('reconnecting');
    proxy.restore();
    await expect.poll(() => ann.connection, SOON).toBe('connected');
    bo.packets.length = 0;
    await expect.poll(() => bo.packets.length, SOON).toBeGreaterThan(5);
    expect(released.from({ id: 0 })).toEqual([]);

    void host.say(tone(25));
    await expect
      .poll(() => [ann, bo, cy, watcher].map((bot) => bot.heard()), SOON)
      .toEqual([['host'], ['ann/red', 'host'], ['host'], ['host']]);
    expect(cy.members.find(({ id }) => id === ann.id).speaking).toBe(false);
    await expect
      .poll(() => cy.members.find(({ id }) => id === host.id), SOON)
      .toMatchObject({ voiceReach: 'room', tier: 'near' });

    quiz.setVoice(ann);
    await expect.poll(cy.heard, SOON).toEqual(['ann/red', 'host']);
    quiz.mute(host);
    await expect.poll(() => cy.members.find(({ id }) => id === host.id).muted, SOON).toBe(true);
    cy.packets.length = 0;
    await expect.poll(() => cy.packets.length, SOON).toBeGreaterThan(5);
    expect(cy.heard()).toEqual(['ann/red']);

    for (const bad of [
      { reach: 'world' },
      { team: 'red' },
      { group: 3 },
      { group: '' },
      { reach: 'room', group: 'red' },
      'room',
    ])
      expect(() => quiz.setVoice(bo, bad)).toThrow(/reach|team|group/);
    expect([quiz.voiceOf(bo), quiz.setVoice('nobody', {}), quiz.setVoice(watcher, {})]).toEqual([
      { group: 'red' },
      false,
      false,
    ]);
  });
});
