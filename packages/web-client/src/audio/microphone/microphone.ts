import { Emitter, Pose } from '@kinroom/core';
import type { AttachedLips } from '@kinroom/solver-worker';
import type { LiveSource, Subject } from '../../input/sources/source.ts';
import { audioTrackOf } from '../capture/audio-track.ts';
import type { OpenMicrophone } from './open-microphone.ts';

const FAILURES = {
  denied: 'permission was denied',
  'no-device': 'no such device was found',
  insecure: 'it needs a page served over HTTPS or from localhost',
  unplugged: 'it was unplugged',
} as const;

/**
 * `off`, `starting` or `on`, or else why the microphone is off:
 * - `denied`: permission was refused.
 * - `no-device`: no such device was found.
 * - `insecure`: the page is not served over HTTPS or from localhost.
 * - `unplugged`: its track ended. A device that `start` opened comes back by itself if it soon can.
 * - `failed`: any other cause.
 */
export type MicrophoneState = 'off' | 'starting' | 'on' | 'failed' | keyof typeof FAILURES;

/** The events of `microphone.on`. */
export interface MicrophoneEvents {
  /** The microphone's `state` has changed. */
  state: MicrophoneState;
  /** The wearer has started (true) or stopped (false) speaking. */
  speaking: boolean;
  /** `muted` has been set. */
  muted: boolean;
}

const STATES_BY_ERROR: Record<string, keyof typeof FAILURES | undefined> = {
  NotAllowedError: 'denied',
  SecurityError: 'denied',
  NotFoundError: 'no-device',
  OverconstrainedError: 'no-device',
};

/** One use of the microphone, from `start` until it is stopped, replaced or fails. */
interface Run {
  from: MediaStreamTrack | string | undefined;
  abort: AbortController;
  started?: Promise<void>;
  device?: OpenMicrophone;
  lips?: AttachedLips;
}

/**
 * The wearer's microphone, as `room.microphone`. It moves their lips. It is off until started, and its sound
 * leaves the page only while `room.voice` is enabled.
 * @example
 * ```ts
 * button.onclick = () => room.microphone.start().catch((error) => (banner.textContent = error.message));
 * room.microphone.on('speaking', (isSpeaking) => button.classList.toggle('speaking', isSpeaking));
 * ```
 */
export class Microphone extends Emitter<MicrophoneEvents> implements LiveSource {
  readonly name = 'microphone';
  readonly pose: Pose = Object.assign(new Pose(), { faceSet: 'visemes' });
  /**
   * Whether voices are played through a local peer connection while it is on, so that their echo can be cancelled.
   * `auto` does so on Android and headsets. It is read at `start`. @default 'auto'
   */
  echoLoopback: boolean | 'auto' = 'auto';
  /** @internal Why it may not start, if so. */
  refusal: string | undefined;
  private current: MicrophoneState = 'off';
  private run: Run | undefined;
  private isMuted = false;
  private isSilenced = false;
  private isUnworn = false;
  private isSpeaking = false;
  private isDisposed = false;

  /** Whether it is on, and if not, why. Each change brings a `state` event. */
  get state(): MicrophoneState {
    return this.current;
  }

  /** Whether the wearer is speaking now. Each change brings a `speaking` event. */
  get speaking(): boolean {
    return this.isSpeaking;
  }

  /** The loudness, for a meter: from 0 at the background noise to 1 at the speaker's recent loudest. */
  get level(): number {
    return this.run?.lips?.current.level ?? 0;
  }

  /** While true, the mouth is closed and no sound is sent. The device stays open. */
  get muted(): boolean {
    return this.isMuted;
  }

  set muted(isMuted: boolean) {
    this.isMuted = isMuted;
    this.applyMuting();
    this.emit('muted', isMuted);
  }

  /**
   * Listens to the app's own stream, to a device by its id, or to the default device, in place of any other.
   * Rejects with the cause if it cannot. If it is stopped first, it resolves and stays off.
   */
  async start(input?: MediaStream | string): Promise<void> {
    if (this.isDisposed) throw new Error('the room has been left');
    if (this.refusal) throw new Error(this.refusal);
    const from = input === undefined || typeof input === 'string' ? input : audioTrackOf(input);
    if (this.run && this.run.from === from && this.current !== 'unplugged') return this.run.started;
    this.run?.abort.abort();
    const run: Run = (this.run = { from, abort: new AbortController() });
    run.started = new Promise((resolve, reject) => {
      run.abort.signal.addEventListener('abort', () => resolve());
      this.open(run).then(resolve, (error: Error) => {
        if (this.run !== run) return;
        const state = isSecureContext ? STATES_BY_ERROR[error.name] : 'insecure';
        const cause = state ? FAILURES[state] : error.message;
        reject(new Error(`the microphone did not start: ${cause}`, { cause: error }));
        this.end(state ?? 'failed');
      });
    });
    this.setState('starting');
    return run.started;
  }

  /**
   * Has the browser ask for the microphone, and leaves it off. Call it before the person enters VR, where no prompt may
   * show. Resolves to whether it is allowed.
   */
  async requestPermission(): Promise<boolean> {
    return (await import('../capturing.ts')).requestPermission();
  }

  /** Turns it off, and releases a device that `start` opened. A stream of the app's own is left running. */
  stop(): void {
    this.end('off');
  }

  supports(subject: Subject): boolean {
    return subject === 'face' && this.current === 'on';
  }

  update(): void {
    const lips = this.run?.lips?.current;
    if (lips) this.pose.face.set(lips.visemes);
    this.setState(this.current);
  }

  /** @internal A moderator's mute, which the wearer cannot lift. */
  setSilenced(isSilenced: boolean): void {
    this.isSilenced = isSilenced;
    this.applyMuting();
  }

  /** @internal Nothing is heard of a headset that has been taken off. */
  setUnworn(isUnworn: boolean): void {
    this.isUnworn = isUnworn;
    this.applyMuting();
  }

  /** @internal A port that gives the wearer's speech, if the microphone is on. */
  openSound(): MessagePort | undefined {
    return this.current === 'on' ? this.run?.device?.capture.openSound() : undefined;
  }

  /** @internal */
  closeSound(): void {
    this.run?.device?.capture.closeSound();
  }

  /** @internal */
  dispose(): void {
    this.isDisposed = true;
    this.stop();
    this.removeAllListeners();
  }

  private async open(run: Run): Promise<void> {
    const { signal } = run.abort;
    const { AttachedLips, openMicrophone } = await import('../capturing.ts');
    const onLive = (isLive: boolean): void => {
      if (typeof run.from === 'object') this.end('unplugged');
      else this.setState(isLive ? 'on' : 'unplugged');
    };
    const { capture } = (run.device = await openMicrophone(run.from, signal, this.echoLoopback, onLive));
    signal.throwIfAborted();
    const lips = (run.lips = new AttachedLips(capture.lipsPort, () => this.setState(this.current)));
    signal.addEventListener('abort', () => lips.close());
    this.applyMuting();
    this.setState('on');
  }

  private end(state: MicrophoneState): void {
    this.run?.abort.abort();
    this.run = undefined;
    this.setState(state);
  }

  private applyMuting(): void {
    const isMuted = this.isMuted || this.isSilenced || this.isUnworn;
    this.run?.device?.input.setMuted(isMuted);
    this.run?.device?.capture.setMuted(isMuted);
  }

  /** Also emits `speaking` if that has changed, so it is called with the current state too. */
  private setState(state: MicrophoneState): void {
    const isNew = state !== this.current;
    this.current = state;
    if (state !== 'on') this.pose.face.fill(0);
    const speaking = state === 'on' && !!this.run?.lips?.current.speaking;
    if (speaking !== this.isSpeaking)
      this.emit('speaking', (this.pose.speaking = this.isSpeaking = speaking));
    // A listener may have stopped or started it since.
    if (isNew && state === this.current) this.emit('state', state);
  }
}
