import { ServerError } from '@colyseus/sdk';
import type { Connection } from '@colyseus/sdk/Connection';
import { JOIN_LOCALLY, systemClock, type LocalAccess, type LocalHost } from '@kinroom/core';
import type { Environment, JoinOrResume } from '../session/transport.ts';
import { requireMembers } from './internals.ts';
import { checkSdk } from './sdk.ts';
import { ColyseusTransport } from './transport.ts';

/** A Colyseus room in this process. The SDK reads and writes the same bytes as on a socket. */
class LocalTransport extends ColyseusTransport {
  private readonly host: LocalHost;
  private readonly access: LocalAccess;

  constructor(host: LocalHost, access: LocalAccess) {
    super('');
    this.host = host;
    this.access = access;
  }

  protected override async connect(how: JoinOrResume, closed: AbortSignal): Promise<void> {
    if (!('request' in how)) throw new Error('a client in the same process does not reconnect');
    const { room } = this;
    let connection: Connection | undefined;
    const local = await this.host[JOIN_LOCALLY]({
      ...this.access,
      request: how.request,
      handleMessage: (bytes) => void connection?.events.onmessage?.({ data: bytes.buffer }),
      handleClose: (code, reason) => void connection?.events.onclose?.({ code, reason }),
    });
    if (closed.aborted) return local.close();
    room.roomId = local.roomId;
    room.sessionId = local.sessionId;
    // The SDK makes a connection and opens its socket in one call, so the socket is swapped as the connection is set.
    Object.defineProperty(room, 'connection', {
      get: () => connection,
      set(made: Connection) {
        requireMembers('Connection', made, ['transport']);
        connection = made;
        made.transport = Object.assign(local, {
          connect() {},
          sendUnreliable: (bytes: Uint8Array) => local.send(bytes),
        });
      },
    });
    room.connect('', {});
    requireMembers('Room', room, ['onJoin']);
    await new Promise<void>((resolve, reject) => {
      room['onJoin'].once(resolve);
      room.onError.once((code, message) => reject(new ServerError(code, message!)));
    });
  }
}

/** Joins a room or server of this process, in real time. */
export function localEnvironment(host: LocalHost, access: LocalAccess): Environment {
  checkSdk();
  return { clock: systemClock, createTransport: () => new LocalTransport(host, access) };
}
