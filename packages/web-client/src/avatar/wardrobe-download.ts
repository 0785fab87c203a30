import { withTimeout, type RoomWardrobe } from '@kinroom/core';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';
import { RetryTimer } from './retry-timer.ts';

/** How long a join waits for the wardrobe. The download goes on after that. */
const JOIN_WAIT_MS = 20_000;

/** Downloads a room's wardrobe, with retries, and owns it until `dispose`. */
export class WardrobeDownload {
  /** Undefined until it has loaded. */
  wardrobe: Wardrobe | undefined;
  /** Called if the wardrobe loads after this is set. */
  onLoad: ((wardrobe: Wardrobe) => void) | undefined;
  /** Resolves when the first attempt has ended or is overdue, so that a join can go on. Never rejects. */
  firstAttempt!: Promise<void>;
  private readonly load: (offer: RoomWardrobe) => Promise<Wardrobe>;
  private readonly report: (message: string) => void;
  private readonly retries = new RetryTimer();
  /** Earlier ones too, as the app's own figures may be made of them. */
  private readonly loaded: Wardrobe[] = [];
  /** What is wanted. Undefined once disposed of. */
  private offer: RoomWardrobe | undefined;
  private lastFailure: string | undefined;

  /** `report` is told that the wardrobe is overdue, and of each failure whose cause differs from the last. */
  constructor(load: WardrobeDownload['load'], report: (message: string) => void) {
    this.load = load;
    this.report = report;
  }

  /** Starts to download a wardrobe, in place of any before. */
  start(offer: RoomWardrobe): this {
    this.offer = offer;
    this.lastFailure = undefined;
    this.retries.reset();
    const overdue = `it did not come in ${JOIN_WAIT_MS / 1000} s`;
    this.firstAttempt = withTimeout(this.attempt(offer), JOIN_WAIT_MS, overdue).catch((error: Error) =>
      this.reportFailure(offer, error),
    );
    return this;
  }

  /** Frees the wardrobe, now or as soon as it comes. */
  dispose(): void {
    this.offer = undefined;
    this.retries.reset();
    for (const wardrobe of this.loaded) wardrobe.dispose();
  }

  private attempt(offer: RoomWardrobe): Promise<void> {
    return this.load(offer).then(
      (wardrobe) => {
        if (offer !== this.offer) return wardrobe.dispose();
        this.loaded.push((this.wardrobe = wardrobe));
        this.onLoad?.(wardrobe);
      },
      (error: Error) => {
        if (offer === this.offer) this.retries.schedule(() => void this.attempt(offer));
        this.reportFailure(offer, error);
      },
    );
  }

  private reportFailure(offer: RoomWardrobe, { message }: Error): void {
    if (offer !== this.offer || message === this.lastFailure) return;
    this.lastFailure = message;
    this.report(`the wardrobe did not load: ${message}`);
  }
}
