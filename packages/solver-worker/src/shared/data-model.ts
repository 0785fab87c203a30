import {
  DATA_TOPIC,
  DataOwner,
  frozenValueOf,
  jsonOf,
  type DataChanges,
  type DataRequest,
  type DataSnapshot,
} from '@kinroom/core';
import type { TopicClient, TopicFollower } from '../session/topic-client.ts';

type Change = [owner: string, key: string, value: unknown];

/** A client's copy of everyone's data and the room's. Its own is under `DataOwner.own`, which outlasts a session id. */
export class DataModel implements TopicFollower {
  private readonly topics: TopicClient;
  private readonly ownSessionId: () => string;
  private readonly onChange: (...change: Change) => void;
  private readonly byOwner = new Map<string, Map<string, unknown>>();
  /** Of its own data: what this client itself last set, as JSON. */
  private readonly written = new Map<string, string>();

  constructor(topics: TopicClient, ownSessionId: () => string, onChange: (...change: Change) => void) {
    this.topics = topics;
    this.ownSessionId = ownSessionId;
    this.onChange = onChange;
  }

  valuesOf(owner: string): ReadonlyMap<string, unknown> | undefined {
    return this.byOwner.get(owner);
  }

  async set(owner: string, key: string, value: unknown, lasting?: boolean): Promise<void> {
    const json = jsonOf(value, `the value of ${JSON.stringify(key)}`);
    await this.topics.request(DATA_TOPIC, [owner, key, json, lasting ?? null] satisfies DataRequest);
    if (owner === DataOwner.own) this.written.set(key, json);
  }

  delete(owner: string, key: string): Promise<void> {
    return this.topics.request(DATA_TOPIC, [owner, key, null] satisfies DataRequest);
  }

  /** Call when a member leaves. The app's listeners can still read their data. */
  forget(sessionId: string): void {
    queueMicrotask(() => this.byOwner.delete(sessionId));
  }

  reset(snapshot: unknown): void {
    const [all, isKnown] = (snapshot ?? [[], false]) as DataSnapshot;
    const own = this.byOwner.get(DataOwner.own);
    // A room that was made anew has lost what this client set, so it sets that again.
    const lost = isKnown
      ? []
      : [...this.written].filter(([key, json]) => JSON.stringify(own?.get(key)) === json);
    const next = new Map<string, Map<string, string | null>>();
    for (const [owner, values] of this.byOwner)
      next.set(owner, new Map(Array.from(values.keys(), (key) => [key, null])));
    for (const [owner, entries] of [[DataOwner.own, lost], ...all] satisfies DataChanges) {
      const name = this.nameOf(owner);
      next.set(name, new Map([...(next.get(name) ?? []), ...entries]));
    }
    this.handle(Array.from(next, ([owner, entries]) => [owner, [...entries]]) satisfies DataChanges);
    for (const [key, json] of lost) void this.restore(key, json);
  }

  /** Listeners are told once all of a notice is in. */
  handle(notice: unknown): void {
    const changes: Change[] = [];
    for (const [owner, entries] of notice as DataChanges) {
      const name = this.nameOf(owner);
      const values = this.byOwner.get(name) ?? new Map<string, unknown>();
      for (const [key, json] of entries) {
        if ((JSON.stringify(values.get(key)) ?? null) === json) continue;
        if (json === null) values.delete(key);
        else values.set(key, frozenValueOf(json));
        changes.push([name, key, values.get(key)]);
      }
      if (values.size > 0) this.byOwner.set(name, values);
      else this.byOwner.delete(name);
    }
    for (const change of changes) this.onChange(...change);
  }

  private nameOf(owner: string): string {
    return owner === DataOwner.own || owner === this.ownSessionId() ? DataOwner.own : owner;
  }

  private async restore(key: string, json: string): Promise<void> {
    try {
      await this.topics.request(DATA_TOPIC, [DataOwner.own, key, json] satisfies DataRequest);
    } catch {
      // The room may have set the key itself meanwhile.
      if (JSON.stringify(this.byOwner.get(DataOwner.own)?.get(key)) === json)
        this.handle([[DataOwner.own, [[key, null]]]] satisfies DataChanges);
    }
  }
}
