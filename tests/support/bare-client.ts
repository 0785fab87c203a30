import { Client } from '@colyseus/sdk';
import {
  BundleReader,
  ByteWriter,
  Message,
  NEAR,
  PROTOCOL_VERSION,
  ROOM_TYPE,
  StreamEncoder,
  writePoseMessage,
} from '@kinroom/core';
import { standingAt } from './poses.ts';

export const SOON = { timeout: 10_000 };

/** A monitor that keeps what it is told. */
export function recordingMonitor() {
  const monitor = {
    lines: [],
    refusals: [],
    members: 0,
    skipped: 0,
    log: (level, event, fields) => monitor.lines.push({ level, event, ...fields }),
    refused: (reason) => monitor.refusals.push(reason),
    membersChanged: (by) => (monitor.members += by),
    ticked: (_ms, _in, _out, skipped) => (monitor.skipped += skipped),
    events: (room) => monitor.lines.filter((line) => line.room === room).map(({ event }) => event),
  };
  return monitor;
}

/** Joins with the Colyseus SDK alone, and speaks the protocol as docs/protocol.md gives it. */
export async function joinBare(
  url,
  room,
  { token, headers, type = ROOM_TYPE, method = 'joinOrCreate', ...options } = {},
) {
  const client = new Client(url, headers ? { headers } : undefined);
  if (token) client.http.authToken = token;
  return attach(await client[method](type, { protocol: PROTOCOL_VERSION, room, ...options }));
}

/** Takes a dropped client's place again. */
export async function returnBare(url, { room }) {
  return attach(await new Client(url).reconnect(room.reconnectionToken));
}

async function attach(room) {
  const encoder = new StreamEncoder(NEAR);
  const waiting = {};
  let [sequence, bundles, time, clockOffset] = [0, 0, 0, 0];
  const nextTime = () => (time = Math.max(time + 1, Math.round(performance.now() + clockOffset)));
  const bare = {
    room,
    /** Other messages, as lists by type. */
    got: {},
    /** Each bundle entry's sender, tier and key flag. */
    entries: [],
    acknowledges: true,
    closed: new Promise((resolve) => room.onLeave((code, reason) => resolve({ code, reason }))),
    next: (type) => new Promise((resolve) => (waiting[type] ??= []).push(resolve)),
    ask: (type, message) => (room.send(type, message), bare.next(type)),
    /** Resolves once the room has had all that was sent, and its answers have come. */
    sync: () => bare.ask(Message.clock, 0),
    roster: () => [...(room.state.members?.values() ?? [])].map((member) => member.toJSON()),
    names: () => bare.roster().map(({ name }) => name),
    from: (other) => bare.entries.filter(({ id }) => id === other.id),
    pose: (pose) =>
      room.sendBytes(
        Message.pose,
        writePoseMessage(new ByteWriter(), encoder.encode(pose), sequence++, nextTime()).slice(),
      ),
    standAt: (x) => bare.pose(standingAt(x)),
    /** Ends the connection with no goodbye. */
    drop: () => (room.connection.close(3000), bare.closed),
  };
  room.reconnection.enabled = false;
  room.onError(() => {});
  room.onMessage('*', (type, message) => {
    if (type !== Message.bundle) {
      (bare.got[type] ??= []).push(message);
      return waiting[type]?.shift()?.(message);
    }
    for (const entry = new BundleReader(message); entry.next();)
      bare.entries.push({ id: entry.id, tier: entry.tier, isKeyframe: entry.isKeyframe });
    if (bare.acknowledges) room.send(Message.ack, ++bundles & 255);
  });
  bare.welcome = await bare.next(Message.welcome);
  bare.id = bare.welcome.id;
  bare.identity = room.state.members.get(room.sessionId)?.identity;
  clockOffset = (await bare.sync())[1] - performance.now();
  room.send(Message.ack, 0);
  return bare;
}
