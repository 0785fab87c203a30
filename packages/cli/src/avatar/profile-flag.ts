import type { Flag } from '../command.ts';

export const PROFILE_FLAG: Flag = { value: 'P', help: 'a rig profile, for an avatar that needs help' };
