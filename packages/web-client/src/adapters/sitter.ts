import type { Member, Room } from '@kinroom/web-client';

/** Who is on the seat with this id, which may be the wearer. */
export const sitterOn = (room: Room, id: string): Member | undefined =>
  [room.me, ...room.members.values()].find(({ seat }) => seat?.id === id);

/** The events after which that may have changed. */
export const SITTER_EVENTS = ['seat', 'join', 'leave'] as const;
