import type { SenderStreams } from './sender-streams.ts';

/** Where each number is in a row. The costs are by tier, and both positions have three. */
export const Column = {
  position: 0,
  worldPosition: 3,
  costs: 6,
  platform: 9,
  scale: 10,
  attention: 11,
  /** 1 for a host or a member of a voice group. */
  hasAudience: 12,
  hasPose: 13,
} as const;
export const ROW = 16;

/** What ranking reads of each sender, in rows by slot. Reading it from the senders would miss the CPU's cache. */
export class SenderTable {
  rows = new Float32Array(0);

  update(sender: SenderStreams): void {
    const at = ROW * sender.slot;
    if (at >= this.rows.length) {
      const larger = new Float32Array(2 * (at + ROW));
      larger.set(this.rows);
      this.rows = larger;
    }
    const { rows } = this;
    for (let i = 0; i < 3; i++) {
      rows[at + Column.position + i] = sender.position[i];
      rows[at + Column.worldPosition + i] = sender.worldPosition[i];
      rows[at + Column.costs + i] = sender.costs[i];
    }
    rows[at + Column.platform] = sender.platform;
    rows[at + Column.scale] = sender.scale;
    rows[at + Column.attention] = sender.attention;
    rows[at + Column.hasAudience] = Number(sender.reachesRoom || sender.group !== undefined);
    rows[at + Column.hasPose] = Number(sender.hasPose);
  }
}
