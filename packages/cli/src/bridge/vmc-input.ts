import { DEGREE, BridgeFrameBit, Joint, quat, type Pose } from '@kinroom/core';
import { BODY_QUIET_MS, FACE_QUIET_MS, Input, type Origin } from './input.ts';
import { VmcBody } from './vmc-body.ts';
import { VmcDevices } from './vmc-devices.ts';
import { VmcFace } from './vmc-face.ts';
import { readVmcPacket } from './vmc-packet.ts';

const EYES = [Joint.leftEye, Joint.rightEye];
const LEAST_GLANCE = 0.5 * DEGREE;

/** The Virtual Motion Capture protocol: a body from bones or from trackers, blend shapes and eyes. */
export class VmcInput extends Input {
  readonly protocol = 'VMC';
  private body = new VmcBody();
  private devices = new VmcDevices();
  private face = new VmcFace();
  private bodyAt = -Infinity;
  private faceAt = -Infinity;
  /** Whether the eye bones have ever moved. Senders send them even when nothing tracks the eyes. */
  private hasGlanced = false;
  /** The bone that opens each of this sender's frames. */
  private firstBone: number | undefined;

  receive(bytes: Uint8Array, { address, port }: Origin, now: number): void {
    const { messages, drops } = readVmcPacket(bytes);
    for (const cause of drops) this.drop(cause);
    const turn = messages.length > 0 && this.admit(`${address} ${port}`, address, '', now);
    if (!turn) return;
    if (turn === 'new') this.startOver();
    for (const message of messages) {
      if (message.kind === 'root') this.body.root = message;
      else if (message.kind === 'blend') this.face.hold(message.name, message.weight);
      else if (message.kind === 'device') {
        const isUsed = this.devices.hold(message, now);
        if (isUsed && message.device === 'Hmd' && now - this.bodyAt > BODY_QUIET_MS) this.frames++;
      } else if (message.kind === 'bone') {
        this.body.bones[message.bone] = message;
        this.bodyAt = now;
        if (message.bone === (this.firstBone ??= message.bone)) this.frames++;
      } else if (this.face.apply()) {
        this.faceAt = now;
        if (now - this.bodyAt > BODY_QUIET_MS) this.frames++;
      }
    }
  }

  /** A sender with no hips, such as a webcam's, has no body to offer, but still turns the head. */
  read(pose: Pose, now: number): number {
    let bits = 0;
    if (now - this.bodyAt <= BODY_QUIET_MS) {
      this.body.write(pose, now);
      this.hasGlanced ||= EYES.some((eye) => quat.angle(pose.rotations[eye], quat.IDENTITY) > LEAST_GLANCE);
      if (this.body.bones[Joint.hips]) bits |= BridgeFrameBit.body;
      if (this.hasGlanced) bits |= BridgeFrameBit.eye;
    }
    const hasWholeBody = (bits & BridgeFrameBit.body) !== 0 && this.body.hasLengths;
    if (!hasWholeBody && this.devices.write(pose, now)) bits |= BridgeFrameBit.body;
    return now - this.faceAt <= FACE_QUIET_MS ? bits | this.face.write(pose) : bits;
  }

  private startOver(): void {
    this.body = new VmcBody();
    this.devices = new VmcDevices();
    this.face = new VmcFace();
    this.hasGlanced = false;
    this.firstBone = undefined;
  }
}
