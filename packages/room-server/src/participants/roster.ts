import type { Room } from '@colyseus/core';
import { Encoder, schema, t, type SchemaType } from '@colyseus/schema';

// The state encoder's buffer, with room for 3,000 members. It can grow, but prints a warning each time.
Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 512 << 10);

// A member's entry in the roster. It uses `schema()`, since an app's compiler settings can silently stop class fields
// from syncing.
export const MemberSchema = schema(
  {
    id: t.uint32(),
    name: t.string(),
    appearance: t.string(),
    identity: t.string(),
    role: t.string(),
    away: t.boolean(),
    muted: t.boolean(),
    tints: t.string().optional(),
    microphone: t.string().optional(),
    voiceReach: t.string().optional(),
  },
  'KinroomMember',
);
export type MemberSchema = SchemaType<typeof MemberSchema>;

/**
 * A room's Colyseus state. Extend it with fields of your own, which pages read as `room.state`. Its `members`
 * is keyed by session id, and is kinroom's to write.
 * @example
 * ```ts
 * import { t } from '@colyseus/schema';
 * import { AvatarRoom, Roster } from 'kinroom/server';
 *
 * const GameState = Roster.extend({ score: t.number() }, 'GameState');
 *
 * class Game extends AvatarRoom {
 *   override state = new GameState({ score: 0 });
 * }
 * ```
 */
export const Roster = schema({ members: t.map(MemberSchema) }, 'KinroomRoster');
export type Roster = SchemaType<typeof Roster>;

/** A Colyseus room with the roster as its state, and its name in its metadata. */
export type RosterRoom = Room<{ state: Roster; metadata: { room: string } }>;
