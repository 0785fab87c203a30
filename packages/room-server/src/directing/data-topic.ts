import {
  DATA_TOPIC,
  DataOwner,
  Refused,
  frozenValueOf,
  jsonOf,
  type DataChanges,
  type DataRequest,
  type DataSnapshot,
} from '@kinroom/core';
import type { Limits } from '../config/limits.ts';
import type { RoomLog } from '../config/monitor.ts';
import type { SavedState } from '../config/saved-state.ts';
import type { Participant } from '../participants/participant.ts';
import type { Topic, Topics } from '../participants/topics.ts';
import type { DataOptions, DataRule, DataWrite, ServerData } from './data-api.ts';
import { DataQuota, pooledBytes } from './data-quota.ts';
import { DataTable, bytesOf, type DataEntry } from './data-table.ts';
import { Departed } from './departed.ts';
import { LastingData } from './lasting-data.ts';

const MAX_KEY_LENGTH = 64;

/** Like a voice, a member's value under such a key is not sent across a block. */
const isChat = (key: string): boolean => key.startsWith('chat:');

function checkKey(key: unknown): void {
  if (typeof key !== 'string' || key === '' || key.length > MAX_KEY_LENGTH || /\p{Cs}/u.test(key))
    throw new Refused(`a key must be text of 1 to ${MAX_KEY_LENGTH} characters`);
}

/** The data of a room and its members. Changes gather for a tick, so that each listener gets one message. */
export class DataTopic implements Topic {
  readonly shared: ServerData;
  rule: DataRule | undefined;
  /** Whether a block lies between two identities. */
  areBlocked: (a: string, b: string) => boolean = () => false;
  readonly listeners = new Set<(write: DataWrite) => unknown>();
  private readonly topics: Topics;
  private readonly quota: DataQuota;
  private readonly sharedTable = new DataTable(DataOwner.room);
  private readonly lasting: LastingData;
  /** By session id: every member's. */
  private readonly tables = new Map<string, DataTable>();
  /** Those that have ever had a key. */
  private readonly used = new WeakSet<DataTable>();
  private readonly departed = new Departed<DataTable>(
    ({ bytes }) => (this.quota.pooled -= pooledBytes(bytes)),
  );
  /** By their last connection. */
  private readonly leavers = new WeakMap<object, DataTable>();
  private readonly unsent = new Map<DataTable, Set<string>>();
  private readonly awaitingFlush: (() => void)[] = [];
  private isClosed = false;

  constructor(topics: Topics, limits: Limits, saved: SavedState, log: RoomLog) {
    this.topics = topics;
    this.quota = new DataQuota(limits, () =>
      this.departed.forgetOldest(({ bytes }) => pooledBytes(bytes) > 0),
    );
    this.lasting = new LastingData(this.sharedTable, saved.part(DATA_TOPIC), log);
    this.shared = this.viewOf(this.sharedTable);
  }

  /** Undefined for someone who is no member. That of a client who has left can still be read, as in `onLeave`. */
  of(who: { sessionId: string } | string, participant: Participant | undefined): ServerData | undefined {
    const table = participant
      ? this.tables.get(participant.client.sessionId)
      : this.leavers.get(who as object);
    return table && this.viewOf(table, participant);
  }

  add(participant: Participant): void {
    if (!participant.member) return;
    const { sessionId } = participant.client;
    const table = this.departed.take(participant) ?? new DataTable(sessionId);
    table.owner = sessionId;
    table.identity = participant.identity;
    this.tables.set(sessionId, table);
    if (table.entries.size > 0) this.unsent.set(table, new Set(table.entries.keys()));
  }

  remove(participant: Participant): void {
    const table = this.tables.get(participant.client.sessionId);
    if (!table) return;
    this.unsent.delete(table);
    this.tables.delete(participant.client.sessionId);
    table.owner = undefined;
    this.leavers.set(participant.client, table);
    if (this.used.has(table)) this.departed.keep(participant, table);
  }

  snapshot({ client, identity }: Participant): DataSnapshot | undefined {
    const tables = [this.sharedTable, ...this.tables.values()].filter(({ entries }) => entries.size > 0);
    const isKnown = this.used.has(this.tables.get(client.sessionId)!);
    if (tables.length === 0 && !isKnown) return undefined;
    const keysOf = (table: DataTable): string[] =>
      [...table.entries.keys()].filter((key) => !(isChat(key) && this.isHidden(table, identity)));
    return [tables.map((table) => [table.owner!, table.changes(keysOf(table))]), isKnown];
  }

  handle(participant: Participant, body: unknown): Promise<void> {
    const [named, key, text, lasting] = (Array.isArray(body) ? body : []) as DataRequest;
    checkKey(key);
    const by = participant.client.sessionId;
    const owner = named === DataOwner.own ? by : named;
    const table = owner === DataOwner.room ? this.sharedTable : this.tables.get(owner);
    if (!table) throw new Refused(owner === by ? 'only a member has data' : 'the member is not in the room');
    if (text !== null && typeof text !== 'string') throw new Refused('a value must be sent as JSON text');
    this.quota.checkRate(participant, bytesOf(key, { json: text ?? '' }), performance.now());
    const old = table.entries.get(key);
    if (old?.locked) throw new Refused(`the server has locked ${JSON.stringify(key)}`);
    const options = { lasting: typeof lasting === 'boolean' ? lasting : undefined };
    const entry = text === null ? undefined : entryOf(readJson(text), old, options);
    const isLasting = Boolean(old?.lasting || entry?.lasting);
    const write = { by, owner: owner || undefined, key, value: entry?.value, lasting: isLasting };
    this.checkRule(write);
    const done = this.write(table, key, entry, false);
    for (const listener of this.listeners) this.topics.guard(DATA_TOPIC, () => listener(write));
    return done;
  }

  /** Call before the roster goes out, so that a member who comes back has their data as they join. */
  flush(): void {
    if (this.unsent.size > 0) this.sendChanges();
    for (const resolve of this.awaitingFlush.splice(0)) resolve();
  }

  close(): void {
    this.isClosed = true;
    this.flush();
  }

  /** One message for all, but for those from whom a block hides some chat. To them that key is deleted. */
  private sendChanges(): void {
    const unsent = [...this.unsent];
    this.unsent.clear();
    const chatting = unsent.filter(([, keys]) => [...keys].some(isChat));
    const changesFor = (identity?: string): DataChanges =>
      unsent.map(([table, keys]) => {
        const isHidden = identity !== undefined && this.isHidden(table, identity);
        const changes = table.changes(keys);
        return [
          table.owner!,
          isHidden ? changes.map(([key, json]) => [key, isChat(key) ? null : json]) : changes,
        ];
      });
    const blocked: Participant[] = [];
    this.topics.broadcast(DATA_TOPIC, changesFor(), (listener) => {
      const isBlocked = chatting.some(([table]) => this.isHidden(table, listener.identity));
      if (isBlocked) blocked.push(listener);
      return !isBlocked;
    });
    for (const listener of blocked) this.topics.notify(listener, DATA_TOPIC, changesFor(listener.identity));
  }

  private isHidden({ identity }: DataTable, from: string): boolean {
    return identity !== undefined && this.areBlocked(identity, from);
  }

  private checkRule(write: DataWrite): void {
    const verdict = this.rule?.(write);
    if (verdict === true || (verdict === undefined && write.owner === write.by)) return;
    if (verdict === undefined) throw new Refused('a member may change only their own data');
    if (typeof verdict === 'object' && verdict)
      throw new TypeError('a data rule must answer at once, not with a promise');
    throw new Refused(verdict || `the room does not let you change ${JSON.stringify(write.key)}`);
  }

  private viewOf(table: DataTable, participant?: Participant): ServerData {
    const write = (key: string, entry: DataEntry | undefined): Promise<void> => {
      checkKey(key);
      const done = this.write(table, key, entry, true);
      // At once to its owner, so that what `onJoin` sets is there when they have joined.
      if (participant && table.owner === participant.client.sessionId)
        this.topics.notify(participant, DATA_TOPIC, [
          [table.owner, table.changes([key])],
        ] satisfies DataChanges);
      return done;
    };
    return {
      get: (key) => table.entries.get(key)?.value as never,
      entries: () => Array.from(table.entries, ([key, { value }]) => [key, value]),
      set: (key, value, options = {}) =>
        write(
          key,
          entryOf(jsonOf(value, `the value of ${JSON.stringify(key)}`), table.entries.get(key), options),
        ),
      delete: (key) => write(key, undefined),
    };
  }

  /** Throws, changing nothing, if it cannot be done. */
  private write(
    table: DataTable,
    key: string,
    entry: DataEntry | undefined,
    isServer: boolean,
  ): Promise<void> {
    const isShared = table === this.sharedTable;
    const old = table.entries.get(key);
    const isSaved = old?.lasting || entry?.lasting;
    if (isSaved && !isShared) throw new Refused("only the room's data can last");
    if (isSaved) this.lasting.check();
    // A member who has left takes no more writes.
    if (table.owner === undefined) return Promise.resolve();
    this.quota.reserve(table, key, entry, { isShared, isServer });
    table.put(key, entry);
    this.used.add(table);
    if (old?.json !== entry?.json)
      this.unsent.set(table, (this.unsent.get(table) ?? new Set<string>()).add(key));
    const sent = this.isClosed || new Promise<void>((resolve) => this.awaitingFlush.push(resolve));
    const done = Promise.all([sent, isSaved && this.lasting.save()]).then(() => {});
    done.catch(() => {});
    return done;
  }
}

function entryOf(json: string, old: DataEntry | undefined, options: DataOptions): DataEntry {
  const { locked = old?.locked ?? false, lasting = old?.lasting ?? false } = options;
  return { json, value: frozenValueOf(json), locked, lasting };
}

/** A client's text, as the room would write it. */
function readJson(text: string): string {
  try {
    return jsonOf(JSON.parse(text), 'a value');
  } catch (error) {
    throw new Refused(error instanceof TypeError ? error.message : 'a value must be JSON');
  }
}
