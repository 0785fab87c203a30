import type { Args, Flag } from '../command.ts';

const DEFAULT_SECONDS = 10;
const MAX_SECONDS = 86_400;

export const RECONNECT_FLAG = {
  value: 'N',
  help: `seconds to keep trying after the connection drops, or 0 not to try; ${DEFAULT_SECONDS} by default`,
} satisfies Flag;

export function reconnectSeconds(args: Args): number {
  return args.whole('reconnect', 0, MAX_SECONDS) ?? DEFAULT_SECONDS;
}
