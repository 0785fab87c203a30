// Datagrams, as a script of its own. The worker imports it after the join, if the server offers them.
import { upgradeToDatagrams, type Session, type WebTransportClass } from '@kinroom/solver-worker';

const kinroomDatagrams = (session: Session): void =>
  upgradeToDatagrams(session, () => WebTransport as unknown as WebTransportClass);

// A worker's script is bundled without its exports.
Object.assign(globalThis, { kinroomDatagrams });
