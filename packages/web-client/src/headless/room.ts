import { DEFAULT_MAX_HEIGHT, DataOwner, type Appearance, type Motion, type Spectator } from '@kinroom/core';
import {
  TopicClient,
  createModerator,
  dataOf,
  followModeration,
  identityOf,
  type ConnectionState,
  type Data,
  type EmoteOptions,
  type HandName,
  type HandPose,
  type JoinedEvent,
  type Moderator,
  type SharedObjects,
  type WorkerEvent,
} from '@kinroom/solver-worker';
import type { Microphone } from '../audio/microphone/microphone.ts';
import type { Voice } from '../audio/voice/voice.ts';
import type { Expressions } from '../input/sources/expressions.ts';
import { Share, checkedShare } from '../input/sources/share.ts';
import type { EmitSourceEvent, Sources } from '../input/sources/sources.ts';
import { AppChannel } from '../room/app/app-channel.ts';
import type { AppState } from '../room/app/app-state.ts';
import { withCalibration } from '../room/base-body.ts';
import type { BaseEmit, EmitOf, OnOf } from '../room/base-events.ts';
import { isFile, wishOf, type AvatarWish } from '../room/base-options.ts';
import { FrameLoop } from '../room/frame-loop.ts';
import { Members } from '../room/members.ts';
import { PersonalSpace } from '../room/personal-space.ts';
import { Pins } from '../room/pins.ts';
import { watchPresence } from '../room/presence.ts';
import { RoomAudio } from '../room/room-audio.ts';
import { RoomBridge } from '../room/room-bridge.ts';
import { RoomConnection } from '../room/room-connection.ts';
import type { RoomStats } from '../room/stats.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import { UndrawnAvatars, type HeadlessMemberState } from './avatars.ts';
import { HeadlessFeatures } from './features.ts';
import { ViewTracking } from './tracking.ts';
import type {
  HeadlessBody,
  HeadlessEvents,
  HeadlessMember,
  HeadlessOptions,
  HeadlessView,
  Located,
} from './types.ts';
import { XrSessions } from './xr-sessions.ts';

/**
 * A room that draws nothing. `joinHeadless` makes it. Call `update` once a frame, and `leave` at the end. What it shares
 * with `Room` works as it does there.
 */
export class HeadlessRoom<State = unknown> extends AppChannel<State, HeadlessEvents> {
  /** The wearer's size, hands and platform. */
  readonly body: HeadlessBody;
  /** Chooses what tracks the wearer's body, face and eyes. */
  readonly sources: Sources;
  /** The wearer's microphone, for lip sync and voice chat. It is off until started. */
  readonly microphone: Microphone;
  /** Turns voice chat on and off, and sets its volumes. */
  readonly voice: Voice;
  /** Pairs with `kinroom bridge`. */
  readonly bridge: RoomBridge;
  /** Sets the wearer's expressions. */
  readonly face: Expressions;
  /** The wearer's privacy switches for microphone, face and gaze. */
  readonly share: Share;
  /** Its calls reject unless the wearer is a moderator. */
  readonly moderation: Moderator<HeadlessMember>;
  /** The wearer's own key-value data. */
  readonly data: Data;
  /** The room's key-value data. */
  readonly sharedData: Data;
  /** The things that people hold, pass and throw. Draw each at its `position` and `rotation`, after `update`. */
  readonly objects: SharedObjects<HeadlessMember>;
  /** Things that people ride on, by a number from 1 to 65,535. Each is read every frame. */
  readonly platforms: Map<number, Located>;
  /** Whether this page joined as a spectator. */
  readonly isSpectator: boolean;
  private readonly limits: JoinedEvent['limits'];
  private readonly tracking: ViewTracking;
  private readonly roster: Members<HeadlessMemberState>;
  private readonly audio: RoomAudio;
  private readonly pins: Pins;
  private readonly topics: TopicClient;
  private readonly features: HeadlessFeatures;
  private readonly loop: FrameLoop;
  private readonly roomConnection: RoomConnection;
  private readonly xrSessions = new XrSessions();
  private readonly stopPresence: () => void;
  private blocked: readonly string[];
  /** Tells an emote whose code is still loading that it has been stopped or replaced. */
  private emoteTurn = 0;
  private leaving: Promise<void> | undefined;

  /** @internal */
  constructor(options: HeadlessOptions, worker: WorkerClient, joined: JoinedEvent, appState: AppState) {
    super(worker, appState);
    const emit = ((type: keyof HeadlessEvents, value: never) =>
      this.emit(type, value)) as EmitOf<HeadlessEvents> & BaseEmit;
    const on: OnOf<HeadlessEvents> = (type, listener) => this.on(type, listener);
    for (const state of joined.state) appState.handle(state);
    const limits = (this.limits = joined.limits);
    const avatars = new UndrawnAvatars(worker, options.lively ?? true);
    const tracking = (this.tracking = new ViewTracking(emit as EmitSourceEvent, options.gripOffset));
    const roster = (this.roster = new Members(joined, avatars, emit));
    const audio = (this.audio = new RoomAudio({ on }, roster, worker, emit));
    const { microphone, voice } = audio;
    const topics = (this.topics = new TopicClient((message) =>
      worker.ask(() => worker.api.sendTopic(message)),
    ));
    const features = (this.features = new HeadlessFeatures({
      options,
      topics,
      worker,
      tracking,
      roster,
      audio,
      emit,
      on,
    }));
    const space = new PersonalSpace(options.personalSpace ?? 0);
    const loop = (this.loop = new FrameLoop({ worker, avatars, tracking, roster, space, features, emit }));
    const bridge = (this.bridge = new RoomBridge(worker, tracking.mixer.sources, emit));
    this.roomConnection = new RoomConnection(limits, {
      worker,
      space: tracking.space,
      roster,
      loop,
      bridge,
      voice,
      emit,
    });
    this.pins = new Pins({
      local: roster.local,
      remote: roster.remote,
      limit: () => limits.pins,
      send: (ids) => worker.tell(() => worker.api.pin(ids)),
    });
    const data = { get: () => features.data, load: () => features.data };
    this.data = roster.local.data = dataOf(data, DataOwner.own);
    this.sharedData = dataOf(data, DataOwner.room);
    const giveData = (member: HeadlessMember): unknown =>
      ((member as HeadlessMemberState).data = dataOf(data, member.sessionId));
    roster.remote.forEach(giveData);
    on('join', giveData);
    on('join', (member) => this.pins.handleJoin(member));
    this.isSpectator = options.spectator ?? false;
    this.blocked = [...new Set(options.blocks)];
    this.objects = features.objects;
    this.platforms = tracking.platforms;
    this.sources = tracking.mixer.sources;
    this.sources.add(microphone);
    this.face = tracking.mixer.expressions;
    this.microphone = microphone;
    if (this.isSpectator) microphone.refusal = 'a spectator cannot speak';
    this.voice = voice;
    this.body = Object.assign(withCalibration(tracking.bodyOptions, worker, options.calibration ?? {}), {
      setHand: async (hand: HandName, pose?: HandPose) => features.handPoser.set(hand, pose),
    });
    this.moderation = createModerator(
      (moderation) => worker.ask(() => worker.api.moderate(moderation)),
      topics,
      (member) =>
        member === roster.local ||
        (roster.remote.get(member.id) ?? roster.spectators.get(member.id)) === member,
    );
    followModeration(topics, () => emit('moderation', this.moderation));
    topics.handleEvent(joined);
    this.stopPresence = watchPresence(topics, this.xrSessions, (isUnworn) => microphone.setUnworn(isUnworn));
    // Last, so that a join that fails leaves no device open.
    this.share = new Share(tracking.mixer.share, microphone, (error) => emit('error', error));
    Object.assign(this.share, checkedShare(options.share));
    voice.enabled = options.voice ?? false;
  }

  /** Whether the page is connected now. */
  get connection(): ConnectionState {
    return this.roomConnection.state;
  }

  /** The wearer. It stays the same object through reconnections. */
  get me(): HeadlessMember {
    return this.roster.local;
  }

  /** Everyone else, by id. */
  get members(): ReadonlyMap<number, HeadlessMember> {
    return this.roster.remote;
  }

  /** Everyone else who watches without a body, by id. */
  get spectators(): ReadonlyMap<number, Spectator> {
    return this.roster.spectators;
  }

  /** The identities that the wearer blocks. */
  get blocks(): readonly string[] {
    return this.blocked;
  }

  /** The tallest that the room lets an avatar be on a person of 1.7 m, in metres: a retargeter's `maxHeight`. */
  get maxAvatarHeight(): number {
    return this.limits.avatarHeight ?? DEFAULT_MAX_HEIGHT;
  }

  /** The least and the most that the room lets a view's `scale` be. */
  get scaleRange(): readonly number[] {
    return this.tracking.space.scales;
  }

  /** What the room costs this page. */
  get stats(): RoomStats {
    return this.loop.meter.stats;
  }

  /**
   * Call once a frame, after moving the player and before posing your models. A view that cannot be read brings one
   * `error` event, and counts as lost tracking.
   */
  update(view: HeadlessView): void {
    if (this.leaving) return;
    const started = performance.now();
    const { time, xrFrame } = (this.tracking.view = view ?? {});
    this.xrSessions.follow(xrFrame ?? undefined);
    this.loop.update(time, xrFrame ?? undefined);
    this.audio.update();
    this.loop.meter.endFrame(started, performance.now());
  }

  /** Changes the wearer's `appearance`, which three.js pages show. Rejects if the room refuses it. */
  async wear(avatar: AvatarWish): Promise<Appearance> {
    if (this.isSpectator) throw new Error('a spectator wears nothing');
    if (isFile(avatar)) throw new TypeError("a headless room uploads no file: give an upload's reference");
    const appearance = await this.worker.ask(() => this.worker.api.wear(wishOf(avatar)));
    await this.roster.setAppearance(this.roster.local, appearance);
    return appearance;
  }

  /** Receives these members in full detail at any distance, in place of any pinned before. */
  pin(members: Iterable<HeadlessMember>): void {
    this.pins.choose([...members]);
  }

  /** Blocks a member or an identity. Neither then has a pose or a voice for the other. */
  block(member: HeadlessMember | Spectator | string): Promise<void> {
    return this.setBlocked(member, true);
  }

  /** Lifts the wearer's block of a member or an identity. */
  unblock(member: HeadlessMember | Spectator | string): Promise<void> {
    return this.setBlocked(member, false);
  }

  /** Plays a motion on the wearer, for everyone to see. Resolves when it has ended, been stopped or been replaced. */
  async emote(motion: Motion, options: EmoteOptions = {}): Promise<void> {
    if (this.isSpectator) throw new Error('a spectator cannot emote');
    const turn = ++this.emoteTurn;
    await this.worker
      .ask(() => this.features.emotes.play(motion, options, () => turn === this.emoteTurn))
      .catch((error: unknown) => {
        if (!this.leaving) throw error;
      });
  }

  /** Fades out the emote that is playing. */
  stopEmote(): void {
    this.emoteTurn++;
    this.worker.tell(() => this.worker.api.localBody.stopEmote());
  }

  /** Leaves at once, with a `leave` event for each member. It frees the microphone, the listeners and the worker. */
  leave(): Promise<void> {
    if (this.leaving) return this.leaving;
    this.leaving = this.roomConnection.close();
    this.loop.stop();
    this.stopPresence();
    this.xrSessions.dispose();
    this.voice.dispose();
    this.microphone.dispose();
    this.features.dispose();
    this.roster.removeRemote();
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

  private async setBlocked(member: HeadlessMember | Spectator | string, isBlocked: boolean): Promise<void> {
    this.blocked = await this.worker.ask(() => this.worker.api.block(identityOf(member), isBlocked));
  }
}
