export interface DataEntry {
  json: string;
  value: unknown;
  locked: boolean;
  lasting: boolean;
}

/** What an entry takes in a message, beyond its key and value. */
const FRAMING_BYTES = 4;

export function bytesOf(key: string, entry: { json: string } | undefined): number {
  return entry ? Buffer.byteLength(key) + Buffer.byteLength(entry.json) + FRAMING_BYTES : 0;
}

/** The data of one member, or of the room. */
export class DataTable {
  readonly entries = new Map<string, DataEntry>();
  /** Its name on the wire. Undefined while its member has left. */
  owner: string | undefined;
  /** Its member's. The room's table has none. */
  identity: string | undefined;
  bytes = 0;

  constructor(owner: string) {
    this.owner = owner;
  }

  /** What `bytes` would be after `put`. */
  bytesWith(key: string, entry: DataEntry | undefined): number {
    return this.bytes - bytesOf(key, this.entries.get(key)) + bytesOf(key, entry);
  }

  put(key: string, entry: DataEntry | undefined): void {
    this.bytes = this.bytesWith(key, entry);
    if (entry) this.entries.set(key, entry);
    else this.entries.delete(key);
  }

  /** These keys as they are now, for a notice or a snapshot. */
  changes(keys: Iterable<string> = this.entries.keys()): [key: string, json: string | null][] {
    return Array.from(keys, (key) => [key, this.entries.get(key)?.json ?? null]);
  }
}
