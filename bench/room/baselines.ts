// The rooms that kinroom's is measured against. Both take the same joins and message types as it does.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Protocol, Room, Server, type Client } from '@colyseus/core';
import { Encoder, schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { BONE_COUNT, Message, ROOM_TYPE } from '@kinroom/core';
import { startTicker } from '../../packages/room-server/src/room/ticker.ts';

export interface BaselineSettings {
  tickMs: number;
  /** Of the floor's one message to each client on each tick. */
  messageBytes: number;
}

/** A process serves one baseline room. */
let settings: BaselineSettings;
export let baselineTicks = 0;

class BaselineRoom<State extends object> extends Room<{ state: State }> {
  protected start(tick: () => void): void {
    this.patchRate = null;
    this.onMessage(Message.ack, () => {});
    this.onMessage(Message.clock, (client) => client.send(Message.clock, 0));
    startTicker(
      () => settings.tickMs,
      () => performance.now(),
      () => (baselineTicks++, tick()),
    );
  }
}

/** Copies what arrives, unread, into one message a client each tick, through Colyseus's own calls. */
class FloorRoom extends BaselineRoom<object> {
  override onCreate(): void {
    const recent = Buffer.alloc(settings.messageBytes);
    recent.set([Protocol.ROOM_DATA_BYTES, Message.bundle]);
    let at = 2;
    const copy = (_: Client, bytes: Uint8Array): void => {
      if (at + bytes.length > recent.length) at = 2;
      recent.set(bytes.subarray(0, recent.length - at), at);
      at += bytes.length;
    };
    this.onMessageBytes(Message.pose, copy);
    this.onMessageBytes(Message.bundle, copy);
    this.start(() => this.clients.forEach((client) => client.raw(Buffer.from(recent))));
  }
}

const Turn = schema({ x: t.float32(), y: t.float32(), z: t.float32(), w: t.float32() }, 'Turn');
const Person = schema({ x: t.float32(), y: t.float32(), z: t.float32(), bones: t.array(Turn) }, 'Person');
const People = schema({ people: t.map(Person) }, 'People');

/** The usual Colyseus way: a pose is schema fields, and everyone gets every change. */
class SchemaRoom extends BaselineRoom<InstanceType<typeof People>> {
  override state = new People();

  override onCreate(): void {
    this.onMessageBytes(Message.pose, ({ sessionId }: Client, bytes: Uint8Array) => {
      const values = new Float32Array(Uint8Array.from(bytes).buffer);
      const person = this.state.people.get(sessionId)!;
      [person.x, person.y, person.z] = values;
      person.bones.forEach((bone, index) => {
        bone.x = values[3 + 4 * index];
        bone.y = values[4 + 4 * index];
        bone.z = values[5 + 4 * index];
        bone.w = values[6 + 4 * index];
      });
    });
    this.start(() => this.broadcastPatch());
  }

  override onJoin({ sessionId }: Client): void {
    const person = new Person();
    for (let bone = 0; bone < BONE_COUNT; bone++) person.bones.push(new Turn());
    this.state.people.set(sessionId, person);
  }
}

/** Resolves to the URL. */
export async function serveBaseline(kind: 'floor' | 'schema', given: BaselineSettings): Promise<string> {
  settings = given;
  if (kind === 'schema') Encoder.BUFFER_SIZE = 1 << 20;
  const http = createServer();
  const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
  server.define(ROOM_TYPE, (kind === 'floor' ? FloorRoom : SchemaRoom) as typeof FloorRoom);
  await server.listen(0, '127.0.0.1');
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
}
