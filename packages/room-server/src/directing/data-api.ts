// What an app's room class sees of data.

/** The options of `ServerData.set`. One that is left out stays as it was for that key. */
export interface DataOptions {
  /** While true, no client may change or delete the key. @default false */
  locked?: boolean;
  /** For the room's data: whether the key is saved in the store, and so survives a restart. @default false */
  lasting?: boolean;
}

/** A member's data or the room's, on the server. It reads as on a page, and may write any key. */
export interface ServerData {
  /** Undefined if there is none. The value is frozen. */
  get<Value = unknown>(key: string): Value | undefined;
  /** Every key with its value, as a new array. */
  entries(): [key: string, value: unknown][];
  /**
   * Takes effect at once, or throws for a bad value or one over a limit. Resolves when clients have been sent it and a
   * lasting key is on disk. A failure to save is logged, so you need not wait.
   */
  set(key: string, value: unknown, options?: DataOptions): Promise<void>;
  /** Removes a key and its lock. It resolves as `set` does. */
  delete(key: string): Promise<void>;
}

/** A change to data that a client asks for. */
export interface DataWrite {
  /** The session id of the client that asks. */
  by: string;
  /** The session id of the member whose data it is. Undefined for the room's. */
  owner: string | undefined;
  /** The key to set or delete. */
  key: string;
  /** Any JSON value, unchecked. Undefined for a deletion. */
  value: unknown;
  /** Whether the key is saved in the store, or would be after this. */
  lasting: boolean;
}

/** Return true to allow a write, false or a reason to refuse it, or nothing to let members write only their own. */
export type DataRule = (write: DataWrite) => boolean | string | undefined;
