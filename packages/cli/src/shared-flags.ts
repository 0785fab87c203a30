// The flags that several commands take.
import type { Args, Flag } from './command.ts';

const DEFAULT_RECONNECT_SECONDS = 10;
const MAX_RECONNECT_SECONDS = 86_400;

export const ROOM_FLAGS = {
  url: { value: 'URL', help: 'the server, like http://127.0.0.1:2567', required: true },
  room: { value: 'R', help: "the room's name", required: true },
  token: { value: 'T', help: 'a join token, for a server that asks for one' },
} satisfies Record<string, Flag>;

export const PROFILE_FLAG: Flag = { value: 'P', help: 'a rig profile, for an avatar that needs help' };

export const RECONNECT_FLAG = {
  value: 'N',
  help: `seconds to keep trying after the connection drops, or 0 not to try; ${DEFAULT_RECONNECT_SECONDS} by default`,
} satisfies Flag;

export const NO_DATAGRAMS_FLAG: Flag = { help: 'uses the WebSocket alone, and no UDP' };

export function reconnectSeconds(args: Args): number {
  return args.whole('reconnect', 0, MAX_RECONNECT_SECONDS) ?? DEFAULT_RECONNECT_SECONDS;
}

/** Where to upload or delete an avatar, and as whom. */
export const UPLOAD_FLAGS = {
  url: ROOM_FLAGS.url,
  room: { value: 'R', help: `a room that admits you; by default the token's, or else "lobby"` },
  token: ROOM_FLAGS.token,
  'guest-key': {
    value: 'K',
    help: 'a secret that keeps your identity, on a server that asks for no token',
  },
} satisfies Record<string, Flag>;
