import type { Member } from '../avatar/member.ts';

export const isDrawn = (member: Member): boolean =>
  member.hasPose && member.object.visible && !member.intruding && !member.blocked;
