// The rate limits and checks that keep one client from harming its room.
import { CloseCode, type Room } from '@colyseus/core';
import { Refused } from '@kinroom/core';
import { watchConnection } from '../colyseus/connection.ts';
import { BYTES_AT, bytesTypeOf, checkPayload, interceptMessages, isPing } from '../colyseus/incoming.ts';
import type { Participant } from './participant.ts';
import type { Participants } from './participants.ts';

/** A room's bytes since its last tick. */
export interface Traffic {
  bytesIn: number;
  bytesOut: number;
}

/** By type: what handles one of kinroom's frequent messages, however it came. */
export type BytesHandlers = ReadonlyMap<number, (participant: Participant, bytes: Uint8Array) => void>;

const UNREADABLE = 'a message could not be read';

/** Counts, limits and checks each message. Those of `handlers` skip Colyseus, whose dispatch is slow. */
export function guardInput(
  room: Room,
  participants: Participants,
  traffic: Traffic,
  handlers: BytesHandlers,
  maxBytes: number,
): void {
  interceptMessages(room, (client, message, dispatch) => {
    const participant = participants.of(client);
    if (!participant) return;
    const now = performance.now();
    traffic.bytesIn += participant.messageBytes = message.length;
    if (!allowMessage(participant, participants, now)) return;
    if (isPing(message) && !allowRequest(participant, participants)) return;
    // Colyseus reads a message's type outside any `try`, so bad bytes would end the process.
    try {
      const handle = message.length <= maxBytes && handlers.get(bytesTypeOf(room, message));
      if (handle) handle(participant, message.subarray(BYTES_AT));
      else if (participant.unpacking.take(now, checkPayload(message))) dispatch(client, message);
      else participants.expel(participant, 'rate', 'too many messages that are slow to unpack');
    } catch (error) {
      participants.expel(participant, 'request', error instanceof Refused ? error.message : UNREADABLE);
    }
  });
}

/** Call for each new connection of a participant. */
export function guardConnection(
  participant: Participant,
  participants: Participants,
  traffic: Traffic,
): void {
  const { client, failedRequests } = participant;
  const isCurrent = (): boolean => participants.of(client) === participant;
  participant.drainedAt = performance.now();
  watchConnection(client, {
    sent(bytes) {
      traffic.bytesOut += bytes;
    },
    requestFailed() {
      if (isCurrent() && !failedRequests.take(performance.now()))
        participants.expel(participant, 'rate', `too many failed requests: ${failedRequests.limit}`);
    },
    leaveCalled(code, reason) {
      if (!isCurrent()) return false;
      if (code === CloseCode.WITH_ERROR) participants.expel(participant, 'request', reason ?? UNREADABLE);
      else participants.evict(participant, code ?? CloseCode.CONSENTED, reason ?? '');
      return true;
    },
    ping() {
      if (isCurrent()) allowRequest(participant, participants);
    },
    pong() {
      if (isCurrent()) allowMessage(participant, participants, performance.now());
    },
    badFrame(message) {
      // Not `expel`: the transport has reported this refusal already.
      if (isCurrent()) participants.evict(participant, CloseCode.WITH_ERROR, message);
    },
  });
}

/** Counts a message that the room must answer. Over the limit, it expels the participant and returns false. */
export function allowRequest(participant: Participant, participants: Participants): boolean {
  if (participant.requests.take(performance.now())) return true;
  participants.expel(
    participant,
    'rate',
    `too many messages that need an answer: ${participant.requests.limit}`,
  );
  return false;
}

/** Counts a message. Over the limit, it expels the participant and returns false. */
export function allowMessage(participant: Participant, participants: Participants, now: number): boolean {
  if (participant.messages.take(now)) return true;
  participants.expel(participant, 'rate', `too many messages: ${participant.messages.limit}`);
  return false;
}
