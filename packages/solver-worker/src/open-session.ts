import { COLYSEUS } from './colyseus/transport.ts';
import type { SessionEvent } from './session/events.ts';
import type { ConnectOptions } from './session/options.ts';
import { Session } from './session/session.ts';

/** Joins a room on a real server, from Node or a page. The listener gets `joined` before this resolves. */
export async function openSession(
  options: ConnectOptions,
  listener: (event: SessionEvent, session: Session) => void = () => {},
  environment = COLYSEUS,
): Promise<Session> {
  const session = await Session.open(options, environment);
  session.start((event) => listener(event, session));
  return session;
}
