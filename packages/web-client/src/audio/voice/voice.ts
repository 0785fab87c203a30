import { Emitter } from '@kinroom/core';
import type { VoiceStats } from '@kinroom/solver-worker';
import type { BaseMember } from '../../avatar/base-member.ts';
import { checkedFalloff, type Falloff } from './falloff.ts';
import type { VoiceEngine, VoiceHost } from './voice-engine.ts';

/**
 * `off`, `starting` or `on`, or else why voice chat is enabled but silent:
 * - `suspended`: the browser holds sound back until the next click, touch or key.
 * - `unsupported`: the page is not served securely, or the browser has neither Opus in WebCodecs nor WebAssembly.
 * - `unavailable`: the server has voice off, or the connection has ended.
 * - `failed`: it did not start, and the room emits an `error`.
 */
export type VoiceState = 'off' | 'starting' | 'on' | 'suspended' | 'unsupported' | 'unavailable' | 'failed';

const MAX_VOLUME = 2;

type VoiceContext = Pick<VoiceHost, 'worker' | 'roster' | 'microphone'>;

function checkedVolume(volume: number): number {
  if (typeof volume === 'number' && volume >= 0 && volume <= MAX_VOLUME) return volume;
  throw new RangeError(`a volume must be a number from 0 to ${MAX_VOLUME}`);
}

/** Throws for anything but a boolean, so that the text "false" cannot turn voice on. */
export function checkedVoice(isEnabled: unknown): boolean {
  if (typeof isEnabled === 'boolean') return isEnabled;
  throw new TypeError('voice must be turned on or off with true or false');
}

/**
 * Spatial voice chat, as `room.voice`. While it is enabled, others are heard from their heads, and the wearer
 * is heard if the microphone is on.
 * @example
 * ```ts
 * room.voice.enabled = true; // hear others
 * button.onclick = () => room.microphone.start(); // be heard
 * room.voice.setVolume(member, 0.5);
 * ```
 */
export class Voice extends Emitter<{ state: VoiceState }> {
  /** What has been dropped, lost and concealed, and the delay. It is renewed twice a second while voice is on, and undefined before. */
  stats: Readonly<VoiceStats> | undefined;
  /** @internal Undefined until its code has loaded. */
  engine: VoiceEngine | undefined;
  private readonly context: VoiceContext;
  private readonly report: (error: Error) => void;
  private readonly volumes = new Map<string, number>();
  private readonly seconds = new WeakMap<BaseMember, number>();
  private current: VoiceState = 'off';
  private run: AbortController | undefined;
  private overall = 1;
  private fading = checkedFalloff();
  private isEnabled = false;
  private isOffered = false;
  private isDisposed = false;

  /** @internal */
  constructor(context: VoiceContext, report: (error: Error) => void) {
    super();
    this.context = context;
    this.report = report;
  }

  /** Whether it is working, and if not, why. Each change brings a `state` event. */
  get state(): VoiceState {
    return this.current;
  }

  /** Turns voice chat on or off. It starts as `joinRoom`'s `voice` option. */
  get enabled(): boolean {
    return this.isEnabled;
  }

  set enabled(isEnabled: boolean) {
    this.isEnabled = checkedVoice(isEnabled) && !this.isDisposed;
    this.startOrStop();
  }

  /** The volume of all voices, from 0 to 2. @default 1 */
  get volume(): number {
    return this.overall;
  }

  set volume(volume: number) {
    this.overall = checkedVolume(volume);
    this.engine?.applyVolumes();
  }

  /**
   * How voices fade with distance, attached ones too. Hosts and the wearer's group do not fade. Assign `{}` for the
   * default.
   */
  get falloff(): Falloff {
    return this.fading;
  }

  set falloff(falloff: Falloff) {
    this.fading = checkedFalloff(falloff);
  }

  /** One member's volume: what `setVolume` set, or else 1. */
  volumeOf(member: BaseMember): number {
    return this.volumes.get(member.identity) ?? 1;
  }

  /** Sets one member's volume, from 0 to 2. It holds for their identity, also if they leave and come back. At 0 the room sends someone else's voice instead. */
  setVolume(member: BaseMember, volume: number): void {
    this.volumes.set(member.identity, checkedVolume(volume));
    this.engine?.applyVolumes();
  }

  /** How much of a member's relayed voice has been played so far. */
  secondsHeard(member: BaseMember): number {
    return this.seconds.get(member) ?? 0;
  }

  /** @internal Whether the server relays voices. */
  setOffered(isOffered: boolean): void {
    this.isOffered = isOffered;
    this.startOrStop();
  }

  /** @internal */
  dispose(): void {
    this.isDisposed = true;
    this.enabled = false;
    this.removeAllListeners();
  }

  private startOrStop(): void {
    if (!this.isEnabled || !this.isOffered) return this.end(this.isEnabled ? 'unavailable' : 'off');
    if (this.run) return;
    const { signal } = (this.run = new AbortController());
    this.start(signal).catch((cause: Error) => {
      if (signal.aborted) return;
      this.end('failed');
      this.report(new Error(`voice did not start: ${cause.message}`, { cause }));
    });
    this.setState('starting');
  }

  private async start(signal: AbortSignal): Promise<void> {
    const { VoiceEngine } = await import('./voice-engine.ts');
    const host: VoiceHost = {
      ...this.context,
      volumeOf: (member) => this.overall * this.volumeOf(member),
      falloff: () => this.fading,
      played: (member, seconds) => this.seconds.set(member, this.secondsHeard(member) + seconds),
      counted: (stats) => (this.stats = stats),
      changed: (state) => this.setState(state),
    };
    const engine = await VoiceEngine.start(host, signal);
    if (signal.aborted) return;
    this.engine = engine;
    if (engine) this.setState(engine.state);
    else this.end('unsupported');
  }

  private end(state: VoiceState): void {
    this.run?.abort();
    this.run = this.engine = undefined;
    this.setState(state);
  }

  private setState(state: VoiceState): void {
    if (state !== this.current) this.emit('state', (this.current = state));
  }
}
