import {
  KinWriter,
  MAX_KIN_FRAMES,
  StreamEncoder,
  type BundleReader,
  type Codebook,
  type Pose,
} from '@kinroom/core';

/** The frames of one file: a member's, as the wire carried them, each on its tick. */
export class Recorder {
  readonly name: string;
  readonly writer: KinWriter;
  private readonly book: Codebook;
  private lastTime: number | undefined;
  private length = 0;
  /** A file that starts in mid-stream has to encode its frames anew, until a keyframe comes. */
  private encoder: StreamEncoder | undefined;

  constructor(name: string, book: Codebook) {
    this.name = name;
    this.writer = new KinWriter(name, book);
    this.book = book;
    this.encoder = new StreamEncoder(book);
  }

  /**
   * Adds a bundle's entry, which decodes to `pose`. One from before `earliest`, such as the keyframe of someone long
   * still, counts as taken then. Returns false, adding nothing, if the file would be too long to read.
   */
  add({ time, isKeyframe, bytes, from, end, scaling }: BundleReader, pose: Pose, earliest: number): boolean {
    const ticks = Math.max(1, Math.round((time - (this.lastTime ?? time)) / this.book.frameMs));
    if (this.length + ticks > MAX_KIN_FRAMES) return false;
    this.length += ticks;
    for (let missed = 1; missed < ticks; missed++) this.writer.gap();
    if (isKeyframe) this.encoder = undefined;
    this.writer.frame(
      this.encoder?.encode(pose) ?? { isKeyframe, bytes: bytes.subarray(from, end), scaling },
    );
    this.lastTime = Math.max(time, earliest);
    return true;
  }
}
