import { Message, type VoicePacket } from '@kinroom/core';
import type { Connection } from '../session/connection.ts';
import type { RemoteMember } from '../session/remote-member.ts';
import type { WorkerEvent } from './events.ts';
import { importScript } from './import-script.ts';
import type { OpusCodec } from '../voice/opus.ts';
import type { PlaybackReport, Sound } from '../voice/sound.ts';
import { VoiceReceiver, type Hearing } from '../voice/voice-receiver.ts';
import { VoiceSender } from '../voice/voice-sender.ts';
import { createVoiceStats, type VoiceStats } from '../voice/voice-stats.ts';
import { hasWebCodecsOpus, webCodecs } from '../voice/web-codecs.ts';

/** A member's decoder is freed after this much silence, and sooner if many others have spoken since. */
const IDLE_MS = 15_000;
const SPARE_RECEIVERS = 4;

export interface Listening {
  /** From the audio thread to the ear. */
  outputMs: number;
  /** The ids of those whose voice the app brings itself. */
  except: number[];
}

/** `ports` are transferred with the event. */
type Notify = (event: WorkerEvent, ports?: MessagePort[]) => void;

/** The worker's part in voice: the codecs, between the socket and ports to the audio thread. */
export class WorkerVoice {
  private readonly connection: Connection;
  private readonly notify: Notify;
  private readonly hearing: Hearing;
  private readonly receivers = new Map<number, { receiver: VoiceReceiver; port: MessagePort }>();
  private listening: Listening | undefined;
  private stopSpeaking: (() => void) | undefined;
  private timer: ReturnType<typeof setInterval> | undefined;

  constructor(connection: Connection, notify: Notify) {
    this.connection = connection;
    this.notify = notify;
    const clock = { now: () => connection.clock.now() };
    this.hearing = { codec: webCodecs, stats: createVoiceStats(), clock, outputMs: 0 };
  }

  /** Imports libopus's script where it is needed. False if there can be no codec. */
  async loadCodec(libopusUrl: string): Promise<boolean> {
    if (await hasWebCodecsOpus()) return true;
    if (typeof WebAssembly === 'undefined') return false;
    await importScript(libopusUrl);
    this.hearing.codec = Reflect.get(globalThis, 'kinroomLibopus') as OpusCodec;
    return true;
  }

  stats(): VoiceStats {
    return this.hearing.stats;
  }

  /** Sends the `Sound`s that come down a port, or stops. */
  speak(port: MessagePort | undefined): void {
    this.stopSpeaking?.();
    this.stopSpeaking = undefined;
    if (!port) return;
    let lastError = '';
    const sender = new VoiceSender(this.hearing.codec, this.connection, this.hearing.stats, ({ message }) => {
      if (message !== lastError)
        this.notify({ type: 'error', cause: `the wearer's voice is not being sent: ${message}` });
      lastError = message;
    });
    port.onmessage = ({ data }: MessageEvent<Sound>) => sender.handleSound(data);
    this.stopSpeaking = () => {
      closePort(port);
      sender.close();
    };
  }

  listen(listening: Listening | undefined): void {
    this.hearing.outputMs = listening?.outputMs ?? 0;
    const isChange = !listening !== !this.listening;
    this.listening = listening;
    for (const id of listening?.except ?? this.receivers.keys()) this.drop(id);
    if (!isChange) return;
    this.connection.link.send(Message.listen, listening !== undefined);
    clearInterval(this.timer);
    if (listening) this.timer = setInterval(() => this.dropIdle(), IDLE_MS / 3);
  }

  handlePacket(member: RemoteMember, packet: VoicePacket): void {
    const { listening, receivers } = this;
    if (!listening || listening.except.includes(member.id)) return;
    (receivers.get(member.id)?.receiver ?? this.openReceiver(member)).handlePacket(packet);
  }

  /** Frees the receivers of those who can't be heard, and asks each new link for voices. */
  handleEvent(event: WorkerEvent): void {
    const { type } = event;
    if (type === 'leave') this.drop(event.member.id);
    else if (type === 'status' && (event.member.hidden || event.member.muted)) this.drop(event.member.id);
    else if (type === 'reconnecting' || type === 'lost')
      for (const id of this.receivers.keys()) this.drop(id);
    else if (type === 'reconnected' && this.listening) this.connection.link.send(Message.listen, true);
  }

  private openReceiver(member: RemoteMember): VoiceReceiver {
    this.dropIdle();
    const { port1: port, port2 } = new MessageChannel();
    const receiver = new VoiceReceiver(member, this.hearing, (sound) =>
      port.postMessage(sound, [sound.samples.buffer]),
    );
    port.onmessage = ({ data }: MessageEvent<PlaybackReport>) => receiver.handleReport(data);
    this.receivers.set(member.id, { receiver, port });
    this.notify({ type: 'voice', id: member.id, port: port2 }, [port2]);
    return receiver;
  }

  private dropIdle(): void {
    const { clock, limits } = this.connection;
    const latestFirst = Array.from(this.receivers, ([id, { receiver }]) => ({ id, at: receiver.receivedAt }));
    latestFirst
      .sort((a, b) => b.at - a.at)
      .forEach(({ id, at }, rank) => {
        if (rank >= limits.voices + SPARE_RECEIVERS || clock.now() - at > IDLE_MS) this.drop(id);
      });
  }

  private drop(id: number): void {
    const open = this.receivers.get(id);
    if (!open) return;
    open.receiver.close();
    closePort(open.port);
    this.receivers.delete(id);
    this.notify({ type: 'voice', id });
  }
}

function closePort(port: MessagePort): void {
  port.onmessage = null;
  port.close();
}
