import type { AppearanceWish } from '@kinroom/core';

/** Keeps a file that is still uploading from overriding what is worn after it. */
export class WearOrder {
  private current?: AbortController;

  /** Stops the upload under way. The signal is the next upload's `replaced`. */
  next(): AbortSignal {
    this.current?.abort();
    return (this.current = new AbortController()).signal;
  }

  /** A change to the outfit under an upload leaves it going. */
  note(wish: AppearanceWish | undefined): void {
    if (wish?.upload !== undefined || wish?.avatar || wish?.url) this.next();
  }
}
