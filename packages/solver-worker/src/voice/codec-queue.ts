import type { Coder } from './opus.ts';

/** A codec may keep this many packets until more come, and not be behind. */
const KEPT = 3;
const LONGEST_WAIT_MS = 150;
/** More than a stall can deliver at once. */
const MAX_QUEUED = 40;
/** A codec that has kept a packet this long is replaced, and that packet forgotten. */
const STUCK_MS = 1000;
/** A packet that is not Opus ends a decoder. */
const RETRY_MS = 250;

/** Feeds a coder, and keeps a note for each packet that is in it. While the coder is behind, it takes no more. */
export class CodecQueue<Input, Note> {
  private readonly open: () => Coder<Input>;
  private readonly onDrop: (count: number) => void;
  private readonly queued: { note: Note; since: number }[] = [];
  private coder: Coder<Input> | undefined;
  private openedAt = -Infinity;

  constructor(open: () => Coder<Input>, onDrop: (count: number) => void) {
    this.open = open;
    this.onDrop = onDrop;
  }

  push(input: Input, note: Note, now: number): void {
    const { queued } = this;
    if (now - queued[0]?.since > STUCK_MS) this.reset();
    if (!this.coder && Math.abs(now - this.openedAt) >= RETRY_MS) {
      this.openedAt = now;
      this.coder = this.open();
    }
    if (!this.coder || queued.length >= MAX_QUEUED || now - queued[KEPT]?.since > LONGEST_WAIT_MS)
      return this.onDrop(1);
    queued.push({ note, since: now });
    this.coder.push(input);
  }

  /** The note of the packet that has just come out. */
  shift(): Note | undefined {
    return this.queued.shift()?.note;
  }

  /** Closes the coder. The next packet opens another. */
  reset(): void {
    this.coder?.close();
    this.coder = undefined;
    this.onDrop(this.queued.splice(0).length);
  }
}
