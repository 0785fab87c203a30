import type { Participant } from '../participants/participant.ts';

const MAX_KEPT = 1000;

/** What a room keeps for people who have left, until they join again. The oldest is forgotten first. */
export class Departed<Value> {
  private readonly kept = new Set<{ identity: string; clientKey: string | undefined; value: Value }>();
  private readonly onForget: (value: Value) => void;

  constructor(onForget: (value: Value) => void = () => {}) {
    this.onForget = onForget;
  }

  keep({ identity, clientKey }: Participant, value: Value): void {
    this.kept.add({ identity, clientKey, value });
    if (this.kept.size > MAX_KEPT) this.forgetOldest(() => true);
  }

  /** What this very client left, or else what the same person last left, as before a page was reloaded. */
  take({ identity, clientKey }: Participant): Value | undefined {
    const theirs = [...this.kept].filter((one) => one.identity === identity);
    const found = theirs.findLast((one) => one.clientKey === clientKey) ?? theirs.at(-1);
    if (found) this.kept.delete(found);
    return found?.value;
  }

  /** Returns false if none matches. */
  forgetOldest(matches: (value: Value) => boolean): boolean {
    for (const one of this.kept) {
      if (!matches(one.value)) continue;
      this.kept.delete(one);
      this.onForget(one.value);
      return true;
    }
    return false;
  }
}
