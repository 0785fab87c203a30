import type { AppearanceWish } from '@kinroom/core';

/** Keeps a file that is still uploading from overriding what is worn after it. */
export class WearOrder {
  private current = new AbortController();

  /** Stops the upload under way. The signal is the next upload's. */
  next(signal?: AbortSignal): AbortSignal {
    this.current.abort(new DOMException('a later wear or leave stopped the upload', 'AbortError'));
    this.current = new AbortController();
    return AbortSignal.any([this.current.signal, signal ?? this.current.signal]);
  }

  /** A change to the outfit under an upload leaves it going. */
  note(wish: AppearanceWish | undefined): void {
    if (wish?.upload !== undefined || wish?.avatar || wish?.url) this.next();
  }
}
