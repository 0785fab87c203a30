// The `data` topic. Values travel as JSON text and keys in lists, so that no key is ever an object's field.

export const DATA_TOPIC = 'data';

/** An owner of data is a member's session id, or else one of these. Only a client says `own`. */
export const DataOwner = { room: '', own: 'me' } as const;

/** A value of null is a deletion. */
export type DataChanges = [owner: string, [key: string, json: string | null][]][];

/** `isKnown` is false if the room holds nothing of this client's from before, not even that it was all deleted. */
export type DataSnapshot = [all: DataChanges, isKnown: boolean];

export type DataRequest = [owner: string, key: string, json: string | null, lasting?: boolean | null];
