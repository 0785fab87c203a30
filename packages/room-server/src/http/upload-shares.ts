import { refusal } from '../colyseus/refusals.ts';
import type { Limits } from '../config/limits.ts';

const DAY_MS = 86_400_000;
const MEGABYTE = 2 ** 20;
const LEAST_AT_ONCE = 4;

/** An upload that is under way. */
export interface UploadClaim {
  /** Counts more bytes in memory, or throws a refusal. */
  hold(bytes: number): void;
  /** Counts what it added to the store. */
  stored(bytes: number): void;
  release(): void;
}

/** What each identity, or each address, may have of a process's queue, memory and store. */
class Share {
  private readonly who: string;
  private readonly most: { atOnce: number; heldBytes: number; bytesADay: number };
  private readonly underWay = new Map<string, { count: number; bytes: number }>();
  private readonly storedToday = new Map<string, number>();
  private dayEndsAt = -Infinity;

  constructor(who: string, most: Share['most']) {
    this.who = who;
    this.most = most;
  }

  check(key: string, now: number): void {
    const { who, most } = this;
    if (now >= this.dayEndsAt) {
      this.storedToday.clear();
      this.dayEndsAt = now + DAY_MS;
    }
    if ((this.underWay.get(key)?.count ?? 0) >= most.atOnce) throw this.tooManyAtOnce();
    if ((this.storedToday.get(key) ?? 0) < most.bytesADay) return;
    const [megabytes, hours] = [most.bytesADay / MEGABYTE, (this.dayEndsAt - now) / 3_600_000].map(Math.ceil);
    throw refusal('rate', `${megabytes} MB were uploaded ${who} in one day; try again in ${hours} h`);
  }

  claim(key: string): UploadClaim {
    const { underWay, storedToday } = this;
    const all = underWay.get(key) ?? { count: 0, bytes: 0 };
    underWay.set(key, all);
    all.count++;
    let own = 0;
    return {
      hold: (bytes) => {
        own += bytes;
        if ((all.bytes += bytes) > this.most.heldBytes) throw this.tooManyAtOnce();
      },
      stored: (bytes) => void storedToday.set(key, (storedToday.get(key) ?? 0) + bytes),
      release: () => {
        all.bytes -= own;
        if (--all.count === 0) underWay.delete(key);
      },
    };
  }

  private tooManyAtOnce(): Error {
    return refusal('rate', `too many uploads at once ${this.who}; try again when one has ended`);
  }
}

/** Keeps one client from taking what all uploads share. */
export class UploadShares {
  private readonly ofIdentity: Share;
  private readonly ofAddress: Share;

  constructor({ uploadMegabytes, uploadQueue, storeMegabytes }: Limits) {
    const heldBytes = 5 * uploadMegabytes * MEGABYTE;
    const ofStore = (share: number): number => Math.max(share * storeMegabytes, uploadMegabytes) * MEGABYTE;
    this.ofIdentity = new Share('by one person', {
      atOnce: LEAST_AT_ONCE,
      heldBytes,
      bytesADay: ofStore(0.1),
    });
    const atOnce = Math.max(LEAST_AT_ONCE, Math.floor(uploadQueue / 4));
    this.ofAddress = new Share('from this address', { atOnce, heldBytes, bytesADay: ofStore(0.25) });
  }

  /** Throws a refusal if either has had its share. An exempt address has no `network`. `now` is in milliseconds. */
  claim(identity: string, network: string | undefined, now: number): UploadClaim {
    const shares: [Share, string][] = [[this.ofIdentity, identity]];
    if (network !== undefined) shares.push([this.ofAddress, network]);
    for (const [share, key] of shares) share.check(key, now);
    const claims = shares.map(([share, key]) => share.claim(key));
    return {
      hold: (bytes) => claims.forEach((claim) => claim.hold(bytes)),
      stored: (bytes) => claims.forEach((claim) => claim.stored(bytes)),
      release: () => claims.forEach((claim) => claim.release()),
    };
  }
}
