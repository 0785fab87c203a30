import type { BaseMember } from '../avatar/base-member.ts';

interface PinsOptions {
  local: BaseMember;
  remote: ReadonlyMap<number, BaseMember>;
  limit: () => number;
  /** Pins these in place of the last. */
  send: (ids: number[]) => void;
}

/** The members who are received in full detail at any distance: the app's choice, and whoever is being recorded. */
export class Pins {
  private readonly options: PinsOptions;
  private chosen: readonly BaseMember[] = [];
  private readonly held: BaseMember[] = [];

  constructor(options: PinsOptions) {
    this.options = options;
  }

  /** Replaces the app's choice. Throws, changing nothing, if that is too many. */
  choose(members: readonly BaseMember[]): void {
    this.options.send(this.checked([...members, ...this.held]));
    this.chosen = members;
  }

  /** Pins one more until the returned function is called. Throws if that is too many. */
  hold(member: BaseMember): () => void {
    const { held } = this;
    this.options.send(this.checked([...this.chosen, ...held, member]));
    held.push(member);
    return () => {
      held.splice(held.indexOf(member), 1);
      this.refresh();
    };
  }

  /** Renews the pin of a chosen person who has joined again, and so has a new id. */
  handleJoin({ identity }: BaseMember): void {
    if (this.chosen.some((member) => member.identity === identity)) this.refresh();
  }

  private refresh(): void {
    const { send, limit } = this.options;
    send(this.idsOf([...this.held, ...this.chosen]).slice(0, limit()));
  }

  private checked(members: readonly BaseMember[]): number[] {
    const ids = this.idsOf(members);
    const limit = this.options.limit();
    if (ids.length > limit) throw new RangeError(`at most ${limit} members can be pinned`);
    return ids;
  }

  /** The members' current ids. One who has left is looked for by identity, as their old id may be another's. */
  private idsOf(members: readonly BaseMember[]): number[] {
    const { local, remote } = this.options;
    const ids = new Set(members.filter((member) => remote.get(member.id) === member).map(({ id }) => id));
    for (const member of new Set(members)) {
      if (member === local || remote.get(member.id) === member) continue;
      const back = [...remote.values()].find(
        ({ id, identity }) => identity === member.identity && !ids.has(id),
      );
      if (back) ids.add(back.id);
    }
    return [...ids];
  }
}
