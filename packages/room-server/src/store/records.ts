// Records are JSON files in a store. One record says which version of the layout the store has.
import { StoreFullError, type Store } from './store.ts';

const STORE_FORMAT = 'kinroom-store';
const STORE_VERSION = 1;
const VERSION_KEY = 'store.json';

export const recordBytes = (record: object): Buffer => Buffer.from(`${JSON.stringify(record)}\n`);

export async function readRecord<Value>(store: Store, key: string): Promise<Value | undefined> {
  const bytes = await store.get(key);
  try {
    return bytes && (JSON.parse(bytes.toString()) as Value);
  } catch (cause) {
    throw new Error(`the record ${key} is damaged`, { cause });
  }
}

export function writeRecord(store: Store, key: string, record: object): Promise<void> {
  return store.put(key, recordBytes(record));
}

/** Marks an empty store with its version. Rejects if the store cannot be used, or has another version. */
export async function checkStore(store: Store): Promise<void> {
  const ours = { format: STORE_FORMAT, version: STORE_VERSION };
  const found = await readRecord<typeof ours>(store, VERSION_KEY);
  if (found === undefined) return writeRecord(store, VERSION_KEY, ours);
  if (found?.format !== STORE_FORMAT) throw new Error(`it has a ${VERSION_KEY} that is not kinroom's`);
  if (found.version !== STORE_VERSION)
    throw new Error(
      `it is a store of version ${JSON.stringify(found.version)}, and this kinroom reads version ${STORE_VERSION}`,
    );
  // Written again to find a read-only store. A full one must open, so that avatars can be deleted from it.
  await writeRecord(store, VERSION_KEY, found).catch((error: unknown) => {
    if (!(error instanceof StoreFullError)) throw error;
  });
}
