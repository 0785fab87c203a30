// What a session tells its user. The events are plain data, so a worker passes them on to its page as they are.
import type {
  Appearance,
  PairingNotice,
  RoomWardrobe,
  RosterEntry,
  TopicMessage,
  TopicSnapshots,
  Welcome,
} from '@kinroom/core';
import type { RoomErrorReason } from './room-error.ts';
import type { MessageType, StateBytes } from './transport.ts';

/** What a client knows of a member. */
export interface MemberInfo extends Omit<Required<RosterEntry>, 'appearance' | 'tints' | 'microphone'> {
  microphone: RosterEntry['microphone'];
  /** Colyseus's, by which an app's own state knows them. */
  sessionId: string;
  appearance: Appearance;
  /** By this client. */
  blocked: boolean;
  /** By a block on either side. */
  hidden: boolean;
  /** From their stream, so undefined for the local member. */
  speaking?: boolean;
}

/** The first event: the room as it is now. */
export interface JoinedEvent {
  type: 'joined';
  /** Undefined for an observer, unless it is a spectator. */
  local: MemberInfo | undefined;
  members: MemberInfo[];
  limits: Welcome['limits'];
  /** The app's own state so far. */
  state: StateBytes[];
  /** The room's topics so far. */
  topics: TopicEvent[];
}

export interface TopicEvent {
  type: 'topic';
  message: TopicMessage | TopicSnapshots;
}

/**
 * `status` is a change of role, microphone or voice's reach, or of being away, muted, speaking, blocked or hidden. `local` is the same for the
 * client's own member, or its new ids after a fresh join. `dress` is a change that the server made to what it wears.
 */
export interface MemberEvent {
  type: 'join' | 'leave' | 'appearance' | 'status' | 'local' | 'dress';
  member: MemberInfo;
}

export type SessionEvent =
  | JoinedEvent
  | MemberEvent
  | TopicEvent
  | { type: 'message'; messageType: MessageType; payload: unknown }
  | { type: 'state'; state: StateBytes }
  | { type: 'pairing'; notice: PairingNotice }
  | { type: 'reconnecting' }
  /** A fresh join has found another wardrobe, or other origins. It comes before that join's members. */
  | { type: 'wardrobe'; wardrobe: RoomWardrobe }
  /** Unless it `isResumed`, the client has new ids. */
  | { type: 'reconnected'; isResumed: boolean; appearance: Appearance; limits: Welcome['limits'] }
  /** The connection has ended by itself, for good. */
  | { type: 'lost'; cause: string; reason: RoomErrorReason };

export type SessionListener = (event: SessionEvent) => void;
