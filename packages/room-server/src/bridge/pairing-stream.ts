import type { Client } from '@colyseus/core';
import { BridgeFrameBit, Message, NEAR, StreamDecoder, TokenBucket, writeKeyframe } from '@kinroom/core';
import type { Participant } from '../participants/participant.ts';

const FRAMES_A_SECOND = 60;
const BURST_FRAMES = 120;
const KEYFRAME_COST = 6;
/** Forwarding pauses at this many unacknowledged frames. Kernel buffers would hide minutes of so small a stream. */
const MAX_UNACKED = 32;
const RESTART_NOTICE_INTERVAL_MS = 250;
const KNOWN_BITS = Object.values<number>(BridgeFrameBit).reduce((all, bit) => all | bit);

/** A bridge's stream on its way to one member: checked, limited, and skipped while the member is behind. */
export class PairingStream {
  private readonly member: Participant;
  private readonly decoder = new StreamDecoder(NEAR);
  private readonly frames = new TokenBucket(BURST_FRAMES, FRAMES_A_SECOND);
  /** The member's connection that is ready for frames. */
  private readyClient: Client | undefined;
  private isAwaitingKeyframe = true;
  private owesKeyframe = true;
  private sent = 0;
  private unacked = 0;

  constructor(member: Participant) {
    this.member = member;
  }

  /** Starts forwarding to the member's current connection, from a keyframe. */
  resumeMember(): void {
    this.readyClient = this.member.client;
    this.owesKeyframe = true;
    this.unacked = 0;
  }

  resumeBridge(): void {
    this.isAwaitingKeyframe = true;
  }

  acknowledge(sequence: number): void {
    this.unacked = Math.min(this.unacked, (this.sent - sequence) & 255);
  }

  accept(bridge: Participant, message: Uint8Array): void {
    const now = performance.now();
    const fault = this.decode(message, now);
    this.isAwaitingKeyframe = fault !== undefined;
    if (!fault) return this.forward(message[0], message.subarray(1));
    if (now - bridge.lastRestartNoticeAt < RESTART_NOTICE_INTERVAL_MS) return;
    bridge.lastRestartNoticeAt = now;
    bridge.client.send(Message.restart, `a bridge frame was refused: ${fault}`);
  }

  /** Returns what is wrong with the message, if anything. */
  private decode(message: Uint8Array, now: number): string | undefined {
    if (message.length === 0 || message[0] > KNOWN_BITS) return 'its first byte is wrong';
    const isKeyframe = (message[0] & BridgeFrameBit.keyframe) !== 0;
    if (this.isAwaitingKeyframe && !isKeyframe) return 'a keyframe must come first';
    if (!this.frames.take(now, isKeyframe ? KEYFRAME_COST : 1))
      return `too many frames: ${this.frames.limit}`;
    return this.decoder.decode(isKeyframe, message, 1) ? undefined : 'it is no frame';
  }

  private forward(bits: number, frame: Uint8Array): void {
    const { member, owesKeyframe } = this;
    this.owesKeyframe =
      member.isDropped ||
      member.client !== this.readyClient ||
      this.unacked >= MAX_UNACKED ||
      member.isBackedUp;
    if (this.owesKeyframe) return;
    this.sent = (this.sent + 1) & 255;
    this.unacked++;
    const head = Uint8Array.of(this.sent, owesKeyframe ? bits | BridgeFrameBit.keyframe : bits);
    const body = owesKeyframe ? writeKeyframe(this.decoder.state) : frame;
    member.client.sendBytes(Message.bridgeFrame, Buffer.concat([head, body]));
  }
}
