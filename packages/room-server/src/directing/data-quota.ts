// How much data a room holds, and how fast clients may change it. All of it goes to everyone who joins.
import { Refused, TokenBucket } from '@kinroom/core';
import type { Limits } from '../config/limits.ts';
import type { Participant } from '../participants/participant.ts';
import type { DataEntry, DataTable } from './data-table.ts';

const MEMBER_KEYS = 32;
const SHARED_KEYS = 256;
/** What each member can always have. More comes from a pool, so that the first in a crowd cannot starve the rest. */
const ASSURED_BYTES = 128;
/** The pool, in members who use all that they may. */
const POOL_MEMBERS = 64;
/** The server may go this far beyond each limit, so that clients cannot leave it no space. */
const SERVER_FACTOR = 2;
/** A larger write counts as several. */
const BYTES_A_WRITE = 400;
const BURST_SECONDS = 5;
/** For all clients together, as each byte goes to every listener. */
const ROOM_BYTES = { burst: 256_000, perSecond: 32_000 };

export const pooledBytes = (bytes: number): number => Math.max(bytes - ASSURED_BYTES, 0);

export class DataQuota {
  /** The bytes taken from the pool, also by those who have left. */
  pooled = 0;
  private readonly limits: Limits;
  private readonly freeSome: () => boolean;
  private readonly writes = new WeakMap<Participant, TokenBucket>();
  private readonly roomBytes = new TokenBucket(ROOM_BYTES.burst, ROOM_BYTES.perSecond);

  /** `freeSome` lowers `pooled`, or returns false. */
  constructor(limits: Limits, freeSome: () => boolean) {
    this.limits = limits;
    this.freeSome = freeSome;
  }

  /** Throws `Refused` if a client, or all of them, write too fast. */
  checkRate(participant: Participant, bytes: number, now: number): void {
    const perSecond = this.limits.dataWritesPerSecond;
    const burst = BURST_SECONDS * perSecond;
    const writes = this.writes.get(participant) ?? new TokenBucket(burst, perSecond);
    this.writes.set(participant, writes);
    if (!writes.take(now, Math.min(Math.max(bytes / BYTES_A_WRITE, 1), burst)))
      throw new Refused(`too many changes to data: ${writes.limit}`);
    if (!this.roomBytes.take(now, Math.min(bytes, ROOM_BYTES.burst)))
      throw new Refused(`the room's members change too many bytes of data: ${this.roomBytes.limit}`);
  }

  /** Throws `Refused` if the entry does not fit, and otherwise counts it. What shrinks always fits. */
  reserve(
    table: DataTable,
    key: string,
    entry: DataEntry | undefined,
    { isShared, isServer }: Record<'isShared' | 'isServer', boolean>,
  ): void {
    const { memberDataBytes, sharedDataBytes } = this.limits;
    const factor = isServer ? SERVER_FACTOR : 1;
    const whose = isShared ? "the room's data" : "a member's data";
    const mostKeys = factor * (isShared ? SHARED_KEYS : MEMBER_KEYS);
    if (entry && !table.entries.has(key) && table.entries.size >= mostKeys)
      throw new Refused(`${whose} may have at most ${mostKeys} keys`);
    const bytes = table.bytesWith(key, entry);
    const mostBytes = factor * (isShared ? sharedDataBytes : memberDataBytes);
    if (bytes > table.bytes && bytes > mostBytes)
      throw new Refused(`${whose} may be at most ${mostBytes} bytes, and would be ${bytes}`);
    if (isShared) return;
    const growth = pooledBytes(bytes) - pooledBytes(table.bytes);
    const pool = factor * POOL_MEMBERS * memberDataBytes;
    while (growth > 0 && this.pooled + growth > pool)
      if (!this.freeSome())
        throw new Refused(
          `members' data may be at most ${pool} bytes together, beyond ${ASSURED_BYTES} each`,
        );
    this.pooled += growth;
  }
}
