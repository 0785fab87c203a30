import { clamp, easeAmount } from '@kinroom/core';

const SHORTEST_MS = 1000 / 30;
/** Late frames slow the tracking no further than this. */
const LONGEST_MS = 200;
/** A worker gets at most this share of a core, which leaves room before any frame is late. */
const BUSY_SHARE = 2 / 3;
/** A frame is late if it takes this many times the usual. */
const LATE = 1.5;
/** A longer frame is a hidden tab or a load, which says nothing of the device. */
const PAUSE_MS = 500;
const LONGEST_WORK_MS = 1500;
const BACK_OFF = 1.25;
const RECOVERY_MS = 4000;
/** The usual frame follows quicker frames at once, and slower ones only if they last. */
const QUICKER_MS = 200;
const SLOWER_MS = 10_000;

/** Decides when a worker gets its next picture: one at a time, and fewer on a slow device. Times are in milliseconds. */
export class Pacer {
  private workMs = 0;
  private leastMs = SHORTEST_MS;
  private usualFrameMs = NaN;
  private frameAt = NaN;
  private sentAt = -Infinity;
  private isBusy = false;
  private isFirst = true;

  get intervalMs(): number {
    return Math.max(this.leastMs, this.workMs / BUSY_SHARE);
  }

  /** Call in each of the page's frames. Returns whether a picture is due. */
  frame(time: number): boolean {
    const frameMs = time - this.frameAt;
    this.frameAt = time;
    if (frameMs > 0 && frameMs < PAUSE_MS) {
      const usual = this.usualFrameMs || frameMs;
      const factor = frameMs > LATE * usual ? BACK_OFF : 1 - easeAmount(frameMs, RECOVERY_MS);
      this.leastMs = clamp(this.leastMs * factor, SHORTEST_MS, LONGEST_MS);
      this.usualFrameMs =
        usual + (frameMs - usual) * easeAmount(frameMs, frameMs < usual ? QUICKER_MS : SLOWER_MS);
    }
    // The nearest frame counts, or 30 Hz would come out as 20 on a display of 60.
    return !this.isBusy && time - this.sentAt + (this.usualFrameMs || 0) / 2 >= this.intervalMs;
  }

  sent(time: number): void {
    this.sentAt = time;
    this.isBusy = true;
  }

  answered(time: number): void {
    // The first picture also sets the model up.
    if (!this.isFirst) this.workMs += (Math.min(time - this.sentAt, LONGEST_WORK_MS) - this.workMs) / 4;
    this.isBusy = this.isFirst = false;
  }
}
