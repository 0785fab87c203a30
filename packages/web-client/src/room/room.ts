import { DataOwner, type Appearance, type Motion, type Spectator } from '@kinroom/core';
import {
  TopicClient,
  WearOrder,
  dataOf,
  createModerator,
  followModeration,
  identityOf,
  type AvatarFile,
  type ConnectionState,
  type Data,
  type DataSource,
  type EmoteOptions,
  type JoinedEvent,
  type Moderator,
  type WearOptions,
  type WorkerEvent,
} from '@kinroom/solver-worker';
import type { Object3D, Raycaster } from 'three';
import { AppChannel } from './app/app-channel.ts';
import type { AppState } from './app/app-state.ts';
import type { Microphone } from '../audio/microphone/microphone.ts';
import { RoomAudio, type VoiceOptions } from './room-audio.ts';
import type { Voice } from '../audio/voice/voice.ts';
import { RoomBridge } from './room-bridge.ts';
import type { Backend } from '../render/backend.ts';
import type { CrowdBudget } from '../render/crowd/levels.ts';
import { isFile, wishOf, type AvatarWish } from './base-options.ts';
import type { JoinOptions } from './join-options.ts';
import type { Member, MemberState } from '../avatar/member.ts';
import { raycast, type MemberHit } from '../avatar/raycast.ts';
import type { PoseHook } from './pose-hook-list.ts';
import { createOwnBody, type OwnBody } from './own-body.ts';
import { PersonalSpace, checkedRadius } from './personal-space.ts';
import { AvatarManager } from '../avatar/avatar-manager.ts';
import type { WardrobeDownload } from '../avatar/wardrobe-download.ts';
import { Tracking } from '../input/tracking.ts';
import { FrameLoop } from './frame-loop.ts';
import { Members } from './members.ts';
import type { RoomObjects } from '../objects/types.ts';
import { ObjectsFront } from './objects-front.ts';
import { watchPresence } from './presence.ts';
import { Pins } from './pins.ts';
import { RoomConnection } from './room-connection.ts';
import { Features } from './features.ts';
import type { Emit, On, RoomEvents } from './room-events.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { Expressions } from '../input/sources/expressions.ts';
import { Share, checkedShare } from '../input/sources/share.ts';
import type { EmitSourceEvent, Sources } from '../input/sources/sources.ts';
import type { RoomStats } from './stats.ts';
import type { Replay, ReplayOptions } from './replay.ts';
import type { Take } from '../input/recordings/take.ts';
import type { Recording } from './recordings.ts';
import { whenXrIsPossible } from './xr-support.ts';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';

/** What `joinRoom` has ready. */
interface Prepared {
  worker: WorkerClient;
  joined: JoinedEvent;
  wardrobe: WardrobeDownload;
  appState: AppState;
  backend: Backend;
}

/**
 * A room that this page has joined: its members, the wearer's tracking and voice, and your app's own
 * messages. `joinRoom` makes it. Call `update` once a frame, and `leave` at the end.
 * @example
 * ```ts
 * console.log(`${room.me.name} is here with ${room.members.size} others`);
 * room.onMessage<string>('chat', (line) => (banner.textContent = line)); // from your own AvatarRoom
 * await room.send('chat', 'Hello');
 * button.onclick = () => room.leave();
 * ```
 */
export class Room<State = unknown> extends AppChannel<State, RoomEvents> {
  /** The wearer's size, extra trackers and platform. */
  readonly body: OwnBody;
  /** Chooses what tracks the wearer's body, face and eyes. */
  readonly sources: Sources;
  /** The wearer's microphone, for lip sync and voice chat. It is off until started. */
  readonly microphone: Microphone;
  /** Turns voice chat on and off, and sets its volumes. */
  readonly voice: Voice;
  /** Pairs with `kinroom bridge`, which brings in VMC or Live Link Face tracking. */
  readonly bridge: RoomBridge;
  /** Sets the wearer's expressions, such as a smile. */
  readonly face: Expressions;
  /** The wearer's privacy switches for microphone, face and gaze. */
  readonly share: Share;
  /** Kicks, mutes, bans, locks the room and invites. Its calls reject unless the wearer is a moderator. */
  readonly moderation: Moderator<Member>;
  /** The wearer's own key-value data, which others read as `member.data`. */
  readonly data: Data;
  /** The room's key-value data. By default only the server may change it. */
  readonly sharedData: Data;
  /** The things that people hold, pass and throw. */
  readonly objects: RoomObjects;
  /** Whether this page joined as a spectator. */
  readonly isSpectator: boolean;
  private readonly avatars: AvatarManager;
  private readonly wardrobeDownload: WardrobeDownload;
  private readonly tracking: Tracking;
  private readonly roster: Members;
  private readonly audio: RoomAudio;
  private readonly space: PersonalSpace;
  private readonly pins: Pins;
  private readonly topics: TopicClient;
  private readonly features: Features;
  private readonly loop: FrameLoop;
  private readonly roomConnection: RoomConnection;
  /** @internal */
  readonly access: Pick<JoinOptions, 'url' | 'guestKey'>;
  private readonly stopPresence: () => void;
  private readonly stopXrWatch: () => void;
  private readonly wearOrder = new WearOrder();
  private blocked: readonly string[];
  /** Tells an emote whose code is still loading that it has been stopped or replaced. */
  private emoteTurn = 0;
  private leaving: Promise<void> | undefined;

  /** @internal */
  constructor(options: JoinOptions, { worker, joined, wardrobe, appState, backend }: Prepared) {
    super(worker, appState);
    const emit = ((type: keyof RoomEvents, value: never) => this.emit(type, value)) as Emit;
    for (const state of joined.state) appState.handle(state);
    const avatars = (this.avatars = new AvatarManager({ ...options, backend }, worker, wardrobe.wardrobe, {
      dressed: (member) => emit('dressed', member),
      error: (error) => emit('error', error),
    }));
    avatars.setMaxHeight(joined.limits.avatarHeight);
    const tracking = (this.tracking = new Tracking(options, emit as EmitSourceEvent, options.scene));
    this.isSpectator = options.spectator ?? false;
    tracking.space.onFault = (error) => emit('error', error);
    const roster = (this.roster = new Members(joined, avatars, emit));
    const audio = (this.audio = new RoomAudio(this, roster, worker, emit));
    tracking.mixer.sources.add(audio.microphone);
    const space = (this.space = new PersonalSpace(options.personalSpace ?? 0));
    const { limits } = joined;
    const pins = (this.pins = new Pins({
      local: roster.local,
      remote: roster.remote,
      limit: () => limits.pins,
      send: (ids) => worker.tell(() => worker.api.pin(ids)),
    }));
    const topics = (this.topics = new TopicClient((message) =>
      worker.ask(() => worker.api.sendTopic(message)),
    ));
    const on: On = (type, listener) => this.on(type, listener);
    const objects = (this.objects = new ObjectsFront(() => this.features.load('objects')));
    const features = (this.features = new Features({
      options,
      audio,
      objects,
      topics,
      worker,
      avatars,
      tracking,
      roster,
      pins,
      emit,
      on,
      hasListeners: (type) => this.hasListeners(type),
    }));
    const load = (name: 'composing' | 'headset' | 'touches' | 'voice'): void =>
      void features.load(name).catch((error: Error) => this.leaving ?? emit('error', error));
    this.stopXrWatch = whenXrIsPossible(options.renderer, () => load('headset'));
    this.onListen = (type) => {
      if (type.startsWith('touch')) load('touches');
    };
    tracking.mixer.onNeedsComposer = () => load('composing');
    audio.microphone.on('state', () => load('composing'));
    audio.microphone.on('state', () => load('voice'));
    audio.voice.on('state', (state) => state === 'starting' && load('voice'));
    this.on('join', (member) => pins.handleJoin(member));
    const data: DataSource = {
      get: () => features.get('data')?.model,
      load: async () => (await features.load('data')).model,
    };
    this.data = roster.local.data = dataOf(data, DataOwner.own);
    this.sharedData = dataOf(data, DataOwner.room);
    const giveData = (member: Member): unknown =>
      ((member as MemberState).data = dataOf(data, member.sessionId));
    roster.remote.forEach(giveData);
    this.on('join', giveData);
    const loop = (this.loop = new FrameLoop({ worker, avatars, tracking, roster, space, features, emit }));
    const bridge = new RoomBridge(worker, tracking.mixer.sources, emit);
    this.roomConnection = new RoomConnection(limits, {
      worker,
      avatars,
      wardrobe,
      space: tracking.space,
      roster,
      loop,
      bridge,
      voice: audio.voice,
      emit,
    });
    this.access = options;
    this.wardrobeDownload = wardrobe;
    wardrobe.onLoad = (loaded) => {
      avatars.setWardrobe(loaded);
      emit('wardrobe', loaded);
    };
    this.blocked = [...new Set(options.blocks)];
    this.sources = tracking.mixer.sources;
    this.face = tracking.mixer.expressions;
    this.microphone = audio.microphone;
    if (this.isSpectator) this.microphone.refusal = 'a spectator cannot speak';
    this.voice = audio.voice;
    this.bridge = bridge;
    this.body = createOwnBody(tracking.bodyOptions, worker, options.calibration ?? {}, features);
    this.moderation = createModerator(
      (moderation) => worker.ask(() => worker.api.moderate(moderation)),
      topics,
      (member) =>
        member === roster.local ||
        (roster.remote.get(member.id) ?? roster.spectators.get(member.id)) === member,
    );
    followModeration(topics, () => emit('moderation', this.moderation));
    topics.handleEvent(joined);
    this.stopPresence = watchPresence(topics, options.renderer.xr, (isUnworn) =>
      audio.microphone.setUnworn(isUnworn),
    );
    // Last, so that a join that fails leaves no device open.
    this.share = new Share(tracking.mixer.share, this.microphone, (error) => this.emit('error', error));
    Object.assign(this.share, checkedShare(options.share));
    this.voice.enabled = options.voice ?? false;
  }

  /** Whether the page is connected now. Each change brings a `connection` event. */
  get connection(): ConnectionState {
    return this.roomConnection.state;
  }

  /** What there is to wear. It is undefined until it has loaded, and everyone is a mannequin till then. A reconnection may change it. */
  get wardrobe(): Wardrobe | undefined {
    return this.avatars.wardrobe;
  }

  /** The tallest that the room lets an avatar be on a person of 1.7 m, in metres. A reconnection may change it. */
  get maxAvatarHeight(): number {
    return this.avatars.maxHeight;
  }

  /** The least and the most that the room lets a player rig be scaled by. A reconnection may change it. */
  get scaleRange(): readonly number[] {
    return this.tracking.space.scales;
  }

  /**
   * The wearer: the person at this page. It stays the same object through reconnections. A spectator's is never drawn
   * and has no pose, but its joints stand with the eyes at the camera.
   */
  get me(): Member {
    return this.roster.local;
  }

  /** Everyone else, by id. */
  get members(): ReadonlyMap<number, Member> {
    return this.roster.remote;
  }

  /** Everyone else who watches without a body, by id. Each change brings a `spectators` event. */
  get spectators(): ReadonlyMap<number, Spectator> {
    return this.roster.spectators;
  }

  /** The identities that the wearer blocks: what to save, and give to the next `joinRoom`. */
  get blocks(): readonly string[] {
    return this.blocked;
  }

  /** The identities given to `hideAvatar`: what to save, and give to the next `joinRoom`. */
  get hiddenAvatars(): readonly string[] {
    return [...this.avatars.hidden];
  }

  /** While true, others who wear an upload are shown in their outfits, and none of their uploads is downloaded. */
  get hideUploads(): boolean {
    return this.avatars.hidesUploads;
  }

  set hideUploads(isOn: boolean) {
    this.avatars.changeHidden(() => (this.avatars.hidesUploads = isOn));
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

  /**
   * Things that people ride on, such as a lift, by a number from 1 to 65,535. Every page must number them
   * alike.
   */
  get platforms(): Map<number, Object3D> {
    return this.tracking.platforms;
  }

  /** What drawing the crowd may cost. Change its fields at any time. */
  get budget(): CrowdBudget {
    return this.avatars.crowd.budget;
  }

  /** What the room costs this page: time in each frame, bandwidth and latency. */
  get stats(): RoomStats {
    return this.loop.meter.stats;
  }

  /**
   * Changes what the wearer wears, for everyone; what is left out stays. A file is uploaded first. Resolves once it
   * shows here. Rejects with the cause if it does not load, or, changing nothing, if the room refuses it.
   */
  async wear(avatar: AvatarWish | AvatarFile, options?: WearOptions): Promise<Appearance> {
    if (this.isSpectator) throw new Error('a spectator wears nothing');
    if (isFile(avatar)) {
      const replaced = this.wearOrder.next();
      avatar = await (
        await import('../sharing/send-file.ts')
      ).sendAsMember(this, this.access, replaced, avatar, options);
    }
    const wish = wishOf(avatar);
    this.wearOrder.note(wish);
    const appearance = await this.worker.ask(() => this.worker.api.wear(wish));
    const failure = await this.roster.setAppearance(this.roster.local, appearance);
    if (failure) throw failure;
    return appearance;
  }

  /**
   * Draws a member as a `Figure` with real bones. Pass false to return them to the crowd. Resolves once that
   * shows.
   */
  showAsSkeleton(member: Member, asSkeleton = true): Promise<void> {
    return this.avatars.showAsSkeleton(member, asSkeleton);
  }

  /**
   * The nearest member that a ray hits as they are drawn, between its `near` and `far`. A ray from the wearer's own eyes
   * or hand never hits the wearer. Nothing else in the scene blocks it.
   */
  raycast(raycaster: Raycaster): MemberHit | undefined {
    return raycast(this.roster, raycaster);
  }

  /** Changes the wearer's pose in each frame, for everyone, once its code has loaded. Returns a function that stops it. */
  beforeSend(hook: PoseHook): () => void {
    return this.addPoseHook(hook);
  }

  /** Changes a member's pose in each frame, on this page alone, once its code has loaded. Returns a function that stops it. */
  beforeDraw(member: Member, hook: PoseHook): () => void {
    return this.addPoseHook(hook, member);
  }

  /**
   * Receives these members in full detail at any distance, in place of any pinned before. Throws if they are
   * more than the server's `pins` limit.
   */
  pin(members: Iterable<Member>): void {
    this.pins.choose([...members]);
  }

  /** Records a member, or the wearer, to a .kin file of at most 600 s. They are pinned meanwhile. */
  async record(member: Member): Promise<Recording> {
    return (await this.features.load('recordings')).record(member);
  }

  /** Plays a recording on an avatar from the wardrobe, which only this page sees. */
  async replay(take: Take, options: ReplayOptions = {}): Promise<Replay> {
    return (await this.features.load('recordings')).replay(take, options);
  }

  /**
   * Marks the wearer as speaking, for an app with its own voice service. Others receive a speaker in more
   * detail.
   */
  setSpeaking(speaking: boolean): void {
    this.tracking.mixer.isSpeaking = speaking;
  }

  /**
   * Plays a stream from your own voice service at a member's head, and moves their lips to it. It replaces
   * any before. Returns a function that detaches it.
   */
  attachVoice(member: Member, stream: MediaStream, options?: VoiceOptions): () => void {
    return this.audio.attach(member, stream, options);
  }

  /**
   * Shows a member or an identity in their outfit, on this page alone, and downloads no avatar of theirs. Pass false
   * to show it again.
   */
  hideAvatar(member: Member | string, isHidden = true): void {
    this.avatars.changeHidden(() => this.avatars.hidden[isHidden ? 'add' : 'delete'](identityOf(member)));
  }

  /** Blocks a member or an identity. Neither then sees or hears the other, on any device. */
  block(member: Member | Spectator | string): Promise<void> {
    return this.setBlocked(member, true);
  }

  /** Lifts the wearer's block of a member or an identity. */
  unblock(member: Member | Spectator | string): Promise<void> {
    return this.setBlocked(member, false);
  }

  /** Call once a frame with the animation loop's arguments: after moving the player rig, before rendering. */
  update(time?: number, xrFrame?: XRFrame): void {
    const started = performance.now();
    this.loop.update(time, xrFrame);
    this.audio.update();
    this.loop.meter.endFrame(started, performance.now());
  }

  /** Plays a motion on the wearer, for everyone to see. Resolves when it has ended, been stopped or been replaced. */
  async emote(motion: Motion, options: EmoteOptions = {}): Promise<void> {
    if (this.isSpectator) throw new Error('a spectator cannot emote');
    const turn = ++this.emoteTurn;
    await this.worker
      .ask(async () =>
        (await this.features.load('emotes')).play(motion, options, () => turn === this.emoteTurn),
      )
      .catch((error: unknown) => {
        if (this.roomConnection.state !== 'left') throw error;
      });
  }

  /** Fades out the emote that is playing, and returns the wearer to their tracking. */
  stopEmote(): void {
    this.emoteTurn++;
    this.worker.tell(() => this.worker.api.localBody.stopEmote());
  }

  /** Leaves at once, and frees the avatars, the listeners and the worker. */
  leave(): Promise<void> {
    if (this.leaving) return this.leaving;
    this.leaving = this.roomConnection.close();
    this.wearOrder.next();
    this.loop.stop();
    this.stopPresence();
    this.stopXrWatch();
    this.voice.dispose();
    this.microphone.dispose();
    this.features.dispose();
    this.roster.removeRemote();
    this.avatars.dispose();
    this.wardrobeDownload.dispose();
    this.tracking.dispose();
    this.roomConnection.change('left');
    this.removeAllListeners();
    return this.leaving;
  }

  /** @internal */
  handleEvent(event: WorkerEvent): void {
    if (this.roomConnection.isOver) return;
    this.topics.handleEvent(event);
    if (event.type === 'message' || event.type === 'state') this.handleAppEvent(event);
    else this.roomConnection.handle(event);
  }

  private addPoseHook(hook: PoseHook, member?: Member): () => void {
    if (typeof hook !== 'function') throw new TypeError('a pose hook must be a function');
    const added = this.features
      .load('poseHooks')
      .then((hooks) => hooks.add(hook, member))
      .catch((error: Error) => void (this.leaving ?? this.emit('error', error)));
    return () => void added.then((remove) => remove?.());
  }

  private async setBlocked(member: Member | Spectator | string, isBlocked: boolean): Promise<void> {
    this.blocked = await this.worker.ask(() => this.worker.api.block(identityOf(member), isBlocked));
  }
}
