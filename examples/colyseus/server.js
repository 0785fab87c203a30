// An app that has a chat room already, and gains a room of avatars with state and a message of its own.
import { Room, defineRoom, defineServer } from '@colyseus/core';
import { t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { AvatarRoom, Roster } from 'kinroom/server';

class Chat extends Room {
  messages = { say: (client, text) => this.broadcast('said', { from: client.sessionId, text }) };
}

const HallState = Roster.extend({ visits: t.number() }, 'HallState');

class Hall extends AvatarRoom {
  state = new HallState({ visits: 0 });
  messages = { headHeight: (client) => this.jointPosition(client, 'head')?.y };

  onJoin(client) {
    client.send('greeting', `${this.credentialsOf(client).name} is visitor ${++this.state.visits}`);
  }
}

const transport = new WebSocketTransport();
const server = defineServer({
  transport,
  greet: false,
  rooms: { chat: defineRoom(Chat), kinroom: defineRoom(Hall) },
});
await server.listen(Number(process.argv[2] ?? 2567), '127.0.0.1');
console.log(`Listening at http://127.0.0.1:${transport.server.address().port}`);
