import { withTimeout } from '@kinroom/core';
import { transfer } from 'comlink';
import { Pacer } from './pacer.ts';

/** The first picture may take seconds on a slow device. */
const ANSWER_MS = 60_000;

export type Read<Reading> = (picture: ImageBitmap, time: number) => Promise<Reading | undefined>;

/** The clock of a source's `update`, in milliseconds. */
const now = (): number => performance.timeOrigin + performance.now();

/** Gives a worker the video's pictures, at a pace that the device can afford, and passes on what it finds. */
export class PictureReader<Reading> {
  readonly pacer = new Pacer();
  private readonly read: Read<Reading>;
  private readonly follower: { add(reading: Reading | undefined, time: number): void };
  private readonly fail: (error: Error) => void;

  constructor(
    read: Read<Reading>,
    follower: PictureReader<Reading>['follower'],
    fail: (error: Error) => void,
  ) {
    this.read = read;
    this.follower = follower;
    this.fail = fail;
  }

  /** Call in each of the page's frames. */
  update(time: number, video: HTMLVideoElement): void {
    if (!this.pacer.frame(time) || video.readyState < video.HAVE_CURRENT_DATA) return;
    this.pacer.sent(time);
    this.send(video).catch(this.fail);
  }

  /** Call instead of `update` in a frame when the camera is not to be read. */
  skip(time: number): void {
    this.follower.add(undefined, time);
  }

  private async send(video: HTMLVideoElement): Promise<void> {
    // A video has no picture for a moment when its size changes.
    const picture = await createImageBitmap(video).catch(() => undefined);
    const work = picture && this.read(transfer(picture, [picture]), performance.now());
    const reading = await withTimeout(work, ANSWER_MS, 'its worker gave no answer');
    this.pacer.answered(now());
    this.follower.add(reading, now());
  }
}
