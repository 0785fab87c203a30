import { loadWebTransport } from '@kinroom/room-server/web-transport';
import { upgradeToDatagrams, type Session, type WebTransportClass } from '@kinroom/solver-worker';

let hasWarned = false;

function load(): WebTransportClass {
  return class extends loadWebTransport().WebTransport {
    /** The library's own `close` waits for the server, and would keep the process alive for 30 s where UDP is blocked. */
    override close(): void {
      (this as unknown as { core: { shutdown(): void } }).core.shutdown();
    }
  };
}

/** Moves a session's poses and voice to datagrams. `warn` is told, once in a process, if the library cannot run. */
export function useDatagrams(session: Session, warn?: (message: string) => void): void {
  upgradeToDatagrams(session, () => {
    try {
      return load();
    } catch (error) {
      if (!hasWarned) warn?.(`kinroom: bots use the WebSocket alone, since ${(error as Error).message}`);
      hasWarned = true;
      return undefined;
    }
  });
}
