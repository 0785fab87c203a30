import type { PairingNotice, Side, Spectator } from '@kinroom/core';
import type { ConnectionState, DataEvent, Moderator, RoomErrorReason } from '@kinroom/solver-worker';
import type { BaseMember } from '../avatar/base-member.ts';
import type { SourceEvents } from '../input/sources/sources.ts';

/** The events that a room has with any renderer, or none. */
export interface BaseEvents<Member> extends SourceEvents {
  /** Someone has joined. Those who came before the wearer are in `room.members` already, with no event. */
  join: Member;
  /** Someone has left, or stayed away too long after a drop. They are no longer in `room.members`. */
  leave: Member;
  /** The member's `appearance` has changed. */
  appearance: Member;
  /** The member's `role`, `away`, `muted`, `speaking`, `blocked` or `intruding` has changed, or the wearer's ids. */
  status: Member;
  /** A key of a member's data, or of `room.sharedData`, has been set or deleted. */
  data: DataEvent<Member>;
  /** Someone has begun or ceased to watch. The value is `room.spectators`. */
  spectators: ReadonlyMap<number, Spectator>;
  /** For a moderator, at most twice a second: what `list` gives may have changed. The value is `room.moderation`. */
  moderation: Moderator<Member>;
  /** The member's `seat` has changed: they have sat down, moved to another, or stood up. It comes for the wearer too. */
  seat: Member;
  /** `room.connection` has changed. */
  connection: ConnectionState;
  /** `room.bridge.state` has changed. */
  bridge: PairingNotice;
  /**
   * Something failed in the background. An avatar that did not load names its `member`, and the end of the
   * connection gives its `reason`. With no listener, the error shows in the console.
   */
  error: Error & { member?: Member; reason?: RoomErrorReason };
  /** One of the wearer's hands is now lost, on a controller, or tracked bare. */
  hand: { side: Side; source: 'lost' | 'controller' | 'hand' };
  /** The browser has started (true) or stopped (false) tracking the wearer's body. */
  bodyTracking: boolean;
}

export type EmitOf<Events> = <Type extends keyof Events>(type: Type, value: Events[Type]) => void;

export type OnOf<Events> = <Type extends keyof Events>(
  type: Type,
  listener: (value: Events[Type]) => void,
) => () => void;

export type BaseEmit = EmitOf<BaseEvents<BaseMember>>;

export type BaseOn = OnOf<BaseEvents<BaseMember>>;
