import type { Appearance, Motion } from '@kinroom/core';
import {
  RoomError,
  createModerator,
  identityOf,
  isSameAppearance,
  packEmote,
  withDeadline,
  type ConnectionState,
  type Joined,
  type Moderator,
  type WorkerEvent,
} from '@kinroom/solver-worker';
import type { Object3D } from 'three';
import { AppChannel } from './app/app-channel.ts';
import type { AppState } from './app/app-state.ts';
import type { Microphone } from './audio/microphone.ts';
import { RoomAudio, type VoiceOptions } from './audio/room-audio.ts';
import { RoomBridge } from './bridge/room-bridge.ts';
import { Cast } from './cast.ts';
import type { CrowdBudget } from './crowd/levels.ts';
import { FrameLoop } from './frame-loop.ts';
import { wishOf, type AvatarWish, type JoinOptions } from './join-options.ts';
import type { Member } from './member.ts';
import { createOwnBody, type OwnBody } from './own-body.ts';
import { PersonalSpace, checkedRadius } from './personal-space.ts';
import type { Emit } from './room-events.ts';
import { Roster } from './roster.ts';
import type { Expressions } from './sources/expressions.ts';
import { Share, checkedShare } from './sources/share.ts';
import type { EmitSourceEvent, Sources } from './sources/sources.ts';
import type { Replay, ReplayOptions } from './takes/replay.ts';
import type { Take } from './takes/take.ts';
import { Takes, type Recording } from './takes/takes.ts';
import { Tracking } from './tracking/tracking.ts';
import type { Wardrobe } from './wardrobe/wardrobe.ts';
import type { WorkerLink } from './worker-link.ts';

const LEAVE_TIMEOUT_MS = 2000;

interface Arrival {
  link: WorkerLink;
  wardrobe: Wardrobe | undefined;
  joined: Joined;
  appState: AppState;
}

export class Room<State = unknown> extends AppChannel<State> {
  readonly body: OwnBody;
  readonly sources: Sources;
  readonly microphone: Microphone;
  readonly bridge: RoomBridge;
  /** The wearer's expressions, set by hand. */
  readonly face: Expressions;
  readonly share: Share;
  /** Undefined if it did not load. Everyone is then a stand-in. */
  readonly wardrobe: Wardrobe | undefined;
  readonly moderation: Moderator<Member>;
  private linkState: ConnectionState = 'connected';
  private limits: Joined['limits'];
  private blocked: readonly string[];
  private readonly audio: RoomAudio;
  private readonly cast: Cast;
  private readonly roster: Roster;
  private readonly tracking: Tracking;
  private readonly space: PersonalSpace;
  private readonly takes: Takes;
  private readonly loop: FrameLoop;
  private leaving: Promise<void> | undefined;

  /** @internal */
  constructor(
    options: JoinOptions,
    { link, wardrobe, joined, appState }: Arrival,
    listen: (handle: (event: WorkerEvent) => void) => void,
  ) {
    super(link, appState);
    const emit: Emit = (type, value) => this.emit(type, value);
    this.wardrobe = wardrobe;
    this.limits = joined.limits;
    this.blocked = [...new Set(options.blocks)];
    const cast = (this.cast = new Cast(options, link, wardrobe, {
      dressed: (member) => emit('dressed', member),
      error: (error) => emit('error', error),
    }));
    const tracking = (this.tracking = new Tracking(options, emit as EmitSourceEvent));
    this.sources = tracking.mixer.sources;
    this.face = tracking.mixer.expressions;
    const roster = (this.roster = new Roster(joined, cast, emit));
    this.audio = new RoomAudio(this, roster, link, emit);
    this.sources.add((this.microphone = this.audio.microphone));
    const space = (this.space = new PersonalSpace(options.personalSpace ?? 0));
    this.share = new Share(tracking.mixer.share, this.microphone, (error) => emit('error', error));
    Object.assign(this.share, checkedShare(options.share));
    const lively = options.lively !== false;
    const takes = (this.takes = new Takes({
      roster,
      stage: cast.stage,
      wardrobe,
      lively,
      pin: (ids) => this.sendPins(ids),
    }));
    this.on('leave', takes.release);
    this.loop = new FrameLoop({ link, cast, tracking, roster, space, takes, emit });
    this.body = createOwnBody(tracking.sources, link, options.calibration ?? {});
    this.bridge = new RoomBridge(link, this.sources, emit);
    this.moderation = createModerator(
      (moderation) => link.ask(() => link.api.moderate(moderation)),
      (member) => member === roster.own || roster.others.get(member.id) === member,
    );
    listen((event) => this.handle(event));
    addEventListener('online', this.checkConnection);
    link.failure.catch((error: Error) =>
      this.disconnect(new RoomError('unreachable', `kinroom's worker failed: ${error.message}`)),
    );
  }

  get connection(): ConnectionState {
    return this.linkState;
  }

  get me(): Member {
    return this.roster.own;
  }

  /** Everyone else, by id. */
  get members(): ReadonlyMap<number, Member> {
    return this.roster.others;
  }

  /** The identities that the wearer blocks: what to save, and give to the next `joinRoom`. */
  get blocks(): readonly string[] {
    return this.blocked;
  }

  /** Metres around the wearer's head and torso. Whoever comes inside is not drawn. 0 is off. */
  get personalSpace(): number {
    return this.space.radius;
  }

  set personalSpace(metres: number) {
    this.space.radius = checkedRadius(metres);
  }

  /** The identities of those who may come as close as they like. */
  get personalSpaceExempt(): Set<string> {
    return this.space.exempt;
  }

  /** Things that people ride on, by a number from 1 to 65,535 that every client gives the same thing. */
  get platforms(): Map<number, Object3D> {
    return this.tracking.platforms;
  }

  /** What drawing the crowd may cost. Change its fields at any time. */
  get budget(): CrowdBudget {
    return this.cast.crowd.budget;
  }

  /**
   * Changes what the wearer wears, for everyone; what is left out stays. Resolves once it shows here, or has
   * failed to load. Rejects, changing nothing, if the room refuses it.
   */
  async wear(avatar: AvatarWish): Promise<Appearance> {
    const appearance = await this.link.ask(() => this.link.api.wear(wishOf(avatar)));
    await this.roster.redress(this.roster.own, appearance);
    return appearance;
  }

  /** Draws a member as their own `figure`, or with the crowd again. Resolves once they are. */
  showAsSkeleton(member: Member, asSkeleton = true): Promise<void> {
    return this.cast.showAsSkeleton(member, asSkeleton);
  }

  /** Always receives these members in full, wherever they are, in place of any pinned before. */
  pin(members: Iterable<Member>): void {
    this.takes.pin([...members]);
  }

  /** Records a member, or the wearer, to a .kin file of at most 600 s. They are pinned meanwhile. */
  record(member: Member): Promise<Recording> {
    return this.takes.record(member);
  }

  /** Plays a take on an avatar from the wardrobe, which only this page sees. */
  replay(take: Take, options: ReplayOptions = {}): Promise<Replay> {
    return this.takes.replay(take, options);
  }

  /** Others receive a speaker in more detail. */
  setSpeaking(speaking: boolean): void {
    this.tracking.mixer.isSpeaking = speaking;
  }

  /** Gives a member the sound of an app's own voice service, in place of any before. Returns a way to detach it. */
  attachVoice(member: Member, stream: MediaStream, options?: VoiceOptions): () => void {
    return this.audio.attach(member, stream, options);
  }

  /** Neither sees the other, in any seat that their identity holds. */
  block(member: Member | string): Promise<void> {
    return this.setBlocked(member, true);
  }

  unblock(member: Member | string): Promise<void> {
    return this.setBlocked(member, false);
  }

  /** Call once a frame with the animation loop's arguments: after moving the player rig, before rendering. */
  update(time?: number, xrFrame?: XRFrame): void {
    if (this.linkState === 'left') return;
    this.loop.update(time, xrFrame);
    this.audio.update();
  }

  /** Plays a motion on the wearer, for everyone to see. Resolves when it has ended, been stopped or been replaced. */
  async emote(motion: Motion, { loop = false } = {}): Promise<void> {
    const packed = packEmote(motion, loop);
    await this.link
      .ask(() => this.link.api.wearer.emote(packed))
      .catch((error: unknown) => {
        if (this.linkState !== 'left') throw error;
      });
  }

  stopEmote(): void {
    this.link.tell(() => this.link.api.wearer.stopEmote());
  }

  /** Leaves at once, and frees the avatars, the listeners and the worker. */
  leave(): Promise<void> {
    if (this.leaving) return this.leaving;
    const left = withDeadline(this.link.api.leave(), LEAVE_TIMEOUT_MS, '');
    // Stopping the worker closes its socket, so a leave that failed has still left.
    this.leaving = left.catch(() => {}).then(() => this.link.stop());
    removeEventListener('online', this.checkConnection);
    this.takes.dispose();
    this.roster.removeOthers();
    this.cast.dispose();
    this.wardrobe?.dispose();
    this.microphone.dispose();
    this.tracking.dispose();
    this.setConnection('left');
    this.removeAllListeners();
    return this.leaving;
  }

  private readonly checkConnection = (): void => this.link.tell(() => this.link.api.checkConnection());

  private sendPins(ids: number[]): void {
    const { pins } = this.limits;
    if (ids.length > pins) throw new RangeError(`at most ${pins} members can be pinned`);
    this.link.tell(() => this.link.api.pin(ids));
  }

  private async setBlocked(member: Member | string, isBlocked: boolean): Promise<void> {
    this.blocked = await this.link.ask(() => this.link.api.block(identityOf(member), isBlocked));
  }

  private handle(event: WorkerEvent): void {
    const { roster, linkState } = this;
    if (linkState === 'left' || linkState === 'disconnected') return;
    switch (event.type) {
      case 'join':
        return roster.add(event.member);
      case 'leave':
        return roster.remove(event.id);
      case 'appearance':
        return void roster.redress(roster.others.get(event.member.id), event.member.appearance);
      case 'status':
        return roster.setStatus(roster.others.get(event.member.id), event.member);
      case 'own':
        return roster.setStatus(roster.own, event.member);
      case 'message':
      case 'state':
        return this.hearApp(event);
      case 'pairing':
        return this.bridge.change(event.notice);
      case 'feed':
        return this.bridge.hear(event.frame);
      case 'reconnecting':
        return this.setConnection('reconnecting');
      case 'reconnected':
        this.limits = event.limits;
        this.loop.forgetPoses();
        if (!isSameAppearance(roster.own.appearance, event.appearance))
          void roster.redress(roster.own, event.appearance);
        return this.setConnection('connected');
      case 'lost':
        return this.disconnect(new RoomError(event.reason, event.cause));
      case 'error':
        return this.emit('error', new Error(event.cause));
    }
  }

  /** The wearer keeps their own body. */
  private disconnect(error: RoomError): void {
    if (this.linkState === 'left' || this.linkState === 'disconnected') return;
    this.roster.removeOthers();
    this.setConnection('disconnected');
    this.emit('error', error);
  }

  private setConnection(state: ConnectionState): void {
    // A listener may have left while the room was disconnecting.
    if (this.linkState === 'left') return;
    this.linkState = state;
    if (state === 'left' || state === 'disconnected')
      this.bridge.change({ state: 'unpaired', cause: 'the member left the room' });
    this.emit('connection', state);
  }
}
