export { Session, type ConnectOptions, type Peer, type SessionEvents } from '@kinroom/solver-worker';
export { Wanderer } from './bots/wanderer.ts';
export { readMotion } from './motion-files.ts';
