// Features of under 2 kB each. They share a download, as naming each apart would cost every page's first.
export { start as data } from './data.ts';
export { start as emotes } from './emotes.ts';
export { start as moves } from './moves.ts';
export { start as poseHooks } from './pose-hooks.ts';
export { start as scale } from './scale.ts';
export { start as spectators } from './spectators.ts';
export { start as touches } from './touches.ts';
