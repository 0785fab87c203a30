import { loadOwnFile } from '@kinroom/core';
import type { VoiceStats } from '@kinroom/solver-worker';
import { transfer } from 'comlink';
import type { BaseMember, BaseMemberList } from '../../avatar/base-member.ts';
import { libopusScriptUrl } from '../../worker/libopus-script-url.ts';
import { voiceScriptUrl } from '../../worker/voice-script-url.ts';
import type { WorkerClient } from '../../worker/worker-client.ts';
import { holdPlaybackSession } from '../audio-session.ts';
import { leaseContext } from '../context.ts';
import type { Microphone } from '../microphone/microphone.ts';
import type { Falloff } from './falloff.ts';
import { Output } from '../output/output.ts';
import { VoicePlayer } from './voice-player.ts';
// oxlint-disable-next-line import/default -- the bundler gives the script's URL
import workletUrl from './voice-worklet.ts?worker&url';

/** The output's latency changes with the device, and no event says so. */
const LATENCY_CHECK_MS = 2000;
const STATS_MS = 500;

/** What the engine needs of its room, and how it reports back. */
export interface VoiceHost {
  worker: WorkerClient;
  roster: BaseMemberList;
  microphone: Microphone;
  volumeOf(member: BaseMember): number;
  falloff(): Falloff;
  played(member: BaseMember, seconds: number): void;
  counted(stats: VoiceStats): void;
  changed(state: 'on' | 'suspended'): void;
}

/** The page's part in relayed voice while it is on. No sound passes through the page's thread. */
export class VoiceEngine {
  private readonly host: VoiceHost;
  private readonly context: AudioContext;
  private readonly players = new Map<number, VoicePlayer>();

  private constructor(host: VoiceHost, context: AudioContext, signal: AbortSignal) {
    const { worker, microphone } = (this.host = host);
    this.context = context;
    const timer = setInterval(() => this.listen(), LATENCY_CHECK_MS);
    const count = async (): Promise<void> => host.counted(await worker.api.voice.stats());
    const statsTimer = setInterval(() => worker.tell(count), STATS_MS);
    const stopWatching = microphone.on('state', () => this.speak(microphone.openSound()));
    signal.addEventListener('abort', () => {
      clearInterval(timer);
      clearInterval(statsTimer);
      stopWatching();
      microphone.closeSound();
      this.speak(undefined);
      worker.tell(() => worker.api.voice.listen(undefined));
      for (const id of this.players.keys()) this.play(id, undefined);
    });
    this.speak(microphone.openSound());
    this.listen();
  }

  /** Resolves to undefined if the browser lacks Opus or worklets. Aborting `signal` frees all of it, however far it has got. */
  static async start(host: VoiceHost, signal: AbortSignal): Promise<VoiceEngine | undefined> {
    const { worker } = host;
    if (typeof AudioWorkletNode === 'undefined') return undefined;
    await worker.ask(() => worker.api.loadVoice(voiceScriptUrl));
    const hasCodec = await worker.ask(() => worker.api.voice.loadCodec(libopusScriptUrl));
    signal.throwIfAborted();
    if (!hasCodec) return undefined;
    const lease = leaseContext();
    const { context } = lease;
    signal.addEventListener('abort', () => lease.release());
    Output.of(context).hold('playback', signal);
    await holdPlaybackSession(signal);
    signal.throwIfAborted();
    // A panner is silent until the browser has loaded its filters, which the first one sets off.
    new PannerNode(context, { panningModel: 'HRTF' }).disconnect();
    await loadOwnFile(workletUrl, (url) => context.audioWorklet.addModule(url));
    signal.throwIfAborted();
    const engine = new VoiceEngine(host, context, signal);
    context.addEventListener('statechange', () => (engine.listen(), host.changed(engine.state)), { signal });
    return engine;
  }

  get state(): 'on' | 'suspended' {
    return this.context.state === 'running' ? 'on' : 'suspended';
  }

  /** Tells the worker whose voices to decode, and the output's latency. While the context is suspended, it decodes none. */
  listen(): void {
    const { worker, roster } = this.host;
    const except = [...roster.remote.values()]
      .filter(({ hasAttachedVoice }) => hasAttachedVoice)
      .map(({ id }) => id);
    const listening = { outputMs: Output.of(this.context).latencyMs, except };
    worker.tell(() => worker.api.voice.listen(this.state === 'on' ? listening : undefined));
  }

  /** Plays the sounds that come down a port as a member's, or stops. */
  play(id: number, sounds: MessagePort | undefined): void {
    const { host, players, context } = this;
    const member = host.roster.remote.get(id);
    players.get(id)?.close();
    players.delete(id);
    if (!sounds || !member) return sounds?.close();
    const played = (seconds: number): void => host.played(member, seconds);
    players.set(id, new VoicePlayer(context, member, sounds, host.volumeOf(member), played));
    this.place();
  }

  applyVolumes(): void {
    for (const player of this.players.values()) player.setVolume(this.host.volumeOf(player.member));
  }

  place(): void {
    for (const { member, panner } of this.players.values())
      panner.place(member, this.host.roster.local, this.host.falloff());
  }

  /** Gives the worker the microphone's port to encode from, or takes it away. */
  private speak(port: MessagePort | undefined): void {
    const { worker } = this.host;
    worker.tell(() => worker.api.voice.speak(port && transfer(port, [port])));
  }
}
