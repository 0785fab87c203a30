import { startBundle, type ByteWriter } from '@kinroom/core';
import type { Uplink } from './uplink.ts';

/** Kernel buffers hide seconds of a stream, so how far behind a listener is comes from its acknowledgements. */
const MAX_UNHEARD_BUNDLES = 60;
const MAX_SNAPSHOTS_A_TICK = 8;

/** What one listener has been sent. */
export class Downlink {
  private readonly own: Uplink | undefined;
  /** The streams whose every frame it has had since a snapshot. */
  private readonly following = new Set<Uplink>();
  private sent = 0;
  private heard = -Infinity;

  constructor(own: Uplink | undefined) {
    this.own = own;
  }

  acknowledge(bundles: number): void {
    if (bundles <= this.sent) this.heard = Math.max(this.heard, bundles);
  }

  forget(uplink: Uplink): void {
    this.following.delete(uplink);
  }

  /** Misses this tick. Each stream is entered by snapshot afterwards. */
  skip(): void {
    this.following.clear();
  }

  /** False if there is nothing to send. */
  writeBundle(out: ByteWriter, uplinks: Iterable<Uplink>, tickTime: number): boolean {
    if (this.sent - this.heard > MAX_UNHEARD_BUNDLES) {
      this.skip();
      return false;
    }
    startBundle(out, tickTime);
    const emptyLength = out.length;
    let snapshots = 0;
    for (const uplink of uplinks) {
      if (uplink === this.own || !uplink.decoder.started) continue;
      const isFollowed = this.following.has(uplink);
      if (!isFollowed && snapshots++ >= MAX_SNAPSHOTS_A_TICK) continue;
      if (isFollowed || uplink.startsWithKey) out.bytes(uplink.entries.buffer, 0, uplink.entries.length);
      else uplink.writeSnapshot(out, tickTime);
      if (!isFollowed) this.following.add(uplink);
    }
    if (out.length === emptyLength) return false;
    this.sent++;
    return true;
  }
}
