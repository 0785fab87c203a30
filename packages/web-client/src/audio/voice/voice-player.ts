import type { BaseMemberState } from '../../avatar/base-member.ts';
import { HeadPanner } from './head-panner.ts';
import { PLAYER_NAME } from '../sound-format.ts';

/** The time constant of a change of volume. */
const EASING_SECONDS = 0.008;
const FADE_OUT_MS = 80;

/** One member's relayed voice, from the worker's port to their head. */
export class VoicePlayer {
  readonly member: BaseMemberState;
  readonly panner: HeadPanner;
  private readonly node: AudioWorkletNode;
  private readonly output: GainNode;

  constructor(
    context: AudioContext,
    member: BaseMemberState,
    sounds: MessagePort,
    volume: number,
    played: (seconds: number) => void,
  ) {
    this.member = member;
    this.node = new AudioWorkletNode(context, PLAYER_NAME, { numberOfInputs: 0, outputChannelCount: [1] });
    this.node.port.postMessage(sounds, [sounds]);
    this.node.port.onmessage = ({ data }: MessageEvent<number>) => played(data);
    this.output = new GainNode(context, { gain: volume });
    this.panner = new HeadPanner(this.node.connect(this.output));
  }

  setVolume(volume: number): void {
    this.output.gain.setTargetAtTime(volume, this.output.context.currentTime, EASING_SECONDS);
  }

  close(): void {
    this.node.port.onmessage = null;
    this.setVolume(0);
    setTimeout(() => {
      this.node.port.postMessage('close');
      this.panner.close();
    }, FADE_OUT_MS);
  }
}
