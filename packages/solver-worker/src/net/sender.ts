import { ByteWriter, Pose, StreamEncoder, writePoseMessage, type Frame } from '@kinroom/core';
import type { Connection } from './connection.ts';

/** After a longer pause the stream goes on from now, and the gap is not filled in. */
const LONGEST_FILLED_MS = 300;

/** A member's own stream. Times are on the room's clock, and poses in the world. */
export class Sender {
  private readonly connection: Connection;
  private readonly encoder: StreamEncoder;
  private readonly message = new ByteWriter();
  private readonly last = new Pose();
  private readonly between = new Pose();
  private lastTime = -Infinity;
  private dueTime = 0;
  private sentTime = -1;
  private sequence = 0;

  constructor(connection: Connection) {
    this.connection = connection;
    this.encoder = new StreamEncoder(connection.near);
  }

  /** Takes poses at any rate, and sends evenly spaced frames from between them. */
  push(pose: Pose, time: number): void {
    const { last, lastTime } = this;
    if (!(time > lastTime)) return;
    const isGap = time - lastTime > LONGEST_FILLED_MS;
    if (isGap) this.dueTime = time;
    for (; this.dueTime <= time; this.dueTime += this.connection.near.frameMs) {
      const at = Math.floor(this.dueTime);
      const amount = Math.max(0, (at - lastTime) / (time - lastTime));
      this.send(isGap ? pose : this.between.blend(last, pose, amount), at);
    }
    last.copy(pose);
    this.lastTime = time;
  }

  /** Sends exactly this pose as the next frame. */
  send(pose: Pose, time: number): void {
    this.sendFrame(this.encoder.encode(pose), time);
  }

  restart(): void {
    this.encoder.restart();
  }

  private sendFrame(frame: Frame, time: number): void {
    this.sentTime = Math.max(Math.round(time), this.sentTime + 1);
    this.connection.sendPose(writePoseMessage(this.message, frame, this.sequence++, this.sentTime));
  }
}
