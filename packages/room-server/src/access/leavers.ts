import type { ListedPerson } from '@kinroom/core';
import { isListOf } from './moderation-record.ts';

const MOST_LEAVERS = 100;
const LISTED_MS = 3_600_000;

export interface Leaver {
  identity: string;
  name: string;
  leftAt: number;
  addressHash?: string;
}

/** Those who have left a room lately, so that a moderator can still ban them. The oldest comes first. */
export class Leavers {
  private byIdentity = new Map<string, Leaver>();

  /** Takes what `toJSON` gave, or throws and changes nothing. */
  read({ leavers }: Record<string, unknown>): void {
    const isLeaver = (leaver: Partial<Leaver> | null): boolean =>
      [leaver?.identity, leaver?.name, leaver?.addressHash ?? ''].every((text) => typeof text === 'string') &&
      Number.isFinite(leaver?.leftAt);
    if (!isListOf<Leaver>(leavers, isLeaver)) throw new Error('its leavers are not a list of people');
    this.byIdentity = new Map(leavers.map((leaver) => [leaver.identity, leaver]));
  }

  toJSON(): object {
    return { leavers: this.recent() };
  }

  get(identity: string): Leaver | undefined {
    return this.byIdentity.get(identity);
  }

  add(leaver: Leaver): void {
    this.delete(leaver.identity);
    if (this.byIdentity.set(leaver.identity, leaver).size > MOST_LEAVERS)
      this.delete(this.byIdentity.keys().next().value!);
  }

  delete(identity: string): boolean {
    return this.byIdentity.delete(identity);
  }

  /** The newest comes first. */
  list(): ListedPerson[] {
    return this.recent()
      .reverse()
      .map(({ identity, name, leftAt }) => ({ identity, name, role: 'member', leftAt }));
  }

  private recent(): Leaver[] {
    return [...this.byIdentity.values()].filter(({ leftAt }) => Date.now() - leftAt < LISTED_MS);
  }
}
