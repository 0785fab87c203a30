export type { ObjectHost } from './host.ts';
export { ObjectModel } from './object-model.ts';
export type { ObjectReplica } from './object-replica.ts';
export type { ObjectView } from './object-view.ts';
export type * from './types.ts';
