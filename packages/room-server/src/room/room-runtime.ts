import type { Client } from '@colyseus/core';
import {
  Message,
  TokenBucket,
  DATA_TOPIC,
  MOVES_TOPIC,
  type ClockReply,
  type LocalConnection,
  type LocalJoin,
  type Welcome,
} from '@kinroom/core';
import { admitLocally, checkAdmission } from '../access/admission.ts';
import { checkCapacity } from '../access/capacity.ts';
import { checkJoinRequest } from '../access/join-request.ts';
import { ModerationTopic } from '../access/moderation-topic.ts';
import { RoomModeration } from '../access/moderation.ts';
import { RejoinNotices } from '../access/rejoin-notices.ts';
import { Pairings } from '../bridge/pairings.ts';
import { bytesMessageHeader } from '../colyseus/connection.ts';
import { LocalClients } from '../colyseus/local-clients.ts';
import { refusal } from '../colyseus/refusals.ts';
import type { RoomLog } from '../config/monitor.ts';
import { resolveWardrobe, type ResolvedSettings } from '../config/room-settings.ts';
import type { UploadWearers } from '../config/room-uploads.ts';
import type { SavedState } from '../config/saved-state.ts';
import { AppObjects } from '../objects/app-objects.ts';
import { AppState } from '../directing/app-state.ts';
import { DataTopic } from '../directing/data-topic.ts';
import { MovesTopic } from '../directing/moves-topic.ts';
import { guardConnection, guardInput, type Traffic } from '../participants/client-guards.ts';
import { Participant, cameToWatch, clientKeyOf } from '../participants/participant.ts';
import { Participants } from '../participants/participants.ts';
import { PRESENCE } from '../participants/presence.ts';
import { MemberSchema, type RosterRoom } from '../participants/roster.ts';
import { Scales } from '../participants/scales.ts';
import { NO_SPECTATORS, Spectators } from '../participants/spectators.ts';
import { Seats } from '../participants/seats.ts';
import { Topics } from '../participants/topics.ts';
import { Voices } from '../participants/voices.ts';
import { Relay } from '../relay/relay.ts';
import { TIER_CODEBOOKS } from '../relay/sender-streams.ts';
import { AppearancePolicy } from './appearance-policy.ts';
import { DatagramPaths } from './datagram-paths.ts';
import { DatagramRequests } from './datagram-requests.ts';
import { handleMessages, type MessageTargets } from './messages.ts';
import { RoomLoop } from './room-loop.ts';

/**
 * All that kinroom does in one room. It is apart from `AvatarRoom`, so that a subclass's names cannot clash with it.
 */
export class RoomRuntime implements MessageTargets, UploadWearers {
  readonly settings: ResolvedSettings;
  readonly participants: Participants;
  readonly moderation: RoomModeration;
  readonly moderators: ModerationTopic;
  readonly appearances: AppearancePolicy;
  readonly pairings: Pairings;
  readonly topics: Topics;
  readonly objects: AppObjects;
  readonly scales: Scales;
  readonly spectators: Spectators;
  readonly seats: Seats;
  readonly voices: Voices;
  readonly saved: SavedState;
  readonly appState: AppState;
  readonly data: DataTopic;
  readonly moves: MovesTopic;
  readonly paths: DatagramPaths;
  readonly datagramRequests: DatagramRequests;
  private readonly room: RosterRoom;
  private readonly name: string;
  private readonly relay: Relay;
  private readonly localClients: LocalClients;
  private readonly loop: RoomLoop;
  private readonly rejoinNotices: RejoinNotices;
  private readonly traffic: Traffic = { bytesIn: 0, bytesOut: 0 };
  private readonly errorReports = new TokenBucket(20, 0.2);
  private readonly createdAt = performance.now();
  private readonly stopWatching: (() => void) | undefined;
  private lastId = 0;

  constructor(room: RosterRoom, name: string, settings: ResolvedSettings, saved: SavedState) {
    this.saved = saved;
    this.room = room;
    this.name = name;
    this.localClients = new LocalClients(room);
    this.settings = settings;
    this.rejoinNotices = new RejoinNotices(settings);
    const log: RoomLog = (level, event, fields) =>
      settings.monitor.log(level, event, { room: name, ...fields });
    this.relay = new Relay(bytesMessageHeader(Message.bundle), settings.limits);
    this.pairings = new Pairings(this.relay, settings.limits);
    this.topics = new Topics(({ stack }, topic) => {
      if (this.mayReportError()) log('error', 'a handler threw', { topic, stack });
    });
    this.seats = this.topics.offer('seats', new Seats(this.topics));
    this.participants = new Participants(room, this.relay, settings, log, (gone) => {
      this.pairings.remove(gone);
      this.appearances.remove(gone);
      this.topics.remove(gone);
      this.rejoinNotices.remove(gone);
    });
    this.objects = new AppObjects({
      limits: settings.limits,
      topics: this.topics,
      participants: this.participants,
      relay: this.relay.objects,
      saved: saved.part('objects'),
      log,
      now: () => this.now(),
      sendRoster: () => room.broadcastPatch(),
    });
    this.moderation = new RoomModeration(name, this.participants, settings, saved, log);
    this.moderators = this.topics.offer(
      'moderation',
      new ModerationTopic(this.moderation, this.participants, this.topics),
    );
    this.appearances = new AppearancePolicy(resolveWardrobe(settings), settings.uploads, () =>
      room.broadcastPatch(),
    );
    this.appState = new AppState(saved.part('app'), settings.limits.savedKilobytes);
    this.data = this.topics.offer(DATA_TOPIC, new DataTopic(this.topics, settings.limits, saved, log));
    this.data.areBlocked = (a, b) => this.participants.blocks.between(a, b);
    this.moves = this.topics.offer(MOVES_TOPIC, new MovesTopic(this.topics, this.seats));
    this.voices = this.topics.offer('voice', new Voices(this.topics, this.relay));
    this.topics.offer('presence', PRESENCE);
    this.scales = this.topics.offer('scale', new Scales(this.topics, settings));
    this.spectators = this.topics.offer(
      'spectators',
      new Spectators({
        topics: this.topics,
        participants: this.participants,
        relay: this.relay,
        areAllowed: settings.spectators,
      }),
    );
    this.stopWatching = settings.uploads?.watch(this);
    const handlers = handleMessages(room, this);
    guardInput(room, this.participants, this.traffic, handlers, settings.limits.messageBytes);
    this.paths = new DatagramPaths(this.relay, this.participants, this.traffic, handlers);
    this.datagramRequests = new DatagramRequests(settings.datagramPort, this.participants, this.paths);
    this.loop = new RoomLoop({
      room,
      settings,
      relay: this.relay,
      participants: this.participants,
      traffic: this.traffic,
      now: () => this.now(),
      sendChanges: (now) => {
        this.participants.blocks.notifyChanged();
        this.data.flush();
        this.appearances.patch();
        this.topics.tick(now);
        this.rejoinNotices.tick(now);
      },
      reportError: ({ stack }) => {
        if (this.mayReportError()) log('error', 'a tick failed', { stack });
      },
    });
  }

  /** Milliseconds on the clock that clients synchronise to. */
  now(): number {
    return performance.now() - this.createdAt;
  }

  relayVoicesSoon(): void {
    this.loop.relayVoicesSoon();
  }

  clockReply(sent: number): ClockReply {
    const { tickCost, tickInterval, batchInterval } = this.loop;
    return batchInterval
      ? [sent, this.now(), tickCost, tickInterval, batchInterval]
      : [sent, this.now(), tickCost, tickInterval];
  }

  /** Whether an error may be logged. One that a client can cause at will must not fill a disk. */
  mayReportError(): boolean {
    return this.errorReports.take(this.now());
  }

  /** Adds a client to the room, or throws a refusal and changes nothing. */
  join(client: Client, options: unknown): void {
    const { participants, appearances, moderation, settings } = this;
    const { limits } = settings;
    const request = checkJoinRequest(options, limits.nameLength);
    const credentials = checkAdmission(settings, client.auth, request, this.name);
    const { identity, name, role } = credentials;
    const clientKey = clientKeyOf(identity, request);
    moderation.checkJoin(credentials, clientKey, request.rejoinPass !== undefined);
    if (!settings.spectators && cameToWatch(request)) throw refusal('request', NO_SPECTATORS);
    const old = checkCapacity(participants, limits, credentials, clientKey);
    const id = this.lastId + 1;
    const appearance = request.observer
      ? undefined
      : appearances.textOf(appearances.admit(request.appearance, id));

    this.lastId = id;
    if (old?.isDropped) participants.remove(old);
    else if (old)
      participants.expel(
        old,
        'replaced',
        `the same ${clientKey && old.clientKey === clientKey ? 'client' : 'identity'} has joined again`,
      );
    const participant = new Participant(
      id,
      client,
      credentials,
      request,
      this.relay,
      limits,
      participants.forgetFlood(identity),
    );
    if (appearance !== undefined)
      participant.member = new MemberSchema({
        id,
        name,
        appearance,
        identity,
        role,
        away: false,
        muted: moderation.isMuted(identity),
      });
    if (participant.port.sender) participant.port.sender.isMuted = moderation.isMuted(identity);
    if (request.pinAll) participant.port.downlink.pin('all');
    participants.add(participant);
    appearances.add(participant, request.appearance);
    this.topics.add(participant);
    this.rejoinNotices.add(participant, credentials.passHolder);
    this.welcome(participant, false);
  }

  async joinLocally(join: LocalJoin): Promise<LocalConnection> {
    const options = { ...join.request, room: this.name };
    const request = checkJoinRequest(options, this.settings.limits.nameLength);
    return this.localClients.connect(join, options, await admitLocally(this.settings, request, join));
  }

  reconnect(client: Client): void {
    const participant = this.participants.get(client.sessionId);
    if (!participant?.isDropped) throw refusal('unavailable', 'the place is no longer kept');
    this.participants.reconnect(participant, client);
    this.welcome(participant, true);
  }

  wornUploads(): string[] {
    return [...this.room.state.members.values()].flatMap(
      (member) => this.appearances.appearanceOf(member).upload ?? [],
    );
  }

  takeOff(id: string): void {
    if (!this.wornUploads().includes(id)) return;
    // Someone who put it on in this tick would otherwise see no change in the roster, and go on showing it.
    this.room.broadcastPatch();
    for (const member of this.room.state.members.values()) this.appearances.takeOff(member, id);
  }

  close(): void {
    this.stopWatching?.();
    this.loop.stop();
    this.localClients.close();
    this.participants.removeAll();
    this.topics.close();
  }

  private welcome(participant: Participant, isReconnection: boolean): void {
    const { client, id, member, port } = participant;
    const { offer } = this.appearances;
    const { pins, messageBytes, graceSeconds, voices } = this.settings.limits;
    const { pace } = this.loop;
    const topics = this.topics.follow(participant);
    guardConnection(participant, this.participants, this.traffic);
    client.send(Message.welcome, {
      id,
      limits: {
        pins,
        messageBytes,
        graceSeconds,
        voices,
        avatarHeight: this.settings.maxAvatarHeight,
        scale: [this.settings.minScale, this.settings.maxScale],
      },
      tables: TIER_CODEBOOKS.map((book) => book.tables),
      ...offer,
      ...(member && { appearance: this.appearances.ownAppearance(participant) }),
      ...(topics && { topics }),
      ...(this.settings.datagramPort?.isOpen && { datagrams: true }),
      ...(participant.cameToWatch && { spectator: { id, ...participant.credentials } }),
    } satisfies Welcome);
    this.rejoinNotices.send(participant);
    if (isReconnection || port.downlink.hiddenIds.length > 0) this.participants.blocks.notify(participant);
    if (isReconnection || pace > 1) client.send(Message.pace, pace);
  }
}
