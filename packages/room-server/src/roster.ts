import { Encoder, schema, t, type SchemaType } from '@colyseus/schema';

// Enough for 3,000 members. The encoder can grow, but prints a warning each time.
Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 256 << 10);

// Made with `schema()` rather than class fields, which an app's compiler settings can silently stop syncing.
export const Member = schema({ id: t.uint32(), name: t.string(), appearance: t.string() }, 'KinroomMember');
export type Member = SchemaType<typeof Member>;

/** `members` is keyed by Colyseus session id. */
export const Roster = schema({ members: t.map(Member) }, 'KinroomRoster');
export type Roster = SchemaType<typeof Roster>;
