import { checkedSeat } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { SeatsModel, TopicClient, openSession } from '@kinroom/solver-worker';
import { EventDispatcher } from 'three';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { watchPresence } from '../../packages/web-client/src/room/presence.ts';
import { joinAs } from '../support/clients.ts';
import { startProxy } from '../support/proxy.ts';

const server = createServer({ logLevel: 'silent' });
let url;
beforeAll(async () => (url = await server.listen(0)));
afterAll(() => server.close());

const poll = (read) => expect.poll(read, { timeout: 10_000, interval: 5 });
const show = (target, visibilityState) =>
  Object.assign(target, { visibilityState }).dispatchEvent(new Event('visibilitychange'));

/** A page's presence on a real connection, and another member who sees it. */
async function joinPage(room, via = url) {
  const page = { document: new EventTarget(), xrSession: null, isUnworn: false, events: [] };
  const xr = Object.assign(new EventDispatcher(), { getSession: () => page.xrSession });
  const topics = new TopicClient((message) => session.sendTopic(message));
  const session = await openSession({ url: via, room, name: 'ann' }, (event) => {
    page.events.push(event.type);
    topics.handleEvent(event);
  });
  const bo = await joinAs(url, room, 'bo');
  vi.stubGlobal('document', page.document);
  const stop = watchPresence(topics, xr, (is) => (page.isUnworn = is));
  onTestFinished(() => (stop(), vi.unstubAllGlobals(), session.close()));
  return Object.assign(page, { xr, topics, isAway: () => [...bo.session.members.values()][0].away });
}

test('a hidden tab is away, and keeps its voice and its seat', async () => {
  const ann = await joinPage('tab');
  const seats = new SeatsModel(ann.topics, () => {});
  ann.topics.follow('seats', seats);
  await seats.sit(checkedSeat({ id: 'stool', position: [0, 0.45, 0] }));
  show(ann.document, 'hidden');
  await poll(ann.isAway).toBe(true);
  expect(ann.isUnworn).toBe(false);
  await expect(ann.topics.request('presence', 'yes')).rejects.toThrow('true for hidden');
  show(ann.document, 'visible');
  await poll(ann.isAway).toBe(false);
  expect(ann.events).not.toContain('reconnecting');
  expect(seats.own.id).toBe('stool');
});

test('in XR the session decides, and a hidden one silences the microphone', async () => {
  const ann = await joinPage('xr');
  ann.xrSession = new EventTarget();
  ann.xr.dispatchEvent({ type: 'sessionstart' });
  show(ann.document, 'hidden');
  for (const [state, isAway] of [
    ['hidden', true],
    ['visible-blurred', false],
    ['hidden', true],
  ]) {
    show(ann.xrSession, state);
    expect(ann.isUnworn).toBe(isAway);
    await poll(ann.isAway).toBe(isAway);
  }
  show(ann.document, 'visible');
  ann.xrSession = null;
  ann.xr.dispatchEvent({ type: 'sessionend' });
  expect(ann.isUnworn).toBe(false);
  await poll(ann.isAway).toBe(false);
});

test('a page that shows again during a drop is present once it has reconnected', async () => {
  const proxy = await startProxy(url);
  const ann = await joinPage('drop', proxy.url);
  show(ann.document, 'hidden');
  await poll(ann.isAway).toBe(true);
  proxy.cut();
  await poll(() => ann.events).toContain('reconnecting');
  show(ann.document, 'visible');
  proxy.restore();
  await poll(ann.isAway).toBe(false);
  expect(ann.events).toContain('reconnected');
});
