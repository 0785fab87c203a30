import { t } from '@colyseus/schema';
import { AvatarRoom, Roster } from '@kinroom/room-server';

const State = Roster.extend({ round: t.number(), scores: t.map('number') }, 'GameState');

/** An app's own room, with state, messages and requests. */
export class Game extends AvatarRoom {
  state = new State({ round: 1 });

  async onCreate(options) {
    await super.onCreate(options);
    this.onMessage('score', ({ sessionId }, points) => void this.state.scores.set(sessionId, points));
    this.onMessage('double', (_, number) => 2 * number);
    this.onMessage('cheat', (_client, _payload, request) => request.reject('not allowed'));
    this.onMessageBytes('echo', (client, bytes) => client.sendBytes('echo', bytes));
  }

  async onJoin(client, ...rest) {
    await super.onJoin(client, ...rest);
    this.state.scores.set(client.sessionId, 0);
    client.send('hello', { big: 1234567890123 });
  }

  async onLeave(client, ...rest) {
    this.state.scores.delete(client.sessionId);
    await super.onLeave(client, ...rest);
  }
}
