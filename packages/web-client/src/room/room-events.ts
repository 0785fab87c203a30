import type { Move, PairingNotice, Side, Spectator } from '@kinroom/core';
import type {
  ConnectionState,
  DataEvent,
  HandTouch,
  Moderator,
  RoomErrorReason,
} from '@kinroom/solver-worker';
import type { Member } from '../avatar/member.ts';
import type { SourceEvents } from '../input/sources/sources.ts';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';

/**
 * The events of `room.on`, each with the value that its listener gets.
 * @example
 * ```ts
 * room.on('join', ({ name }) => (banner.textContent = `${name} has joined`));
 * const stopListening = room.on('error', (error) => console.warn(error.message, error.reason));
 * ```
 */
export interface RoomEvents extends SourceEvents {
  /** Someone has joined. Those who came before the wearer are in `room.members` already, with no event. */
  join: Member;
  /** Someone has left, or stayed away too long after a drop. They are no longer in `room.members`. */
  leave: Member;
  /** The member's `appearance` has changed. */
  appearance: Member;
  /**
   * What the member is drawn with has changed, as when a new appearance has loaded. Their `figure` may be a
   * new object.
   */
  dressed: Member;
  /** The member's `role`, `away`, `muted`, `speaking`, `blocked` or `intruding` has changed, or the wearer's ids. */
  status: Member;
  /** A key of a member's data, or of `room.sharedData`, has been set or deleted. */
  data: DataEvent<Member>;
  /** The server is about to move the wearer. To move the player rig yourself, call `preventDefault`. */
  move: Move & { preventDefault(): void };
  /** Someone has begun or ceased to watch. The value is `room.spectators`. */
  spectators: ReadonlyMap<number, Spectator>;
  /** For a moderator, at most twice a second: what `list` gives may have changed. The value is `room.moderation`. */
  moderation: Moderator<Member>;
  /** The member's `seat` has changed: they have sat down, moved to another, or stood up. It comes for the wearer too. */
  seat: Member;
  /** `room.connection` has changed. */
  connection: ConnectionState;
  /** `room.wardrobe` has loaded late, or is another after a restart of the server. Everyone is dressed anew. */
  wardrobe: Wardrobe;
  /** `room.bridge.state` has changed. */
  bridge: PairingNotice;
  /**
   * Something failed in the background. An avatar that did not load names its `member`, and the end of the
   * connection gives its `reason`. With no listener, the error shows in the console.
   */
  error: Error & { member?: Member; reason?: RoomErrorReason };
  /** One of the wearer's hands is now lost, on a controller, or tracked bare. */
  hand: { side: Side; source: 'lost' | 'controller' | 'hand' };
  /** Two people's hands have met, as they are drawn here. The wearer need not be one of them. */
  touch: HandTouch<Member>;
  /** Those hands have parted, or one of the people is no longer shown. It gives the same object as `touch` did. */
  touchEnd: HandTouch<Member>;
  /** The browser has started (true) or stopped (false) tracking the wearer's body. */
  bodyTracking: boolean;
}

export type Emit = <Type extends keyof RoomEvents>(type: Type, value: RoomEvents[Type]) => void;

export type On = <Type extends keyof RoomEvents>(
  type: Type,
  listener: (value: RoomEvents[Type]) => void,
) => () => void;
