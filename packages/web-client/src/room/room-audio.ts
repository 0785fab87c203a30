import type { BaseMember, BaseMemberList, BaseMemberState } from '../avatar/base-member.ts';
import type { BaseEmit, BaseOn } from './base-events.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { AttachedVoice } from '../audio/voice/attached-voice.ts';
import { audioTrackOf } from '../audio/capture/audio-track.ts';
import { Microphone } from '../audio/microphone/microphone.ts';
import { Voice } from '../audio/voice/voice.ts';

/** The options of `room.attachVoice`. */
export interface VoiceOptions {
  /** Whether the sound is played, from the member's head. False moves only their lips. @default true */
  play?: boolean;
}

/** A stream that the app has attached to a member. `voice` is undefined while its code loads. */
interface Attachment {
  member: BaseMemberState;
  voice?: AttachedVoice;
}

/** A room's microphone, its relayed voice and the voices that the app has attached, kept in step with its roster. */
export class RoomAudio {
  readonly microphone = new Microphone();
  readonly voice: Voice;
  private readonly attachments = new Map<BaseMember, Attachment>();
  private readonly roster: BaseMemberList;
  private readonly worker: WorkerClient;
  private readonly emit: BaseEmit;

  constructor(room: { on: BaseOn }, roster: BaseMemberList, worker: WorkerClient, emit: BaseEmit) {
    this.roster = roster;
    this.worker = worker;
    this.emit = emit;
    this.voice = new Voice({ worker, roster, microphone: this.microphone }, (error) => emit('error', error));
    this.microphone.setSilenced(roster.local.muted);
    room.on('leave', (member) => this.detach(member));
    room.on('status', (member) => {
      if (member === roster.local) this.microphone.setSilenced(member.muted);
      else this.attachments.get(member)?.voice?.applyStatus();
    });
  }

  attach(member: BaseMember, stream: MediaStream, { play = true }: VoiceOptions = {}): () => void {
    if (member === this.roster.local)
      throw new Error("the wearer's own stream goes to room.microphone.start");
    const state = this.roster.remote.get(member?.id);
    if (!state || state !== member) throw new Error('the member is not in the room');
    const track = audioTrackOf(stream);
    const attachment: Attachment = { member: state };
    const isCurrent = (): boolean => this.attachments.get(member) === attachment;
    this.detach(member);
    this.attachments.set(member, attachment);
    state.hasAttachedVoice = true;
    this.voice.engine?.listen();
    import('../audio/capturing.ts')
      .then(async ({ AttachedVoice }) => {
        if (!isCurrent()) return;
        attachment.voice = new AttachedVoice(state, track, play);
        await attachment.voice.moveLips(this.worker);
      })
      .catch((error: Error) => {
        if (isCurrent())
          this.emit('error', Object.assign(new Error(error.message, { cause: error }), { member }));
      });
    return () => {
      if (!isCurrent()) return;
      this.detach(member);
      this.voice.engine?.listen();
      this.setSpeaking(state, state.reportedSpeaking);
    };
  }

  update(): void {
    this.voice.engine?.place();
    if (this.attachments.size === 0) return;
    for (const { member, voice } of this.attachments.values()) {
      voice?.place(this.roster.local, this.voice.falloff);
      this.setSpeaking(member, member.hasPose && member.pose.speaking && !member.muted);
    }
  }

  private setSpeaking(member: BaseMemberState, speaking: boolean): void {
    if (member.speaking === speaking) return;
    member.speaking = speaking;
    this.emit('status', member);
  }

  private detach(member: BaseMember): void {
    const attachment = this.attachments.get(member);
    if (!attachment) return;
    attachment.voice?.close();
    attachment.member.hasAttachedVoice = false;
    this.attachments.delete(member);
  }
}
