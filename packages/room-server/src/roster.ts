import { Encoder, Metadata, schema, t, type SchemaType } from '@colyseus/schema';

// Enough for 3,000 members. The encoder can grow, but prints a warning each time.
Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 512 << 10);

// Made with `schema()` rather than class fields, which an app's compiler settings can silently stop syncing.
export const Member = schema(
  {
    id: t.uint32(),
    name: t.string(),
    appearance: t.string(),
    identity: t.string(),
    role: t.string(),
    away: t.boolean(),
    muted: t.boolean(),
  },
  'KinroomMember',
);
export type Member = SchemaType<typeof Member>;

/** `members` is keyed by Colyseus session id. */
export const Roster = schema({ members: t.map(Member) }, 'KinroomRoster');
export type Roster = SchemaType<typeof Roster>;

/** Checks a subclass's state. Fields that ES2022 class fields have hidden from the encoder are given back to it. */
export function checkRoster(state: unknown): void {
  if (!(state instanceof Roster))
    throw new TypeError("an AvatarRoom's state must extend Roster: make it with Roster.extend({ … })");
  for (const field of Object.keys(Metadata.getFields(state.constructor))) {
    const own = Object.getOwnPropertyDescriptor(state, field);
    if (!own || !('value' in own)) continue;
    Reflect.deleteProperty(state, field);
    if (own.value !== undefined) Reflect.set(state, field, own.value);
  }
}
