import type { Member } from '../avatar/member.ts';

export const isDrawn = (member: Member): boolean =>
  member.hasPose && member.object.visible && member.opacity > 0 && !member.intruding && !member.blocked;
