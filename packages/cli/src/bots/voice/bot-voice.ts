import { Message, type HearingReport, type VoicePacket } from '@kinroom/core';
import type { Session, TopicClient } from '@kinroom/solver-worker';
import { pause } from '../../terminal.ts';
import type { HeardPacket } from '../bot-options.ts';
import type { Performer } from '../performer.ts';
import type { Steering } from '../steering.ts';
import { VoiceDecoder } from './decoder.ts';
import { readSound, type BotSound } from './sound.ts';
import { speak } from './speech.ts';

const POSE_POLL_MS = 10;

interface Host {
  session: Session;
  topics: TopicClient;
  performer: Performer;
  steering: Steering;
  heard: (id: number, packet: HeardPacket) => void;
}

/** What a bot says, one sound after another, and what it hears. */
export class BotVoice {
  private readonly host: Host;
  private readonly decoders = new Map<number, VoiceDecoder>();
  private queue: Promise<unknown> = Promise.resolve();
  private current = new AbortController();

  constructor(host: Host) {
    this.host = host;
    host.session.onVoice = ({ id }, packet) => host.heard(id, this.packetOf(id, packet));
    this.begin();
  }

  /** Call on each connection. */
  begin(): void {
    const { session, topics } = this.host;
    session.connection.link.send(Message.listen, true);
    // An earlier server takes no report, and sends voices only once the bot has a pose.
    topics.send('voice', { microphone: 'on', hearsUnplaced: true } satisfies HearingReport).catch(() => {});
  }

  async say(given: BotSound): Promise<boolean> {
    const { session, performer, steering } = this.host;
    if (!session.local) throw new Error('an observer cannot speak');
    performer.check();
    if (session.connection.limits.voices === 0) throw new Error('the server has voice off');
    const stop = AbortSignal.any([this.current.signal, session.lost]);
    const reading = readSound(given);
    const turn = Promise.all([reading, this.queue]).then(async ([sound]) => {
      // The room places a voice by its pose, and lips need a face.
      while (!performer.last && !stop.aborted) {
        if (!performer.isBusy) steering.start();
        await pause(POSE_POLL_MS, stop);
      }
      if (!stop.aborted) await speak(session, performer, sound, stop);
    });
    this.queue = Promise.allSettled([this.queue, turn]).then(() => {});
    await turn;
    session.lost.throwIfAborted();
    return !stop.aborted;
  }

  stop(): void {
    this.current.abort();
    this.current = new AbortController();
  }

  forget(id: number): void {
    this.decoders.get(id)?.close();
    this.decoders.delete(id);
  }

  async close(): Promise<void> {
    this.stop();
    this.host.session.onVoice = undefined;
    for (const id of this.decoders.keys()) this.forget(id);
    await this.queue;
  }

  private packetOf(id: number, packet: VoicePacket): HeardPacket {
    const decoder = this.decoders.get(id) ?? new VoiceDecoder();
    this.decoders.set(id, decoder);
    const bytes = new Uint8Array(packet.bytes);
    const age = this.host.session.connection.clock.now() - packet.time;
    let samples: Promise<Float32Array> | undefined;
    return {
      bytes,
      time: performance.timeOrigin + performance.now() - age,
      samples: () => (samples ??= decoder.decode(bytes)),
    };
  }
}
