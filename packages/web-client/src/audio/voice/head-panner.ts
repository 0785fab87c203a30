import { voiceScale } from '@kinroom/core';
import { Quaternion, Vector3 } from 'three';
import type { Member } from '../../avatar/member.ts';
import type { Falloff } from './falloff.ts';
import { isHeardAnywhere, voiceGain } from './voice-gain.ts';
import { Output } from '../output/output.ts';

const offset = new Vector3();
const ears = new Vector3();
const turn = new Quaternion();

/** Plays a sound from a member's head, as the wearer's head hears it. */
export class HeadPanner {
  private readonly node: PannerNode;
  private readonly level: GainNode;

  constructor(sound: AudioNode) {
    this.node = new PannerNode(sound.context, { panningModel: 'HRTF', rolloffFactor: 0 });
    this.level = new GainNode(sound.context);
    Output.of(sound.context).add(sound.connect(this.level).connect(this.node));
  }

  /** The context's listener stays at its origin and stands for the wearer, so that rooms can share a context. */
  place(speaker: Member, local: Member, falloff: Falloff): void {
    if (isHeardAnywhere(speaker)) this.level.gain.value = 1;
    // A spectator has no pose to show, and yet has ears.
    if (!speaker.hasPose || !(local.hasPose || local.poseTime > 0)) return;
    speaker
      .jointPosition('eyes', offset)
      .sub(local.jointPosition('eyes', ears))
      .divideScalar(voiceScale(speaker.scale, local.scale))
      .applyQuaternion(local.jointRotation('head', turn).invert());
    // Audio parameters are 32-bit, and throw at whatever is not finite as such.
    if (!Number.isFinite(Math.fround(offset.length()))) return;
    this.level.gain.value = voiceGain(falloff, offset.length(), speaker);
    // A head faces +Z, and the listener −Z.
    this.node.positionX.value = -offset.x;
    this.node.positionY.value = offset.y;
    this.node.positionZ.value = -offset.z;
  }

  close(): void {
    Output.of(this.node.context).remove(this.node);
  }
}
