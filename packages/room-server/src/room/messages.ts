// What a room does with each of kinroom's own messages.
import type { Client } from '@colyseus/core';
import {
  Message,
  StreamError,
  UPLOAD_PASS_REQUEST,
  readPoseMessage,
  readUplinkBundle,
  readVoiceMessage,
  type ClockReply,
  type Reply,
} from '@kinroom/core';
import { isIdentity } from '../access/credentials.ts';
import type { ModerationTopic } from '../access/moderation-topic.ts';
import { createUploadPass } from '../access/upload-passes.ts';
import type { Pairings } from '../bridge/pairings.ts';
import type { ResolvedSettings } from '../config/room-settings.ts';
import type { AppObjects } from '../objects/app-objects.ts';
import { allowMessage, allowRequest, type BytesHandlers } from '../participants/client-guards.ts';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';
import type { RosterRoom } from '../participants/roster.ts';
import type { Topics } from '../participants/topics.ts';
import type { AppearancePolicy } from './appearance-policy.ts';

const RESTART_NOTICE_INTERVAL_MS = 250;

/** The parts of a room's runtime that messages act on. */
export interface MessageTargets {
  readonly settings: ResolvedSettings;
  readonly participants: Participants;
  readonly moderators: ModerationTopic;
  readonly appearances: AppearancePolicy;
  readonly pairings: Pairings;
  readonly topics: Topics;
  readonly objects: AppObjects;
  readonly datagramRequests: { handle(participant: Participant): void };
  now(): number;
  /** Call when a voice packet has come. */
  relayVoicesSoon(): void;
  clockReply(sent: number): ClockReply;
}

export function handleMessages(room: RosterRoom, runtime: MessageTargets): BytesHandlers {
  const { participants, moderators, appearances, pairings } = runtime;
  const { limits } = runtime.settings;
  /** Finds a message's participant, and checks its size: an app's transport may allow more than `messageBytes`. */
  const from =
    <T>(handle: (participant: Participant, message: T) => void) =>
    (client: Client, message: T): void => {
      const participant = participants.of(client);
      if (!participant) return;
      if (participant.messageBytes <= limits.messageBytes) handle(participant, message);
      else
        participants.expel(participant, 'request', `a message may be at most ${limits.messageBytes} bytes`);
    };
  const on = (type: number, handle: (participant: Participant, message: unknown) => void): void =>
    void room.onMessage(type, from(handle));
  const onRequest = (type: number, handle: (participant: Participant, message: unknown) => void): void =>
    on(type, (participant, message) => {
      if (allowRequest(participant, participants)) handle(participant, message);
    });
  /** For replies that may wait for a store, and must keep their order. `earlier` settles when the last is sent. */
  const onRequestInTurn = (
    type: number,
    answer: (
      participant: Participant,
      message: unknown,
      earlier: Promise<void> | undefined,
    ) => Promise<unknown>,
  ): void => {
    const lastReplies = new WeakMap<Client, Promise<void>>();
    onRequest(type, (participant, message) => {
      const { client } = participant;
      const earlier = lastReplies.get(client);
      const sent = Promise.all([answer(participant, message, earlier), earlier]).then(([reply]) => {
        if (participants.of(client)) client.send(type, reply);
      });
      lastReplies.set(
        client,
        sent.catch(() => participants.expel(participant, 'request', 'a request could not be read')),
      );
    });
  };

  const handlers = new Map<number, (participant: Participant, bytes: Uint8Array) => void>();
  const onBytes = (type: number, handle: (participant: Participant, bytes: Uint8Array) => void): void => {
    handlers.set(type, handle);
    room.onMessageBytes(type, from(handle));
  };

  const scales = [runtime.settings.minScale, runtime.settings.maxScale];
  onBytes(Message.pose, (participant, bytes) => handlePose(participant, bytes, runtime.now(), undefined));
  onBytes(Message.scaledPose, (participant, bytes) => handlePose(participant, bytes, runtime.now(), scales));
  onBytes(Message.bundle, (participant, bundle) => {
    const { client, messages } = participant;
    const now = performance.now();
    // Each message in it counts as if it had come alone. An empty one counts as one.
    let count = 0;
    readUplinkBundle(bundle, (type, bytes) => {
      if (count++ === 0) messages.refund();
      if (participants.of(client) && allowMessage(participant, participants, now))
        handlers.get(type)?.(participant, bytes);
    });
  });
  onBytes(Message.voice, ({ port, messages }, bytes) => {
    const packet = readVoiceMessage(bytes);
    // Voice has its own rate limit and is refunded here, so that a low limit on messages does not expel speakers.
    if (!packet || !port.sender?.voice.accept(packet, runtime.now())) return;
    messages.refund();
    runtime.relayVoicesSoon();
  });
  onBytes(Message.objectMotion, (participant, bytes) =>
    runtime.objects.topic.handleMotion(participant, bytes),
  );
  room.onMessageBytes(
    Message.packet,
    from(({ path, packets, messages }, bytes: Uint8Array) => {
      // It may be a copy of a datagram, so only the message in it counts, if that is new.
      if (path && packets.take(performance.now())) messages.refund();
      path?.handlePacket(bytes);
    }),
  );
  on(Message.listen, ({ port }, isWanted) => port.downlink.voices.want(isWanted === true));
  const handleAck = ({ port, messages }: Participant, count: unknown): void => {
    // The room sets how many bundles there are to acknowledge, and with voices they may be more than the limit.
    if (typeof count === 'number' && port.downlink.congestion.acknowledge(count, runtime.now()))
      messages.refund();
  };
  on(Message.ack, handleAck);
  handlers.set(Message.ack, (participant, bytes) => handleAck(participant, bytes[0]));
  onRequest(Message.clock, ({ client }, sent) => {
    if (typeof sent === 'number') client.send(Message.clock, runtime.clockReply(sent));
  });
  on(Message.pin, (participant, ids) => {
    const { client, port } = participant;
    if (!Array.isArray(ids)) return;
    port.downlink.pin(ids.slice(0, limits.pins).filter(Number.isInteger));
    if (ids.length > limits.pins && allowRequest(participant, participants))
      client.send(Message.pin, { refusal: `at most ${limits.pins} members can be pinned` } satisfies Reply);
  });
  onRequestInTurn(Message.wear, async (participant, requested, earlier) => {
    await earlier;
    const reply = await appearances.swap(participant.member, requested, runtime.now());
    if ('refusal' in reply || participant.followsTopics) return reply;
    return { appearance: appearances.ownAppearance(participant) };
  });
  onRequest(Message.block, (participant, message) => {
    const [identity, isBlocked] = Array.isArray(message) ? (message as unknown[]) : [];
    let refusal;
    if (!isIdentity(identity) || typeof isBlocked !== 'boolean')
      refusal = 'a block is an identity, and true or false';
    else if (!participant.blockChanges.take(performance.now()))
      refusal = `too many blocks: ${participant.blockChanges.limit}`;
    else refusal = participants.blocks.set(participant, identity, isBlocked);
    if (!refusal) participants.blocks.notify(participant);
    participant.client.send(Message.block, (refusal ? { refusal } : {}) satisfies Reply);
  });
  onRequest(Message.pair, (participant, message) =>
    participant.client.send(Message.pair, pairings.handleRequest(participant, message)),
  );
  room.onMessageBytes(
    Message.bridgeFrame,
    from((participant, bytes: Uint8Array) => pairings.handleFrame(participant, bytes)),
  );
  onRequestInTurn(Message.moderate, (participant, message) => moderators.handleMessage(participant, message));
  on(Message.datagrams, (participant) => runtime.datagramRequests.handle(participant));
  onRequest(Message.topic, (participant, message) => runtime.topics.handle(participant, message));
  if (runtime.settings.uploads)
    room.onMessage(UPLOAD_PASS_REQUEST, (client: Client): unknown => {
      const participant = participants.of(client);
      if (!participant || !allowRequest(participant, participants)) return undefined;
      return createUploadPass({ ...participant.credentials, admittedTo: room.metadata.room });
    });
  return handlers;
}

/** With `scales`, the message has a scaling, which is kept in that range. */
function handlePose(
  participant: Participant,
  bytes: Uint8Array,
  now: number,
  scales: readonly number[] | undefined,
): void {
  const { sender, downlink } = participant.port;
  if (!sender) return;
  const wasJustNotified = now - participant.lastRestartNoticeAt < RESTART_NOTICE_INTERVAL_MS;
  try {
    const message = readPoseMessage(bytes, scales !== undefined);
    downlink.congestion.acknowledge(message.ack, now);
    // Drop the frames that were in flight before the restart notice. An error for each would be costly.
    if (wasJustNotified && !message.isKeyframe && sender.uplink.isAwaitingKeyframe) return;
    sender.uplink.accept(message, now, scales);
  } catch (error) {
    if (!(error instanceof StreamError)) throw error;
    sender.uplink.awaitKeyframe();
    if (wasJustNotified) return;
    participant.lastRestartNoticeAt = now;
    participant.client.send(Message.restart, `a pose message was refused: ${error.message}`);
  }
}
