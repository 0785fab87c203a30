import type { Room } from '@kinroom/web-client';
import type { LobbySettings } from './settings.ts';

const PERSONAL_SPACE_METRES = 0.35;

const without = (all: readonly string[], some: readonly string[]): string[] =>
  all.filter((one) => !some.includes(one));

/** Changes whatever in a room differs from the settings. `attempt` runs what the server may refuse. */
export function applyToRoom(
  room: Room,
  settings: Readonly<LobbySettings>,
  attempt: (action: () => Promise<unknown>) => void,
): void {
  const { comfort, volume, hiddenAvatars = [], hideUploads = false } = settings;
  room.personalSpace = comfort.personalSpace ? PERSONAL_SPACE_METRES : 0;
  room.voice.volume = volume;
  if (room.hideUploads !== hideUploads) room.hideUploads = hideUploads;
  for (const identity of without(room.hiddenAvatars, hiddenAvatars)) room.hideAvatar(identity, false);
  for (const identity of without(hiddenAvatars, room.hiddenAvatars)) room.hideAvatar(identity);
  if (room.connection !== 'connected') return;
  const blocks = settings.blocks.map(({ identity }) => identity);
  for (const identity of without(room.blocks, blocks)) attempt(() => room.unblock(identity));
  // A tab with another token may have blocked the person whom this tab is.
  for (const identity of without(blocks, [...room.blocks, room.me.identity]))
    attempt(() => room.block(identity));
}
