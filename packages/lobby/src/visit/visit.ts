import { joinRoom, type Member, type Room, type RoomErrorReason } from '@kinroom/web-client';
import { Vector3 } from 'three';
import { ModeratorTools } from '../moderation/moderator-tools.ts';
import { idOf } from '../uploads/own-avatars.ts';
import { keepInside } from '../world/floor-plan.ts';
import { Chat } from './chat.ts';
import { isolated, nameOf } from './names.ts';
import { serverUrl } from './page-url.ts';
import { askWhomServerAdmits, takesPlainLinks, type Admits } from './server-access.ts';
import { Seating } from './seating.ts';
import { Spawner } from './spawner.ts';
import { EMOTES, type Emote } from './emotes.ts';
import type { LobbySettings, SavedUpload } from './settings.ts';
import { MICROPHONE_MESSAGES, VOICE_MESSAGES, failureOf, type Failure } from './error-messages.ts';
import { Visitor } from './visitor.ts';

/** Metres. Walking farther than this ends an emote. */
const EMOTE_RADIUS = 0.4;
const ROOM_CHANGES = ['join', 'leave', 'status', 'appearance', 'connection', 'seat', 'spectators'] as const;
const MUTED = 'A moderator has muted you. Nobody can hear you or read what you write.';
const UNMUTED = 'A moderator has unmuted you. Turn your microphone on when you want to talk.';

export type Phase = 'welcome' | 'connecting' | 'present' | 'reconnecting' | 'stopped';

export { isolated, nameOf };

/** One person's stay: the room, and the actions that the page's menus and the headset's share. None rejects. */
export class Visit extends Visitor {
  readonly emotes = EMOTES;
  readonly seating = new Seating(this);
  /** Each join has its own. */
  chat: Chat | undefined;
  /** Set while a moderator is in the room. */
  moderator: ModeratorTools | undefined;
  /** Why the phase is `stopped`. */
  failure: Failure | undefined;
  playing: Emote | undefined;
  /** The code to type into a bridge, while the page waits for one. */
  pairingCode = '';
  showsFigures = false;
  private admits: Admits | undefined;
  private joining: object | undefined;
  private arrival: Spawner | undefined;
  private emotesPlayed = 0;
  private readonly emotePlace = new Vector3();

  /** Whether a link with no token can work, to this room or to a new one. */
  get takesPlainLinks(): boolean {
    return takesPlainLinks(this.admits, this.link);
  }

  /** The moderator's tools, if they can make an invitation. */
  get inviter(): ModeratorTools | undefined {
    return this.admits === 'token' ? this.moderator : undefined;
  }

  get phase(): Phase {
    if (this.failure) return 'stopped';
    if (this.room) return this.room.connection === 'reconnecting' ? 'reconnecting' : 'present';
    return this.joining ? 'connecting' : 'welcome';
  }

  get status(): string {
    const { room, phase, failure } = this;
    if (failure) return failure.title;
    if (phase === 'reconnecting') return 'Reconnecting…';
    if (room) {
      const { members, spectators, isSpectator } = room;
      if (isSpectator) return `${members.size} here · you are watching`;
      const here = members.size === 0 ? 'Only you here' : `${members.size + 1} here`;
      if (this.moderator?.isLocked) return `${here} · locked`;
      return spectators.size > 0 ? `${here} · ${spectators.size} watching` : here;
    }
    return phase === 'connecting' ? 'Connecting…' : 'Not in the room';
  }

  /** Everyone else, by name. */
  get people(): Member[] {
    return [...(this.room?.members.values() ?? [])].sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  }

  /** Those who are blocked and not here. */
  get absentBlocks(): LobbySettings['blocks'] {
    const here = new Set(
      [...this.people, ...(this.room?.spectators.values() ?? [])].map(({ identity }) => identity),
    );
    return this.settings.blocks.filter(({ identity }) => !here.has(identity));
  }

  /** `silenced` is a moderator's mute. */
  get microphone(): 'off' | 'starting' | 'live' | 'muted' | 'silenced' {
    const { room } = this;
    if (!room) return 'off';
    if (room.me.muted) return 'silenced';
    if (room.microphone.state === 'on') return room.microphone.muted ? 'muted' : 'live';
    return room.microphone.state === 'starting' ? 'starting' : 'off';
  }

  /** Finds out which links and rooms the page may offer. */
  async learnAccess(): Promise<void> {
    this.admits = (await askWhomServerAdmits()) ?? this.admits;
    this.changed();
  }

  async join(): Promise<void> {
    if (this.room || this.joining) return;
    const joining = (this.joining = {});
    this.failure = undefined;
    this.refreshSettings();
    this.changed();
    await this.openWardrobe();
    if (this.joining !== joining) return;
    const { upload } = this;
    let refusal: Error | undefined;
    try {
      const room = await this.connect(upload).catch((error: Error & { reason?: RoomErrorReason }) => {
        // The server may have dropped the upload, or its store may be down. Neither keeps anyone out.
        const mayBeUpload = upload && (error.reason === 'request' || error.reason === 'unavailable');
        if (!mayBeUpload || this.joining !== joining) throw error;
        refusal = error;
        return this.connect(undefined);
      });
      if (this.joining !== joining) return await room.leave();
      const wanted = this.upload;
      this.enter(room);
      // An upload may have ended meanwhile.
      if (wanted && wanted.reference !== upload?.reference) await this.avatars.wear(wanted);
      else if (upload && refusal) await this.avatars.explain(upload, refusal);
    } catch (error) {
      if (this.joining === joining) this.stop(failureOf(error as Error));
      // The outfit may be from a wardrobe that the server had before a restart.
      if ((error as { reason?: RoomErrorReason }).reason === 'request') void this.reopenWardrobe();
    }
  }

  /** Back to the welcome screen, from any phase. */
  leave(): void {
    this.stop(undefined);
  }

  update(time: number, xrFrame?: XRFrame): void {
    if (this.seating.isSitting || this.arrival?.isOver(time)) this.arrival = undefined;
    if (this.playing && this.world.playerRig.position.distanceTo(this.emotePlace) > EMOTE_RADIUS)
      void this.emote();
    this.room?.update(time, xrFrame);
  }

  /** Turns it on, and after that mutes and unmutes it. */
  async toggleMicrophone(): Promise<void> {
    const { room, microphone } = this;
    if (!room || microphone === 'starting') return;
    if (microphone === 'silenced') return this.say(MUTED);
    room.microphone.muted = microphone === 'live';
    // Its `state` event tells why it could not start.
    if (microphone === 'off') await room.microphone.start().catch(() => {});
    this.changed();
  }

  /** Resolves to whether it was sent. */
  async sendText(text: string): Promise<boolean> {
    let isSent = false;
    await this.attempt(() => this.chat?.send(text).then(() => (isSent = true)));
    return isSent;
  }

  /** Whether someone wears an avatar of their own, or has had theirs hidden. */
  canHideAvatar(member: Member): boolean {
    return Boolean(member.appearance.upload ?? member.appearance.url) || this.isAvatarHidden(member);
  }

  showFigures(isShown: boolean): void {
    this.showsFigures = isShown;
    this.changed();
  }

  /** Plays an emote, or with none, stops the one that is playing. */
  async emote(emote?: Emote): Promise<void> {
    const { room } = this;
    const turn = ++this.emotesPlayed;
    this.playing = room && emote;
    this.emotePlace.copy(this.world.playerRig.position);
    this.changed();
    if (room && emote) await this.attempt(() => room.emote(emote.motion()));
    else room?.stopEmote();
    if (turn === this.emotesPlayed) this.playing = undefined;
    this.changed();
  }

  pair(): Promise<void> {
    return this.attempt(async () => (this.pairingCode = (await this.room?.bridge.pair())?.code ?? ''));
  }

  unpair(): Promise<void> {
    return this.attempt(() => this.room?.bridge.unpair());
  }

  private connect(upload: SavedUpload | undefined): Promise<Room> {
    const { link, settings, worn, world } = this;
    const whole = link.avatar
      ? { url: new URL(link.avatar, location.href).href }
      : upload && { upload: idOf(upload.reference) };
    return joinRoom({
      url: serverUrl(),
      room: link.room,
      token: link.token,
      name: nameOf(this),
      avatar: whole ? { ...worn, avatar: null, ...whole } : worn,
      guestKey: settings.guestKey,
      blocks: settings.blocks.map(({ identity }) => identity),
      hiddenAvatars: settings.hiddenAvatars,
      hideUploads: settings.hideUploads,
      calibration: settings.calibration,
      spectator: link.spectator,
      voice: true,
      renderer: world.renderer,
      scene: world.scene,
      camera: world.camera,
      playerRig: world.playerRig,
    });
  }

  private enter(room: Room): void {
    this.room = room;
    this.joining = undefined;
    this.arrival = new Spawner(this.world, room);
    this.chat = new Chat(room, () => this.changed());
    room.body.collide = (_, to) => keepInside(to);
    this.applySettings();
    this.keepOutfit();
    room.on('connection', () => this.applySettings());
    for (const type of ROOM_CHANGES) room.on(type, () => this.changed());
    room.on('seat', (member) => {
      if (member === room.me && member.seat && this.world.renderer.xr.isPresenting)
        this.say('To stand up, step away, aim a teleport, or use the menu.');
    });
    room.on('appearance', (member) => {
      if (member !== room.me || member.appearance.upload) return;
      // The server takes off an upload that it removes.
      const upload = this.avatars.all.find(({ reference }) => reference === this.settings.wornUpload);
      if (upload) void this.avatars.forgetIfGone(upload);
    });
    let { wardrobe } = room;
    room.on('wardrobe', (loaded) => {
      if (wardrobe && JSON.stringify(wardrobe.manifest) !== JSON.stringify(loaded.manifest))
        void this.followWardrobe(room);
      wardrobe = loaded;
    });
    room.microphone.on('state', (state) => this.sayState(MICROPHONE_MESSAGES[state]));
    room.voice.on('state', (state) => this.sayState(VOICE_MESSAGES[state]));
    room.on('bridge', ({ state, cause }) => {
      if (state !== 'waiting') this.pairingCode = '';
      this.say(state === 'paired' ? 'The bridge is paired.' : cause ? `The pairing ended: ${cause}.` : '');
    });
    room.on('error', (error) => {
      if (error.reason || room.connection === 'disconnected') this.stop(failureOf(error));
      // Another member's avatar that fails falls back to an outfit, so this visitor need not be told.
      else if (!error.member || error.member === room.me) this.say(`Something failed: ${error.message}.`);
    });
    const { chosen, progress } = this.uploader;
    if (chosen && !progress)
      this.say(`${isolated(chosen.name)} is not shared yet. Its terms are under Outfit.`);
    else this.say(VOICE_MESSAGES[room.voice.state] ?? '');
    this.followModeration(room);
  }

  /** A state that needs no words clears the last one's, but not the news of a mute. */
  private sayState(message: string | undefined): void {
    if (message === undefined && [MUTED, UNMUTED].includes(this.notice)) this.changed();
    else this.say(message ?? '');
  }

  private followModeration(room: Room): void {
    let wasMuted = false;
    const check = (): void => {
      const { muted, role } = room.me;
      if (role !== 'moderator') this.moderator = undefined;
      else
        this.moderator ??= new ModeratorTools(
          room,
          (notice) => this.say(notice),
          () => this.changed(),
        );
      // They cannot mute themselves meanwhile, so lifting a moderator's mute must not open their microphone.
      if (muted) room.microphone.muted = true;
      if (muted !== wasMuted) this.say(muted ? MUTED : UNMUTED);
      wasMuted = muted;
    };
    room.on('status', (member) => member === room.me && check());
    room.on('connection', (state) => state === 'connected' && void this.learnAccess());
    check();
    this.changed();
  }

  private async followWardrobe(room: Room): Promise<void> {
    await this.reopenWardrobe();
    if (this.room !== room) return;
    const { parts, tints, build, avatar } = room.me.appearance;
    this.worn = { parts, tints, build, avatar };
    this.say('The server has a new wardrobe, so your outfit may have changed.');
  }

  private stop(failure: Failure | undefined): void {
    const { room } = this;
    this.room = this.chat = this.moderator = this.joining = this.arrival = this.playing = undefined;
    this.pairingCode = '';
    this.failure = failure;
    this.applySettings();
    // The reason, and the way back in, are on the page.
    this.world.renderer.xr.getSession()?.end().catch(reportError);
    room?.leave().catch(reportError);
    this.say('');
  }
}
