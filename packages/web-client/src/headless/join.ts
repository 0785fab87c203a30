import { AppState } from '../room/app/app-state.ts';
import { checkedOptions, enterRoom, startRoom } from '../room/enter.ts';
import { HeadlessRoom } from './room.ts';
import type { HeadlessOptions } from './types.ts';

/**
 * Joins a room with no renderer, for an engine other than three.js. It rejects as `joinRoom` does.
 * @example
 * ```ts
 * import { joinHeadless } from 'kinroom/headless';
 *
 * const room = await joinHeadless({ url, room: 'lobby', name: 'Ann', voice: true });
 * requestAnimationFrame(function frame(time) {
 *   room.update({ time, camera: { position: [0, 1.6, 0], rotation: [0, 0, 0, 1] } });
 *   for (const member of room.members.values()) if (member.hasPose) console.log(member.pose.hips);
 *   requestAnimationFrame(frame);
 * });
 * ```
 */
export async function joinHeadless<State = unknown>(options: HeadlessOptions): Promise<HeadlessRoom<State>> {
  for (const key of ['url', 'room'] as const) {
    if (!options?.[key]) throw new TypeError(`joinHeadless needs the option "${key}"`);
  }
  const checked = checkedOptions(options);
  return enterRoom(checked, async (worker, { hasAppState }) => {
    const appState = new AppState();
    if (hasAppState) await appState.load();
    return startRoom(worker, (joined) => new HeadlessRoom<State>(checked, worker, joined, appState));
  });
}
