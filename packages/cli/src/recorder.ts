import { KinWriter, type BundleReader, type Codebook } from '@kinroom/core';

/** One member's frames, kept as the wire carried them, each on its tick. */
export class Recorder {
  readonly name: string;
  private readonly writer: KinWriter;
  private readonly frameMs: number;
  private lastTime: number | undefined;

  constructor(name: string, book: Codebook) {
    this.name = name;
    this.writer = new KinWriter(name, book);
    this.frameMs = book.frameMs;
  }

  /**
   * Adds a bundle's entry. One from before `earliest`, such as the keyframe of someone long still, counts as taken
   * then.
   */
  add({ time, isKeyframe, bytes, from, end, scaling }: BundleReader, earliest: number): void {
    const ticks = Math.round((time - (this.lastTime ?? time)) / this.frameMs);
    for (let missed = 1; missed < ticks; missed++) this.writer.gap();
    this.writer.frame({ isKeyframe, bytes: bytes.subarray(from, end), scaling });
    this.lastTime = Math.max(time, earliest);
  }

  bytes(): Uint8Array {
    return this.writer.bytes();
  }
}
