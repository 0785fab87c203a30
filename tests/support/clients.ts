import { Client } from '@colyseus/sdk';
import {
  ByteWriter,
  Message,
  NEAR,
  PROTOCOL_VERSION,
  Pose,
  ROOM_TYPE,
  StreamEncoder,
  writePoseMessage,
} from '@kinroom/core';
import { Session } from '@kinroom/solver-worker';
import { onTestFinished } from 'vitest';

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A headless member that keeps every pose it hears, by sender's name, and leaves when the test ends. */
export async function joinAs(url, room, name, options = {}, whenFinished = onTestFinished) {
  const heard = {};
  const events = [];
  const loss = {};
  const session = await Session.open(
    { url, room, name, ...options },
    {
      frame: (peer, _, pose) => (heard[peer.name] ??= []).push(new Pose().copy(pose)),
      join: (peer) => events.push(`join ${peer.name}`),
      leave: (peer) => events.push(`leave ${peer.name}`),
      reconnecting: () => events.push('reconnecting'),
      reconnected: (isResumed) => events.push(isResumed ? 'resumed' : 'rejoined'),
      lost: (message, reason) => (events.push('lost'), Object.assign(loss, { message, reason })),
    },
  );
  whenFinished(() => session.close());
  return {
    session,
    heard,
    events,
    loss,
    send: (pose) => session.sender.send(pose, session.connection.clock.now()),
    lastX: (sender) => heard[sender]?.at(-1).hips[0],
  };
}

/** A bare Colyseus client, which can send what kinroom's own would not. */
export async function joinRaw(url, roomName, name) {
  const room = await new Client(url).joinOrCreate(ROOM_TYPE, {
    protocol: PROTOCOL_VERSION,
    room: roomName,
    name,
  });
  const encoder = new StreamEncoder(NEAR);
  const raw = { room, encoder, notices: [], closeCode: undefined, sequence: 0 };
  room.reconnection.enabled = false;
  room.onMessage('*', (type, message) => type === Message.restart && raw.notices.push(message));
  room.onLeave((code) => (raw.closeCode = code));
  onTestFinished(() => room.connection.close());
  raw.wrap = (frame) => writePoseMessage(new ByteWriter(), frame, raw.sequence, ++raw.sequence).slice();
  raw.message = (pose) => raw.wrap(encoder.encode(pose));
  raw.send = (bytes) => room.sendBytes(Message.pose, bytes);
  return raw;
}
