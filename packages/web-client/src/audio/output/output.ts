import { Loopback } from './loopback.ts';

const outputs = new WeakMap<BaseAudioContext, Output>();

/** Where a context's voices are played: straight out, or through a loopback while a microphone asks for one. */
export class Output {
  private readonly context: AudioContext;
  private readonly sounds = new Set<AudioNode>();
  private readonly holders = { playback: 0, loopback: 0 };
  private loopback: Loopback | undefined;
  private sink: AudioNode;

  private constructor(context: AudioContext) {
    this.context = context;
    this.sink = context.destination;
  }

  static of(context: BaseAudioContext): Output {
    if (!outputs.has(context)) outputs.set(context, new Output(context as AudioContext));
    return outputs.get(context)!;
  }

  /** From the rendering of a sound to the ear. */
  get latencyMs(): number {
    const { baseLatency, outputLatency } = this.context;
    return (
      1000 * (baseLatency + (outputLatency || 0)) + (this.loopback?.isPlaying ? this.loopback.delayMs : 0)
    );
  }

  add(sound: AudioNode): void {
    this.sounds.add(sound);
    sound.connect(this.sink);
    this.route();
  }

  remove(sound: AudioNode): void {
    this.sounds.delete(sound);
    sound.disconnect();
    this.route();
  }

  /** Until `signal` aborts, asks for the loopback, or says that a voice may start and the route should be ready. */
  hold(what: 'playback' | 'loopback', signal: AbortSignal): void {
    if (signal.aborted) return;
    this.holders[what]++;
    signal.addEventListener('abort', () => (this.holders[what]--, this.route()));
    this.route();
  }

  private route(): void {
    const { holders, sounds, context, loopback } = this;
    if (holders.loopback > 0 && holders.playback + sounds.size > 0)
      this.loopback ??= new Loopback(context, () => this.route());
    else {
      this.loopback = undefined;
      loopback?.close();
    }
    const sink = this.loopback?.isPlaying ? this.loopback.input : context.destination;
    if (sink === this.sink) return;
    for (const sound of sounds) {
      sound.disconnect(this.sink);
      sound.connect(sink);
    }
    this.sink = sink;
  }
}
