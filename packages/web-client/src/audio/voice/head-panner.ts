import { Joint, vec3, voiceScale, type Vec3 } from '@kinroom/core';
import type { BaseMemberState } from '../../avatar/base-member.ts';
import type { Falloff } from './falloff.ts';
import { isHeardAnywhere, voiceGain } from './voice-gain.ts';
import { Output } from '../output/output.ts';

const offset = vec3.create();
const ears = vec3.create();

function eyesOf(out: Vec3, member: BaseMemberState): Vec3 {
  const { positions } = member.currentJoints();
  return vec3.lerp(out, positions[Joint.leftEye], positions[Joint.rightEye], 0.5);
}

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
  place(speaker: BaseMemberState, local: BaseMemberState, falloff: Falloff): void {
    if (isHeardAnywhere(speaker)) this.level.gain.value = 1;
    // A spectator has no pose to show, and yet has ears.
    if (!speaker.hasPose || !(local.hasPose || local.poseTime > 0)) return;
    const turn = local.currentJoints().rotations[Joint.head];
    vec3.untransform(offset, eyesOf(ears, local), turn, eyesOf(offset, speaker));
    const metres = vec3.length(vec3.scale(offset, offset, 1 / voiceScale(speaker.scale, local.scale)));
    // Audio parameters are 32-bit, and throw at whatever is not finite as such.
    if (!Number.isFinite(Math.fround(metres))) return;
    this.level.gain.value = voiceGain(falloff, metres, speaker);
    // A head faces +Z, and the listener −Z.
    this.node.positionX.value = -offset[0];
    this.node.positionY.value = offset[1];
    this.node.positionZ.value = -offset[2];
  }

  close(): void {
    Output.of(this.node.context).remove(this.node);
  }
}
